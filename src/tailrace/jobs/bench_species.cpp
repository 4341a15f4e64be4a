// Nine species in a box with a swirling through-flow at a Courant number of 0.5: upwind, Euler, to 1e-9.
#include <fmt/format.h>

#include <array>
#include <memory>
#include <numbers>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/compute/buffer.hpp"
#include "tailrace/jobs/bench.hpp"
#include "tailrace/mesh/box.hpp"
#include "tailrace/mesh/part.hpp"
#include "tailrace/species/solver.hpp"

namespace tailrace::jobs {
namespace {

using std::numbers::pi;

constexpr int species_count = 9, species_steps = 20;
constexpr double cell_size = 2.5e-4, time_step = 6.6e-5, mass_flux = 0.8;
/// Those of hydrogen's combustion, roughly: H₂, H, O, O₂, OH, H₂O, HO₂, H₂O₂ and N₂.
constexpr std::array gas_diffusivities{4.2e-4, 6.5e-4, 1.6e-4, 1.05e-4, 1.5e-4, 1.3e-4, 1e-4, 0.95e-4, 1.1e-4};
constexpr std::array gas_enthalpies{9e6, 2.3e8, 1.6e7, 7e5, 3.5e6, -1.2e7, 1.2e6, -3e6, 8e5};
/// What a cell's step reads and writes outside the iteration, and in each iteration.
constexpr double species_step_bytes = 3400, species_iteration_bytes = 1300;

/// Along x, and the curl of a stream function across it, so that no cell gains or loses mass.
std::vector<double> swirl(const mesh::Geometry& geometry, double side) {
  const mesh::Mesh& mesh = geometry.mesh;
  const auto bump = [&](Vec3 p) { return std::sin(pi * p.y / side) * std::sin(pi * p.z / side); };
  std::vector<double> flux(mesh.faces());
  for (int face = 0; face < mesh.inner_faces() + mesh.patches[0].size + mesh.patches[1].size; ++face) {
    const std::span<const int> points = mesh.points_of(face);
    flux[face] = 0.6 * mass_flux * geometry.areas[face].x * (1 + bump(geometry.face_centers[face]));
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Vec3 from = mesh.points[points[i]], to = mesh.points[points[(i + 1) % points.size()]];
      flux[face] += 0.5 * mass_flux * side / pi * bump(from) * (to.x - from.x);
    }
  }
  return flux;
}

mesh::Field wave(const mesh::Geometry& geometry, double side, double mean, double depth, int phase) {
  mesh::Field field;
  for (const Vec3 center : std::span(geometry.centers).first(geometry.mesh.cells)) {
    const Vec3 p = 2 * pi / side * center;
    const double ripple =
        0.7 * std::sin(p.x + 1.3 * phase) * std::cos(p.y + 0.7 * phase) + 0.3 * std::sin(p.z + 2.1 * phase);
    field.cells.push_back(mean * (1 + depth * ripple));
  }
  for (int face = geometry.mesh.inner_faces(); face < geometry.mesh.faces(); ++face)
    field.boundary.push_back(field.cells[geometry.mesh.owner[face]]);
  return field;
}

std::unique_ptr<species::Solver> set_up(const Device& device, int n, bool shuffle) {
  const double side = n * cell_size;
  mesh::Part part(device, [&] {
    mesh::Mesh whole = mesh::make_box({n, n, n}, {{}, Vec3::all(side)});
    if (shuffle) whole = shuffled(whole, 1);
    return whole;
  });
  part.drop_whole();
  const mesh::Mesh& box = part.mesh();
  const mesh::Geometry& geometry = part.geometry();
  auto solver = std::make_unique<species::Solver>(
      device, geometry,
      species::Settings{.species = species_count,
                        .inert = species_count - 1,
                        .enthalpies = true,
                        .turbulent_schmidt = 0.7,
                        .tolerances = {{.absolute = 1e-9}},
                        .ordering = best_ordering(device, species::TimeScheme::euler, 0.5)},
      swirl(geometry, side));
  solver->set_density(wave(geometry, side, 0.8, 0.3, 20).cells);
  solver->set_thermal_diffusivity(wave(geometry, side, 1.4e-4, 0.5, 21));
  solver->set_turbulent_viscosity(wave(geometry, side, 4e-5, 0.9, 22));
  mesh::Field rest = wave(geometry, side, 1, 0, 0);
  for (int i = 0; i < species_count; ++i) {
    solver->set_diffusivity(i, wave(geometry, side, gas_diffusivities[i], 0.5, 30 + i));
    solver->set_enthalpy(i, wave(geometry, side, gas_enthalpies[i], 0.3, 50 + i));
    const mesh::Field y = i + 1 < species_count ? wave(geometry, side, 0.5 / (species_count - 1), 0.9, i) : rest;
    std::ranges::transform(rest.cells, y.cells, rest.cells.begin(), std::minus());
    std::ranges::transform(rest.boundary, y.boundary, rest.boundary.begin(), std::minus());
    std::vector<species::Condition> conditions(box.boundary_faces());
    for (int face = 0; face < box.patches[0].size; ++face)
      conditions[face] = {species::Condition::Kind::mixed, y.boundary[face]};
    solver->set_conditions(i, conditions);
    solver->set_values(i, y.cells);
  }
  return solver;
}

void measure(const BenchSettings& settings, const Bench& bench, int n, bool shuffle) {
  const double cells = std::pow(n, 3);
  const Communicator& all = ranks(bench.device);
  if (all.any(2000 * cells / all.size() > static_cast<double>(free_memory(bench.device))))
    return settings.note(fmt::format("{}\u00b3 does not fit in memory, and is left out", n));
  const std::size_t before = buffer_bytes();
  const std::unique_ptr<species::Solver> solver = set_up(bench.device, n, shuffle);
  synchronize(bench.device);
  all.meet();

  const Stopwatch watch;
  double iterations = 0;
  for (int step = 0; step < species_steps; ++step) {
    const species::Report report = solver->advance(time_step);
    if (!report.converged()) throw std::runtime_error("the benchmark did not converge");
    iterations += std::ranges::max(report.species, {}, &species::Report::Solve::iterations).iterations;
  }
  synchronize(bench.device);
  const double seconds = all.most(watch.seconds()),
               bytes = species_step_bytes + species_iteration_bytes * iterations / species_steps;
  report::Measurement result =
      bench.measurement("species", {n, n, n}, fmt::format("{} species{}", species_count, shuffle ? ", shuffled" : ""),
                        cells * species_count * species_steps / seconds, bytes / species_count);
  result.rate *= 1e3, result.unit = "million cell-species/s";
  result.seconds = seconds, result.iterations = std::llround(iterations);
  result.bytes_per_cell = static_cast<double>(all.total(buffer_bytes() - before)) / cells;
  settings.deliver(result);
}

}  // namespace

void bench_species(const BenchSettings& settings) {
  for (const Bench& bench : benches(settings)) {
    for (const bool shuffle : {false, true})
      measure(settings, bench, (bench.device.is_gpu() ? 128 : 64) / settings.shrink, shuffle);
  }
}

}  // namespace tailrace::jobs
