// Three cases: free diffusion, and A + B → C, both at a quarter of a molecule per unit volume with D = 1, k = 1 and
// steps of 0.01; and a computed flow through a walled duct that holds spheres.
#include <fmt/format.h>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/jobs/bench.hpp"
#include "tailrace/simulation/carrier.hpp"
#include "tailrace/simulation/particle_simulation.hpp"

namespace tailrace::jobs {
namespace {

/// A pass reads a position, an id and a kind, and writes the position.
constexpr double particle_step_bytes = 41;
constexpr int particle_steps = 200;

Case with_molecules(const Grid& grid, int periodic_sides, Case::Particles molecules, double step) {
  Case c;
  c.grid = grid;
  for (int side = 0; side < periodic_sides; ++side)
    c.boundaries.push_back({std::string(side::names[side]), Case::Boundary::Type::periodic});
  c.time.end = Case::Time::End::fixed, c.time.step = step, c.time.steps = particle_steps;
  c.particles = std::move(molecules);
  return c;
}

Case in_box(std::int64_t count, bool reacting) {
  Case::Particles molecules;
  molecules.settings.species = {{"A", 1}, {"B", 1}, {"C", 1}};
  molecules.initial = {count / 2, count / 2, 0};
  if (reacting) molecules.settings.reactions = {{{0, 1}, {2}, 1}};
  const double side = std::cbrt(4.0 * static_cast<double>(count));
  Case c = with_molecules({{1, 1, 1}, side, {}, 3}, side::count, molecules, 0.01);
  c.plain_size = Vec3::all(side);
  return c;
}

/// In cells of 1 m. A step diffuses 0.3 cells along each axis, and carries the fastest molecules one cell.
std::unique_ptr<simulation::ParticleSimulation> in_duct(const Device& device, std::int64_t count, int n) {
  Case::Particles molecules;
  molecules.settings.species = {{"A", 0}};
  molecules.initial = {count};
  Case c = with_molecules({{n, n, n}, 1, {}, 3}, 2, molecules, 1);
  c.carrier = Case::Carrier::steady;
  Remarks remarks;
  for (int i = 0; i < 8; ++i) {
    const Vec3 center = n * (Vec3::all(0.27) + 0.46 * as_vector(Extent{2, 2, 2}.cell(i)));
    c.solids.push_back({.name = fmt::format("sphere{}", i), .form = Solid::Sphere{0.17 * n}, .center = center});
    c.solids.back().build(3, remarks);
  }
  c.fluid = {1, 1}, c.flow.acceleration.components[0] = 1.0 / std::pow(n, 3);

  // Long enough for the flow to take its shape, which is all that matters here.
  simulation::Simulation lattice(simulation::flow_case(c), device);
  lattice.advance(std::min(n * n / 4, 2000));
  const FaceVelocities flow = simulation::FaceFlow(lattice.domain()).project(lattice);
  const double step = 1 / std::ranges::max(flow.along[0]);
  molecules.settings.species[0].diffusivity = 0.3 * 0.3 / (2 * step);
  c.time.step = step, c.particles = molecules;
  return std::make_unique<simulation::ParticleSimulation>(c, device, &flow);
}

void measure(const BenchSettings& settings, const Bench& bench, std::string_view what,
             simulation::ParticleSimulation& run, std::size_t other_bytes) {
  particles::Cloud& cloud = run.cloud();
  const auto population = [&] {
    double sum = 0;
    for (int i = 0; i < std::ssize(cloud.settings().species); ++i) sum += static_cast<double>(cloud.census(i).count);
    return sum;
  };
  const double start = population();
  cloud.advance(2);
  const double before = population();
  const Stopwatch watch;
  cloud.advance(particle_steps / settings.shrink);
  synchronize(bench.device);
  const double seconds = watch.seconds(),
               updates = static_cast<double>(cloud.steps() - 2) * (before + population()) / 2;
  report::Measurement result =
      bench.measurement("particles", fmt::format("{:.0f} {}", start, what), updates / seconds, particle_step_bytes);
  result.rate *= 1e3, result.unit = "million particle-steps/s";
  result.bytes_per_particle = static_cast<double>(buffer_bytes() - other_bytes) / start;
  settings.deliver(result);
}

}  // namespace

void bench_particles(const BenchSettings& settings) {
  for (const Bench& bench : benches(settings)) {
    const std::int64_t count = (bench.device.is_gpu() ? 10'000'000 : 100'000) / settings.shrink;
    const std::size_t before = buffer_bytes();
    for (const bool reacting : {false, true}) {
      simulation::ParticleSimulation run(in_box(count, reacting), bench.device);
      measure(settings, bench, reacting ? "A + B -> C" : "free", run, before);
    }
    const int n = std::max(12, (bench.device.is_gpu() ? 128 : 48) / settings.shrink);
    const std::size_t grid_bytes = Extent{n, n, n}.count() * (sizeof(particles::CellFlow) + sizeof(particles::Walls));
    measure(settings, bench, fmt::format("in a flow, {0}x{0}x{0}", n), *in_duct(bench.device, count, n),
            before + grid_bytes);
  }
}

}  // namespace tailrace::jobs
