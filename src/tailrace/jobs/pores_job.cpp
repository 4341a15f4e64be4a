#include "tailrace/jobs/pores_job.hpp"

#include <fmt/format.h>

#include <set>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/io/escape.hpp"
#include "tailrace/jobs/pores_files.hpp"

namespace tailrace::jobs {
namespace {

namespace file = simulation::file;
using report::PoresSummary;
using report::ScanFigures;
using report::Status;

constexpr const char* table_name = "pores.csv";

PoresSummary introduce(const PoresPlan& plan, const Device& device, const simulation::Observer& observer) {
  PoresSummary s;
  s.device = name(device), s.hardware = describe(device), s.with_permeability = plan.permeability;
  s.warnings = plan.warnings;
  observer.note(fmt::format("Device: {} ({})", s.device, s.hardware));
  for (const std::string& warning : s.warnings) observer.warn(warning);
  return s;
}

void check_folder(const PoresPlan& plan, const Destination& destination, bool overwrite) {
  const std::filesystem::path& folder =
      destination.replaced != nullptr ? destination.replaced->path() : destination.folder;
  for (const std::filesystem::path& scan : plan.given.scans) {
    if (std::error_code absent; std::filesystem::equivalent(scan, folder, absent))
      throw InputError(
          fmt::format("--out: {} is the scan itself, and the pictures would pass for slices; choose another folder",
                      folder.string()));
  }
  destination.check(overwrite);
}

/// Of one of several scans.
ScanFigures refused(const std::filesystem::path& path, const InputError& error, const simulation::Observer& observer) {
  ScanFigures scan;
  scan.file = path.string(), scan.status = Status::refused, scan.refusal = error.what();
  if (scan.refusal.find(scan.file) == std::string::npos) scan.refusal = scan.file + ": " + scan.refusal;
  observer.warn(scan.refusal);
  return scan;
}

/// A folder for each of several scans, named after it, and numbered if that is taken.
std::vector<std::string> folder_names(const std::vector<std::filesystem::path>& scans) {
  if (scans.size() == 1) return {""};
  std::set<std::string> taken;
  std::vector<std::string> names;
  for (const std::filesystem::path& scan : scans) {
    std::string stem = io::valid_utf8(scan_name(scan));
    std::ranges::replace_if(stem, [](unsigned char c) { return c < ' ' || c == '.' || c == '#'; }, '_');
    if (stem.empty()) stem = "scan";
    names.push_back(stem);
    for (int number = 2; !taken.insert(names.back()).second; ++number)
      names.back() = fmt::format("{}_{}", stem, number);
  }
  return names;
}

void add_scan(PoresSummary& s, ScanFigures scan, bool with_name) {
  const std::string prefix = with_name ? scan.file + ": " : "";
  for (const std::string& warning : scan.warnings) s.warnings.push_back(prefix + warning);
  if (!scan.refusal.empty()) s.warnings.push_back(scan.refusal);
  if (scan.status > s.status)
    s.status = scan.status, s.failure = scan.refusal.empty() ? prefix + scan.warnings.front() : scan.refusal;
  s.scans.push_back(std::move(scan));
}

class Batch {
 public:
  Batch(const PoresPlan& plan, const Device& device, const Destination& destination,
        const simulation::Observer& observer)
      : plan_(plan),
        device_(device),
        destination_(destination),
        observer_(observer),
        blank_(introduce(plan, device, observer)),
        all_(blank_) {}

  PoresSummary run() {
    const std::vector<std::filesystem::path>& scans = plan_.given.scans;
    const std::vector<std::string> names = folder_names(scans);
    if (scans.size() == 1) all_ = measure(open(scans[0]), "");
    for (std::size_t i = 0; scans.size() > 1 && i < scans.size() && all_.status != Status::interrupted; ++i) {
      add_one_of_several(scans[i], names[i]);
      write_overview();
    }
    if (!output_) throw InputError(all_.failure);
    return all_;
  }

 private:
  /// Nothing is written until a scan has been read.
  io::Output& output() {
    if (output_) return *output_;
    io::Output& made = output_.emplace(destination_);
    for (const char* name : {file::summary, file::report, file::description, table_name}) made.require_free(name);
    made.write_text(file::description, to_toml(plan_.given));
    for (const std::filesystem::path& scan : plan_.given.scans)
      made.write_input(plan_.given.reading.held, scan, device_);
    return made;
  }

  /// A scan that has been taken on.
  struct Opened {
    Stopwatch whole;
    PorousSample sample;
    double seconds;  ///< spent on measuring
  };

  /// Refuses on all ranks alike.
  Opened open(const std::filesystem::path& path) {
    const Stopwatch whole;
    restart_tally();
    Scan scan = plan_.read(path, device_);
    const Stopwatch watch;
    return {whole, PorousSample(plan_, path, std::move(scan), device_, observer_), watch.seconds()};
  }

