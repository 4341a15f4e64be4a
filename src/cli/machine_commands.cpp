#include "cli/machine_commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "cli/console.hpp"
#include "tailrace/base/units.hpp"
#include "tailrace/base/version.hpp"
#include "tailrace/io/movie.hpp"
#include "tailrace/jobs/bench.hpp"
#include "tailrace/report/text.hpp"

namespace tailrace::cli {
namespace {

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

/// Where each rank would run.
Table placements(const World& world) {
  const Device own = open_device("auto", 0, world);
  const std::string line = fmt::format("{} ({})\n", name(own), describe(own.alone()));
  const std::vector<char> lines = world.collected(std::vector(line.begin(), line.end()));
  Table rows{{"MPI", world.describe()}};
  std::istringstream text(std::string(lines.begin(), lines.end()));
  for (std::string place; std::getline(text, place);) rows.emplace_back(fmt::format("Rank {}", rows.size() - 1), place);
  return rows;
}

}  // namespace

void bench(std::vector<std::string> names, const commands::Shared& shared, const Communicator& all) {
  std::vector<std::string> known;
  known.reserve(jobs::benchmarks.size());
  for (const jobs::Benchmark& benchmark : jobs::benchmarks) {
    if (benchmark.spreads || !all.several()) known.emplace_back(benchmark.name);
  }
  for (const std::string& name : names) {
    if (std::ranges::find(known, name) != known.end()) continue;
    throw InputError(fmt::format("bench: \"{}\" is unknown{}; choose {}", name,
                                 all.several() ? " on several ranks" : "", fmt::join(known, ", ")));
  }
  const auto named = [](const std::string& name) {
    return *std::ranges::find(jobs::benchmarks, name, &jobs::Benchmark::name);
  };
  const auto lacks_precision = [&](const std::string& name) { return shared.precision && !named(name).any_precision; };
  if (const auto fixed = std::ranges::find_if(names, lacks_precision); fixed != names.end())
    throw InputError(fmt::format("--precision: the benchmark {} has only one; leave the option out", *fixed));
  if (names.empty()) names = known, std::erase_if(names, lacks_precision);

  Console console(shared.quiet || !all.first());
  std::vector<report::Measurement> results;
  const jobs::BenchSettings settings{.device = open_device(shared.device, shared.threads, all),
                                     .precision = shared.precision.value_or(Precision::float32),
                                     .deliver =
                                         [&](const report::Measurement& m) {
                                           shared.json || !all.first() ? results.push_back(m) : print_measurement(m);
                                         },
                                     .note = [&](const std::string& text) { console.note(text); }};
  for (const std::string& name : names) named(name).run(settings);
  if (shared.json && all.first()) fmt::print("{}", report::to_json(results));
}

void info(const World* world) {
  const Table of_ranks = world != nullptr ? placements(*world) : Table{};
  if (world != nullptr && !world->first()) return;
  Table rows{{"Version", fmt::format("Tailrace {}, built {} CUDA", version(), built_with_cuda ? "with" : "without")}};
  const auto add = [&](const Device& device) {
    rows.emplace_back(name(device), fmt::format("{}, {} free", describe(device),
                                                format_bytes(static_cast<double>(free_memory(device)))));
  };
  add(cpu_device());
  const GpuSurvey gpus = survey_gpus();
  std::ranges::for_each(gpus.devices, add);
  if (gpus.devices.empty()) rows.emplace_back("cuda", "none: " + gpus.obstacle);
  const std::optional<std::filesystem::path> ffmpeg = io::find_ffmpeg();
  rows.emplace_back("Collisions", fmt::format("{}", fmt::join(flow::collision_names(), ", ")));
  rows.emplace_back("Movies", ffmpeg ? "MP4, by " + ffmpeg->string() : "GIF; install ffmpeg for MP4");
  if (!report::has_font()) rows.emplace_back("Labels", "none; install the font DejaVu Sans");
  rows.insert(rows.end(), of_ranks.begin(), of_ranks.end());
  print_table(rows);
}

}  // namespace tailrace::cli
