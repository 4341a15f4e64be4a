// Times the tunnel that users get, with its inlet, outlet, sponge, sides and a disc or a sphere, at fixed sizes.
#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <utility>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/compute/buffer.hpp"
#include "tailrace/error.hpp"
#include "tailrace/io/scratch_folder.hpp"
#include "tailrace/jobs/bench.hpp"
#include "tailrace/jobs/tunnel_layout.hpp"

namespace tailrace::jobs {
namespace {

class FlowBench {
 public:
  FlowBench(const BenchSettings& settings, const Device& device) : settings_(settings), bench_(settings, device) {}

  /// The median of five timings, after a warm-up. A grid that does not fit is left out.
  void kernel(Extent cells, std::string_view collision) {
    const std::optional<Job> tunnel = lay_out(cells, collision, {});
    if (!tunnel) return;
    const std::size_t before = buffer_bytes();
    simulation::Simulation simulation(tunnel->description, bench_.device);
    const auto bytes = static_cast<double>(ranks(bench_.device).total(buffer_bytes() - before));
    simulation.advance(simulation::whole_passes / settings_.shrink);  // the trial of kernels ends within these
    std::array<double, 5> rates{};
    for (double& rate : rates) rate = simulation.time_steps(0.2 / settings_.shrink);
    if (simulation.find_divergence(true)) throw std::runtime_error("the benchmark's flow diverged");
    std::ranges::sort(rates);

    report::Measurement result = measurement(tunnel->description, "", rates[2]);
    result.bytes_per_cell = bytes / static_cast<double>(tunnel->description.grid.cells.count());
    settings_.deliver(result);
    kernel_rate_ = rates[2];
  }

  /// Follows a TRT kernel in single precision.
  void in_half_too(Extent cells) {
    if (settings_.precision != Precision::float32) return;
    settings_.precision = Precision::float16;
    kernel(cells, "trt");
    settings_.precision = Precision::float32;
  }

  /// The TRT kernel, and then all that `tailrace tunnel` does with it, from set-up to the last file.
  void kernel_and_whole_run(Extent cells, std::int64_t steps) {
    kernel(cells, "trt");
    const std::optional<Job> tunnel = lay_out(cells, "trt", steps / settings_.shrink);
    if (!tunnel) return;
    const Communicator& all = ranks(bench_.device);
    if (all.node().size < all.size())
      return settings_.note("the machines share no temporary folder, so the whole run is left out");
    const io::ScratchFolder scratch;
    const std::string own = all.first() ? scratch.path().string() : "";
    const std::vector<char> folder = all.joined(std::vector(own.begin(), own.end()));
    const Stopwatch watch;
    const report::Summary summary =
        run_job(*tunnel, bench_.device, {.folder = std::string(folder.begin(), folder.end()), .ranks = &all});
    if (summary.status != report::Status::ok) throw std::runtime_error("the benchmark failed: " + summary.failure);
    const double rate = static_cast<double>(summary.steps * summary.grid.cells.count()) / watch.seconds();
    report::Measurement result =
        measurement(tunnel->description, fmt::format(", whole run of {} steps", summary.steps), rate);
    result.kernel_ratio = rate / kernel_rate_;
    settings_.deliver(result);
  }

 private:
  [[nodiscard]] std::optional<Job> lay_out(Extent cells, std::string_view collision,
                                           std::optional<std::int64_t> steps) const {
    constexpr int steps_per_frame = 2000;
    const int height = cells.y / settings_.shrink, length = cells.x / settings_.shrink;
    TunnelOptions options;
    options.collision = collision;
    options.precision = settings_.precision;
    options.steps = steps;
    options.frames = steps.value_or(0) / steps_per_frame;
    Body body;
    body.name = "benchmark";
    try {
      if (cells.z == 1) {
        body.outline = geometry::circle({}, 1);
        options.resolution = 2 * (height / 40);
        options.reynolds =
            100.0 / settings_.shrink;  // the same viscosity in lattice units, at which all collisions hold
        options.blockage = *options.resolution / height;
        return lay_out_tunnel(body, options, bench_.device, length);
      }
      body.solid = Solid{.name = "body", .form = Solid::Sphere{0.5}};
      options.reynolds = options.resolution = 2 * (height / 16);
      options.blockage = std::numbers::pi / 4 * std::pow(*options.resolution / height, 2);
      return lay_out_tunnel3d(body, options, bench_.device, length);
    } catch (const InputError&) {
      settings_.note(report::format_cells(as_vector(cells), cells.z == 1 ? 2 : 3) +
                     " does not fit in memory, and is left out");
      return std::nullopt;
    }
  }

  [[nodiscard]] report::Measurement measurement(const Case& c, std::string_view suffix, double rate) const {
    const std::string collision = c.flow.collision.value_or(""),
                      lattice = simulation::default_lattice(collision, c.grid.dimensions);
    const std::string what =
        fmt::format("{}{} {}", c.grid.dimensions == 2 ? "" : lattice + ' ', collision, name(c.flow.precision));
    auto bytes = static_cast<double>(flow::value_bytes(c.flow.precision));
    flow::Lattices::visit(lattice, [&](auto velocities) { bytes *= 2 * velocities.q; });
    report::Measurement result =
        bench_.measurement(fmt::format("flow{}d", c.grid.dimensions), c.grid.cells, what, rate, bytes);
    result.case_name += suffix;
    return result;
  }

  BenchSettings settings_;
  Bench bench_;
  double kernel_rate_ = 0;  ///< the last one measured
};

void other_collisions(FlowBench& bench, Extent cells) {
  for (const std::string_view collision : flow::collision_names()) {
    const int dimensions = cells.z == 1 ? 2 : 3;
    if (collision != "trt" &&
        flow::works_on(collision, simulation::default_lattice(std::string(collision), dimensions)))
      bench.kernel(cells, collision);
  }
}

}  // namespace

void bench_flow2d(const BenchSettings& settings) {
  Device device = settings.device;
  if (device.is_gpu()) {
    FlowBench bench(settings, device);
    bench.kernel_and_whole_run({8192, 4096}, 100000);
    bench.in_half_too({8192, 4096});
    other_collisions(bench, {8192, 4096});
    bench.kernel({2400, 1470}, "trt");
    return;
  }
  if (std::exchange(device.threads, 1) > 1 && !ranks(device).several())
    FlowBench(settings, device).kernel({4096, 4096}, "trt");
  FlowBench bench(settings, settings.device);
  bench.kernel({4096, 4096}, "trt");
  other_collisions(bench, {4096, 4096});
  bench.kernel_and_whole_run({2048, 1024}, 12000);
}

void bench_flow3d(const BenchSettings& settings) {
  const Extent large = settings.device.is_gpu() ? Extent{512, 512, 512} : Extent{256, 192, 192};
  FlowBench bench(settings, settings.device);
  bench.kernel(large, "trt");
  bench.in_half_too(large);
  other_collisions(bench, large);
  if (settings.device.is_gpu()) bench.kernel({128, 128, 128}, "trt");
}

}  // namespace tailrace::jobs