  PoresSummary measure(Opened scan, const std::string& subfolder) {
    PorousSample& sample = scan.sample;
    const auto timed = [&](auto work) {
      const Stopwatch watch;
      auto result = work();
      scan.seconds += watch.seconds();
      return result;
    };
    PoresFiles files(sample, plan_.given.fields, output(), subfolder);
    files.write_structure(timed([&] { return sample.measure_structure(); }));
    for (const int axis : sample.axes()) files.write_axis(timed([&] { return sample.measure_axis(axis); }));

    PoresSummary s = blank_;
    add_scan(s, sample.figures(), false);
    s.scans[0].seconds = scan.seconds, s.seconds = scan.whole.seconds();
    s.memory_bytes = static_cast<double>(ranks(device_).total(peak_buffer_bytes()));
    if (subfolder.empty()) output().write_text(table_name, to_csv(s));
    files.write_summary(s);
    return s;
  }

  void add_one_of_several(const std::filesystem::path& path, const std::string& name) {
    ScanFigures scan;
    std::optional<Opened> opened;
    try {
      opened.emplace(open(path));
    } catch (const InputError& error) {
      scan = refused(path, error, observer_);
    }
    if (opened) {
      const PoresSummary one = measure(std::move(*opened), name + '/');
      scan = one.scans[0], all_.memory_bytes = std::max(all_.memory_bytes, one.memory_bytes);
    }
    scan.folder = name;
    add_scan(all_, std::move(scan), true);
  }

  /// After each scan, so that a run that is killed leaves the table of those before.
  void write_overview() {
    all_.seconds = watch_.seconds();
    if (!output_) return;
    output_->write_text(table_name, to_csv(all_));
    output_->write_text(file::report, [&] { return batch_page(all_); });
    output_->write_text(file::summary, to_json(all_));
  }

  const PoresPlan& plan_;
  Device device_;
  const Destination& destination_;
  const simulation::Observer& observer_;
  Stopwatch watch_;
  std::optional<io::Output> output_;
  PoresSummary blank_, all_;
};

/// Of all axes, from the start of one. A solve takes about 5 iterations, and a flow about 12 cycles.
double estimate_seconds(const PoresPlan& plan, const PorousSample& sample) {
  std::vector<int> open = sample.axes();
  std::erase_if(open,
                [&](int axis) { return !sample.figures().axes[axis].value_or(report::AxisFigures{}).percolates; });
  const pores::PoreSpace& all = sample.pores();
  if (open.empty() || all.total() == all.size().count()) return 0;
  const auto extrapolate = [](auto solve, int rounds) {
    const Stopwatch watch;
    std::vector<double> times;
    solve(pores::Limits{0, 1'000'000,
                        [&](const pores::Estimate&) { return times.push_back(watch.seconds()), times.size() < 2; }});
    return times.front() + rounds * (times.back() - times.front());
  };
  const int axis = open.front();
  const bool periodic = plan.given.periodic;
  double seconds = 0;
  if (plan.tortuosity)
    seconds += extrapolate(
        [&](const auto& limits) { return diffuse(sample.connected(1U << axis), nullptr, axis, periodic, limits); }, 5);
  if (plan.permeability)
    seconds += extrapolate(
        [&](const auto& limits) { return solve_stokes(flow_space(all, axis, periodic), axis, periodic, limits); }, 12);
  return seconds * static_cast<double>(open.size());
}

}  // namespace

PoresSummary run_job(const PoresPlan& plan, const Device& device, const Destination& destination,
                     const simulation::Observer& observer) {
  if (destination.resume)
    throw InputError("--resume: a scan's measurements keep no checkpoint; run them again with --overwrite");
  check_folder(plan, destination, destination.overwrite);
  return Batch(plan, device, destination, observer).run();
}

PoresSummary preview_job(const PoresPlan& plan, const Device& device, const Destination& destination,
                         const simulation::Observer& observer) {
  check_folder(plan, destination, true);
  PoresSummary s = introduce(plan, device, observer);
  s.dry_run = true;
  const std::vector<std::filesystem::path>& scans = plan.given.scans;
  const std::vector<std::string> names = folder_names(scans);
  for (std::size_t i = 0; i < scans.size(); ++i) {
    try {
      const Stopwatch watch;
      const PorousSample sample(plan, scans[i], plan.read(scans[i], device), device, observer);
      s.seconds += watch.seconds();
      if (s.memory_bytes == 0) {
        const io::Image picture = draw_phases(sample, 2);
        ranks(device).together([&] { io::write_preview(destination, picture); });
      }
      s.memory_bytes = std::max(s.memory_bytes, ranks(device).total(sample.memory())),
      s.seconds += estimate_seconds(plan, sample);
      add_scan(s, sample.figures(), scans.size() > 1);
    } catch (const InputError& error) {
      if (scans.size() == 1) throw;
      add_scan(s, refused(scans[i], error, observer), true);
    }
    s.scans.back().folder = names[i];
  }
  observer.note(plan.dispersion ? "The estimate leaves out the dispersion and the writing of files"
                                : "The estimate leaves out the writing of files");
  return s;
}

}  // namespace tailrace::jobs
