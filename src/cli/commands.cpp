#include "cli/commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <csignal>

#include "cli/console.hpp"
#include "tailrace/base/error.hpp"
#include "tailrace/base/units.hpp"
#include "tailrace/base/version.hpp"
#include "tailrace/case/case_file.hpp"
#include "tailrace/case/table.hpp"
#include "tailrace/io/movie.hpp"
#include "tailrace/jobs/bench.hpp"
#include "tailrace/jobs/mixer_job.hpp"
#include "tailrace/jobs/particle_job.hpp"
#include "tailrace/jobs/poisson_job.hpp"
#include "tailrace/jobs/pores_job.hpp"
#include "tailrace/jobs/solute_job.hpp"
#include "tailrace/report/text.hpp"
#include "tailrace/simulation/recorder.hpp"

namespace tailrace::cli {
namespace {

using report::Status;

std::atomic<bool> stop_requested{false};

/// From here on SIGINT, SIGTERM and SIGHUP end the run in good order, however often they come: `timeout` and `make`
/// pass on a signal that their child has already had.
void catch_interruptions() {
  struct sigaction action{};
  action.sa_handler = [](int) { stop_requested = true; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  struct sigaction hangup{};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);  // under nohup the run goes on
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));  // as it does when whoever read its progress has gone
}

template <class Summary>
int status_of(const Summary& summary) {
  if (summary.status == Status::ok) return exit_status::done;
  if (summary.status == Status::refused) return exit_status::bad_input;
  return summary.status == Status::interrupted ? exit_status::interrupted : exit_status::not_converged;
}

template <class Summary>
void print_summary(const Summary& summary, const std::filesystem::path& folder) {
  std::vector<report::Row> rows = headline_rows(summary);
  std::ranges::copy(detail_rows(summary), std::back_inserter(rows));
  rows.push_back(summary.dry_run ? report::Row{"Picture", folder / io::ResultFolder::preview}
                                 : report::Row{"Report", folder / simulation::file::report});
  print_table(rows);
}

void print_measurement(const report::Measurement& m) {
  std::string extra;
  if (m.bytes_per_cell) extra = fmt::format("  {:.1f} bytes a cell", *m.bytes_per_cell);
  if (m.bytes_per_particle) extra = fmt::format("  {:.1f} bytes a particle", *m.bytes_per_particle);
  if (m.seconds) extra += fmt::format("  {:.3g} s, {} iterations", *m.seconds, m.iterations);
  if (m.kernel_ratio) extra = fmt::format("  {:.0f}% of the kernel's rate", 100 * *m.kernel_ratio);
  fmt::print("{}  {:<57} {:#7.4g} {}  {:.2f} \u00d7 the copy limit{}\n", m.name, m.case_name, m.rate, m.unit,
             m.copy_limit_ratio, extra);
  static_cast<void>(std::fflush(stdout));
}

template <class Job>
int carry_out(const Job& job, const Device& device, const std::filesystem::path& input, const Shared& shared) {
  if (shared.resume && shared.overwrite)
    throw InputError("--resume goes on from earlier results, and --overwrite removes them; give one");
  const std::filesystem::path folder = shared.out.value_or(input.stem().string() + ".out");
  Console console(shared.quiet);
  const simulation::Observer observer{.note = [&](const std::string& text) { console.note(text); },
                                      .warn = [&](const std::string& text) { console.warn(text); },
                                      .progress = [&](const simulation::Progress& p) { console.show(p); },
                                      .should_stop = [] { return stop_requested.load(); }};
  if (!shared.dry_run) catch_interruptions();
  const auto summary = shared.dry_run ? jobs::preview_job(job, device, folder, observer)
                                      : jobs::run_job(job, device, {folder, shared.overwrite, shared.resume}, observer);
  console.clear_bar();
  shared.json ? fmt::print("{}", to_json(summary)) : print_summary(summary, folder);
  static_cast<void>(std::fflush(stdout));
  if (!summary.failure.empty()) print_error(summary.failure);
  return status_of(summary);
}

}  // namespace

int tunnel(jobs::TunnelOptions options, const Shared& shared) {
  options.precision = shared.precision;
  const Device device = open_device(shared.device, shared.threads);
  return carry_out(plan_tunnel(options, device), device, options.input, shared);
}

int solve_poisson(PoissonCase problem, const Shared& shared) {
  if (shared.precision == Precision::float16)
    throw InputError("--precision: half is for flows; choose single or double");
  problem.precision = shared.precision.value_or(problem.precision);
  return carry_out(problem, open_device(shared.device, shared.threads), jobs::main_input(problem), shared);
}

int measure_pores(PoresCase c, const Shared& shared) {
  if (shared.precision.value_or(Precision::float64) != Precision::float64)
    throw InputError("--precision: scans are solved in double precision; leave the option out");
  const jobs::PoresPlan plan(std::move(c));
  const std::vector<std::filesystem::path>& scans = plan.given.scans;
  const std::string name = scans.size() == 1 ? jobs::scan_name(scans[0]) : "pores";
  return carry_out(plan, open_device(shared.device, shared.threads), plan.given.file.value_or(name + ".scan"), shared);
}

