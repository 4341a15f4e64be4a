// Times one axis of a periodic pack of overlapping spheres, from the segmented scan on the host to the figure.
#include <fmt/format.h>

#include <algorithm>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/jobs/bench.hpp"
#include "tailrace/jobs/pores_sample.hpp"
#include "tailrace/random/philox.hpp"

namespace tailrace::jobs {
namespace {

/// What a pore's step or iteration reads and writes, on the finest level.
constexpr double pore_step_bytes = 340, pore_iteration_bytes = 330;

/// A porosity of 0.2, like a sandstone's, or a little less.
Scan sphere_pack(int side) {
  Scan scan{.size = {side, side, side}, .origin = {}, .phases = {}, .choice = {}, .warnings = {}};
  scan.phases.assign(scan.size.count(), Scan::pore);
  const int radius = std::clamp(side / 12, 2, 16);
  const Extent cube{2 * radius + 1, 2 * radius + 1, 2 * radius + 1};
  random::Philox draw(1);
  for (std::int64_t pores = scan.size.count(); 5 * pores > scan.size.count();) {
    Cell corner;
    for (int a = 0; a < 3; ++a) corner[a] = static_cast<int>(draw() % side);
    for (std::int64_t i = 0; i < cube.count(); ++i) {
      const Cell c = cube.cell(i);
      if (norm(as_vector(c + Cell{-radius, -radius, -radius})) > radius) continue;
      const Cell at{(corner.x + c.x) % side, (corner.y + c.y) % side, (corner.z + c.z) % side};
      pores -= std::exchange(scan.phases[scan.size.index(at)], Scan::solid);
    }
  }
  return scan;
}

void measure(const BenchSettings& settings, const Bench& bench, const Scan& scan, bool flow) {
  PoresCase c;
  c.scans = {"pack"}, c.voxel = 1e-6, c.axes.emplace(1, 'x'), c.periodic = flow,
  c.measure = {flow ? "permeability" : "tortuosity"};
  const PoresPlan plan(c);
  const simulation::Observer quiet;
  std::vector<double> times(flow && !bench.device.is_gpu() ? 1 : 3);
  report::ScanFigures figures;
  restart_tally();
  for (double& seconds : times) {
    Scan copy = scan;
    const Stopwatch watch;
    PorousSample sample(plan, "pack", std::move(copy), bench.device, quiet);
    static_cast<void>(sample.measure_axis(0));
    seconds = watch.seconds(), figures = sample.figures();
  }
  const report::AxisFigures x = figures.axes[0].value_or(report::AxisFigures{});
  const report::Response response = (flow ? x.flow : x.diffusion).value_or(report::Response{});
  if (response.steps == 0 || !response.converged) throw std::runtime_error("the benchmark did not converge");
  std::ranges::sort(times);
  const double seconds = times[times.size() / 2];
  const auto pores = static_cast<double>(figures.pore_voxels);
  report::Measurement result =
      bench.measurement("pores", scan.size, c.measure[0], pores * static_cast<double>(response.steps) / seconds,
                        flow ? pore_step_bytes : pore_iteration_bytes);
  result.seconds = seconds, result.iterations = response.steps;
  result.bytes_per_cell = static_cast<double>(peak_buffer_bytes()) / pores;
  settings.deliver(result);
}

}  // namespace

void bench_pores(const BenchSettings& settings) {
  const Scan scan = sphere_pack(std::max((settings.device.is_gpu() ? 512 : 200) / settings.shrink, 24));
  for (const Bench& bench : benches(settings)) {
    if (80.0 * static_cast<double>(scan.size.count()) > static_cast<double>(free_memory(bench.device)))
      return settings.note(report::format_cells(as_vector(scan.size), 3) + " does not fit in memory, and is left out");
    for (const bool flow : {false, true}) measure(settings, bench, scan, flow);
  }
}

}  // namespace tailrace::jobs
