#include "tailrace/jobs/bench.hpp"

#include <fmt/format.h>

#include "tailrace/compute/communicator.hpp"
#include "tailrace/compute/copy_rate.hpp"

namespace tailrace::jobs {

Bench::Bench(const BenchSettings& settings, const Device& on)
    : device(on), copy_rate(ranks(on).total(measure_copy_rate(on))) {
  settings.note(fmt::format("{} ({}) copies {:.1f} GB/s", name(device), describe(device), copy_rate / 1e9));
}

report::Measurement Bench::measurement(std::string_view benchmark, Extent n, std::string_view what,
                                       double updates_per_second, double bytes_per_update) const {
  return measurement(benchmark, fmt::format("{}x{}{} {}", n.x, n.y, n.z == 1 ? "" : fmt::format("x{}", n.z), what),
                     updates_per_second, bytes_per_update);
}

report::Measurement Bench::measurement(std::string_view benchmark, std::string_view what, double updates_per_second,
                                       double bytes_per_update) const {
  report::Measurement result;
  result.name = benchmark;
  result.case_name = what;
  if (!device.is_gpu())
    result.case_name += fmt::format(", {} thread{}", device.threads, device.threads == 1 ? "" : "s");
  if (ranks(device).several()) result.case_name += fmt::format(", {} ranks", ranks(device).size());
  result.device = name(device);
  result.rate = updates_per_second / 1e9;
  result.unit = "GLUPS";
  result.copy_limit_ratio = updates_per_second * bytes_per_update / copy_rate;
  return result;
}

std::vector<Bench> benches(const BenchSettings& settings) {
  std::vector<Bench> all;
  if (!settings.device.is_gpu() && settings.device.threads > 1 && !ranks(settings.device).several())
    all.emplace_back(settings, Device{.instructions = settings.device.instructions});
  all.emplace_back(settings, settings.device);
  return all;
}

}  // namespace tailrace::jobs