int mix(MixerCase c, const Shared& shared) {
  if (shared.precision.value_or(Precision::float64) != Precision::float64)
    throw InputError("--precision: a mixer is solved in double precision; leave the option out");
  const jobs::MixerPlan plan(std::move(c));
  return carry_out(plan, open_device(shared.device, shared.threads), plan.given.file.value_or(plan.given.chip), shared);
}

int transport_species(jobs::SpeciesOptions options, Shared shared) {
  if (shared.precision.value_or(Precision::float64) != Precision::float64)
    throw InputError("--precision: species are solved in double precision; leave the option out");
  options.any_device = shared.device == "auto", options.from_latest = shared.resume;
  // A case is often run on from its latest time, so the reports of its runs are numbered instead of refused.
  for (int number = 1; !shared.out; ++number) {
    const std::string folder = jobs::case_name(options) + (number > 1 ? fmt::format(".{}.out", number) : ".out");
    if (shared.overwrite || shared.dry_run || io::ResultFolder::is_free(folder)) shared.out = folder;
  }
  return carry_out(options, open_device(shared.device, shared.threads), options.folder, shared);
}

int run(const std::filesystem::path& file, jobs::RunOptions options, Shared shared) {
  const Value root = open_case_file(file);
  const auto refuse_flow_options = [&](const char* kind) {
    if (!options.collision && !options.steps && !options.time && !options.frames && !options.checkpoint_every) return;
    throw InputError(fmt::format("{}: this is {}; leave those options out", file.string(), kind));
  };
  if (const std::optional<PoissonCase> problem = read_poisson_case(root, file)) {
    refuse_flow_options("a Poisson problem, which has no collision, time, frames or checkpoints");
    return solve_poisson(*problem, shared);
  }
  if (root.find("pores")) {
    refuse_flow_options("a measurement of scans, which has no collision, time, frames or checkpoints");
    PoresCase c = read_pores_case(root, file);
    if (options.seed) c.seed = options.seed;
    return measure_pores(c, shared);
  }
  if (root.find("mixer")) {
    MixerCase c = read_mixer_case(root, file);
    if (options.seed) c.seed = options.seed;
    if (options.time) c.time = std::exchange(options.time, std::nullopt);
    if (options.frames) c.frames = std::exchange(options.frames, std::nullopt);
    refuse_flow_options("a mixer, which has no collision, steps or checkpoints");
    return mix(c, shared);
  }
  options.precision = shared.precision;
  // The case in a result folder goes on in that folder.
  std::error_code ignored;
  if (shared.resume && !shared.out && file.filename() == simulation::file::description &&
      std::filesystem::exists(file.parent_path() / simulation::file::checkpoint, ignored)) {
    shared.out = file.has_parent_path() ? file.parent_path() : ".";
  }
  const Device device = open_device(shared.device, shared.threads);
  const jobs::Job job = plan_case(file, options);
  if (job.description.solutes) return carry_out(jobs::SoluteJob{job}, device, file, shared);
  return job.description.particles ? carry_out(jobs::ParticleJob{job}, device, file, shared)
                                   : carry_out(job, device, file, shared);
}

int bench(std::vector<std::string> names, const Shared& shared) {
  std::vector<std::string> known;
  known.reserve(jobs::benchmarks.size());
  for (const jobs::Benchmark& benchmark : jobs::benchmarks) known.emplace_back(benchmark.name);
  for (const std::string& name : names) {
    if (std::ranges::find(known, name) != known.end()) continue;
    throw InputError(fmt::format("bench: \"{}\" is unknown; choose {}", name, fmt::join(known, ", ")));
  }
  if (names.empty()) names = known;

  Console console(shared.quiet);
  std::vector<report::Measurement> results;
  const jobs::BenchSettings settings{
      .device = open_device(shared.device, shared.threads),
      .precision = shared.precision.value_or(Precision::float32),
      .deliver = [&](const report::Measurement& m) { shared.json ? results.push_back(m) : print_measurement(m); },
      .note = [&](const std::string& text) { console.note(text); }};
  for (const std::string& name : names)
    std::ranges::find(jobs::benchmarks, name, &jobs::Benchmark::name)->run(settings);
  if (shared.json) fmt::print("{}", report::to_json(results));
  return exit_status::done;
}

int info() {
  std::vector<report::Row> rows{
      {"Version", fmt::format("Tailrace {}, built {} CUDA", version(), built_with_cuda ? "with" : "without")}};
  const auto add = [&](const Device& device) {
    rows.push_back({name(device), fmt::format("{}, {} free", describe(device),
                                              format_bytes(static_cast<double>(free_memory(device))))});
  };
  add(cpu_device());
  const GpuSurvey gpus = survey_gpus();
  std::ranges::for_each(gpus.devices, add);
  if (gpus.devices.empty()) rows.push_back({"cuda", "none: " + gpus.obstacle});
  const std::optional<std::filesystem::path> ffmpeg = io::find_ffmpeg();
  rows.push_back({"Collisions", fmt::format("{}", fmt::join(flow::collision_names(), ", "))});
  rows.push_back({"Movies", ffmpeg ? "MP4, by " + ffmpeg->string() : "GIF; install ffmpeg for MP4"});
  if (!report::has_font()) rows.push_back({"Labels", "none; install the font DejaVu Sans"});
  print_table(rows);
  return exit_status::done;
}

}  // namespace tailrace::cli
