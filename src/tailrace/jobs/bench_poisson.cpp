// Times −∇²u = 1 on the unit square or cube, to 1e-8, from the source array on the device to the solution there.
#include <fmt/format.h>

#include <algorithm>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/jobs/bench.hpp"
#include "tailrace/jobs/poisson_input.hpp"

namespace tailrace::jobs {
namespace {

/// What an iteration reads and writes on the finest level.
constexpr double poisson_iteration_bytes = 85;

void measure(const BenchSettings& settings, const Bench& bench, int dimensions, int side) {
  poisson::Problem problem{.cells = {side, side, dimensions == 3 ? side : 1}};
  const auto cells = static_cast<double>(problem.cells.count());
  if (poisson_memory(cells, true) + cells * sizeof(double) > static_cast<double>(free_memory(bench.device)))
    return settings.note(report::format_cells(as_vector(problem.cells), dimensions) +
                         " does not fit in memory, and is left out");
  // u vanishes a whole cell beyond the last centre, which gives the matrix of the usual finite differences.
  const double h = 1.0 / (side + 1);
  for (int a = 0; a < dimensions; ++a) problem.spacing[a] = h;
  std::fill_n(problem.sides.begin(), 2 * dimensions, poisson::Side{poisson::Side::Kind::robin, 1, h / 2, 0});
  const Buffer<double> source(bench.device, std::vector(problem.cells.count(), 1.0));
  problem.source.array = source.data();

  const std::size_t before = buffer_bytes();
  std::size_t most = 0;
  const poisson::Options options{
      .go_on = [&](std::int64_t, double) { return most = std::max(most, buffer_bytes()), true; }};
  std::int64_t iterations = 0;
  std::array<double, 6> times{};
  for (double& seconds : times) {
    const Stopwatch watch;
    const poisson::Solution solution = poisson::Solver(bench.device, problem).solve(options);
    synchronize(bench.device);
    seconds = watch.seconds();
    if (solution.end != poisson::Solution::End::converged) throw std::runtime_error("the benchmark did not converge");
    iterations = solution.iterations;
  }
  std::sort(times.begin() + 1, times.end());
  report::Measurement result = bench.measurement(
      "poisson", problem.cells, "double", cells * static_cast<double>(iterations) / times[3], poisson_iteration_bytes);
  result.seconds = times[3], result.iterations = iterations;
  result.bytes_per_cell = static_cast<double>(most - before) / cells + sizeof(double);
  settings.deliver(result);
}

}  // namespace

void bench_poisson(const BenchSettings& settings) {
  for (const Bench& bench : benches(settings)) {
    measure(settings, bench, 2, (bench.device.is_gpu() ? 8192 : 2048) / settings.shrink);
    measure(settings, bench, 3, (bench.device.is_gpu() ? 512 : 192) / settings.shrink);
  }
}

}  // namespace tailrace::jobs
