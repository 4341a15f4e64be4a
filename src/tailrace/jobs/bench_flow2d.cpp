// Times the tunnel that users get, with its inlet, outlet, sponge, sides and a disc, at fixed sizes.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "tailrace/base/error.hpp"
#include "tailrace/base/stopwatch.hpp"
#include "tailrace/compute/buffer.hpp"
#include "tailrace/compute/copy_rate.hpp"
#include "tailrace/io/scratch_folder.hpp"
#include "tailrace/jobs/bench.hpp"
#include "tailrace/jobs/tunnel_layout.hpp"

namespace tailrace::jobs {
namespace {

class FlowBench {
 public:
  FlowBench(const BenchSettings& settings, const Device& device) : settings_(settings), device_(device) {
    const double copy_rate = measure_copy_rate(device);
    const double value_bytes = settings.precision == Precision::float32 ? sizeof(float) : sizeof(double);
    copy_limit_ = copy_rate / (2 * flow::D2Q9::q * value_bytes);
    settings.note(fmt::format("{} ({}) copies {:.1f} GB/s: a limit of {:.3g} GLUPS at one step a pass", name(device),
                              describe(device), copy_rate / 1e9, copy_limit_ / 1e9));
  }

  /// The median of five timings, after a warm-up. A grid that does not fit is left out.
  void kernel(Extent cells, std::string_view collision) {
    const std::optional<Tunnel> tunnel = disc_tunnel(cells, collision, {});
    if (!tunnel) return;
    const std::size_t before = buffer_bytes;
    simulation::Simulation simulation(tunnel->description, device_);
    const auto bytes = static_cast<double>(buffer_bytes - before);
    std::array<double, 6> rates{};
    for (double& rate : rates) rate = simulation.time_steps(0.2 / settings_.shrink);
    if (simulation.find_divergence(true)) throw std::runtime_error("the benchmark's flow diverged");
    std::sort(rates.begin() + 1, rates.end());

    report::Measurement result = measurement(tunnel->description, "", rates[3]);
    result.bytes_per_cell = bytes / static_cast<double>(tunnel->description.grid.cells.count());
    settings_.deliver(result);
    kernel_rate_ = rates[3];
  }

  /// The TRT kernel, and then all that `tailrace tunnel` does with it, from set-up to the last file.
  void kernel_and_whole_run(Extent cells, std::int64_t steps) {
    kernel(cells, "trt");
    const std::optional<Tunnel> tunnel = disc_tunnel(cells, "trt", steps / settings_.shrink);
    if (!tunnel) return;
    const io::ScratchFolder scratch;
    const Stopwatch watch;
    const report::Summary summary = run_tunnel(*tunnel, device_, {scratch.path()});
    if (summary.status != report::Status::ok) throw std::runtime_error("the benchmark failed: " + summary.failure);
    const double rate = static_cast<double>(summary.steps * summary.grid.cells.count()) / watch.seconds();
    report::Measurement result =
        measurement(tunnel->description, fmt::format(", whole run of {} steps", summary.steps), rate);
    result.kernel_ratio = rate / kernel_rate_;
    settings_.deliver(result);
  }

 private:
  [[nodiscard]] std::optional<Tunnel> disc_tunnel(Extent cells, std::string_view collision,
                                                  std::optional<std::int64_t> steps) const {
    constexpr int steps_per_frame = 2000;
    const int height = cells.y / settings_.shrink;
    Body disc;
    disc.name = "disc";
    disc.outline = geometry::circle({}, 1);
    TunnelOptions options;
    options.reynolds = 100.0 / settings_.shrink;  // the same viscosity in lattice units, at which all collisions hold
    options.resolution = 2 * (height / 40);
    options.blockage = *options.resolution / height;
    options.collision = collision;
    options.precision = settings_.precision;
    options.steps = steps;
    options.frames = steps.value_or(0) / steps_per_frame;
    try {
      return lay_out_tunnel(disc, options, device_, cells.x / settings_.shrink);
    } catch (const InputError&) {
      settings_.note(fmt::format("{} \u00d7 {} does not fit in memory, and is left out", cells.x, cells.y));
      return std::nullopt;
    }
  }

  [[nodiscard]] report::Measurement measurement(const Case& c, std::string_view suffix, double rate) const {
    report::Measurement result;
    result.name = "flow2d";
    result.case_name = fmt::format("{}x{} {} {}", c.grid.cells.x, c.grid.cells.y, c.collision, name(c.precision));
    if (!device_.is_gpu())
      result.case_name += fmt::format(", {} thread{}", device_.threads, device_.threads == 1 ? "" : "s");
    result.case_name += suffix;
    result.device = name(device_);
    result.rate = rate / 1e9;
    result.unit = "GLUPS";
    result.copy_limit_ratio = rate / copy_limit_;
    return result;
  }

  const BenchSettings& settings_;
  Device device_;
  double copy_limit_;
  double kernel_rate_ = 0;  ///< the last one measured
};

void other_collisions(FlowBench& bench, Extent cells) {
  for (const std::string_view collision : flow::collision_names()) {
    if (collision != "trt") bench.kernel(cells, collision);
  }
}

}  // namespace

void bench_flow2d(const BenchSettings& settings) {
  Device device = settings.device;
  if (device.is_gpu()) {
    FlowBench bench(settings, device);
    bench.kernel_and_whole_run({8192, 4096}, 100000);
    other_collisions(bench, {8192, 4096});
    bench.kernel({2400, 1470}, "trt");
    return;
  }
  if (std::exchange(device.threads, 1) > 1) FlowBench(settings, device).kernel({4096, 4096}, "trt");
  FlowBench bench(settings, settings.device);
  bench.kernel({4096, 4096}, "trt");
  other_collisions(bench, {4096, 4096});
  bench.kernel_and_whole_run({2048, 1024}, 12000);
}

}  // namespace tailrace::jobs
