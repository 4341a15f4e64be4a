#include "tailrace/simulation/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "tailrace/base/error.hpp"
#include "tailrace/base/stopwatch.hpp"
#include "tailrace/base/units.hpp"

namespace tailrace::simulation {
namespace {

flow::Scales scales_of(const Case& c) {
  const double speed = c.grid.cell_size / c.time.step;
  return {.length = c.grid.cell_size, .speed = speed, .pressure = c.fluid.density * speed * speed};
}

/// The eddy's stream function is a Gaussian, so it has no divergence and dies out within a few radii.
Vec2 starting_velocity(const Case::Start& start, Vec2 point) {
  const Vec2 d = (point - start.eddy_center) / start.eddy_radius;
  if (dot(d, d) > 50) return start.velocity;
  return start.velocity + start.eddy_speed * std::exp((1 - dot(d, d)) / 2) * Vec2{-d.y, d.x};
}

double sponge_viscosity(const Case::Sponge& sponge, double x) {
  const auto ramp = [&](double at) { return std::tanh((at - sponge.middle) / sponge.width); };
  return x > sponge.begin ? 0.5 * sponge.viscosity * (ramp(x) - ramp(sponge.begin)) : 0;
}

flow::Settings in_lattice_units(const Case& c, const flow::Scales& scales) {
  flow::Settings settings{.collision = c.collision, .precision = c.precision};
  for (int s = 0; s < side::count; ++s) {
    settings.sides[s] = {c.sides[s].type, [velocity = c.sides[s].velocity / scales.speed](Vec2) { return velocity; }};
  }
  settings.viscosity = [&c, scales](double x) {
    return (c.fluid.viscosity + sponge_viscosity(c.sponge, c.grid.origin.x + x * scales.length)) /
           (scales.speed * scales.length);
  };
  settings.initial = [&c, scales](Vec2 p) {
    return flow::State{0, starting_velocity(c.start, c.grid.origin + scales.length * p) / scales.speed};
  };
  return settings;
}

std::vector<geometry::WeightedCell> locate_probe(const geometry::Voxels& voxels, Vec2 probe) {
  std::vector weights = geometry::interpolation_weights(voxels, probe);
  if (!weights.empty()) return weights;
  const Box box = voxels.grid().bounds();
  if (box.contains(probe)) {
    throw InputError(
        fmt::format("the probe at {:g}, {:g} m is inside a solid; move it into the fluid", probe.x, probe.y));
  }
  throw InputError(
      fmt::format("the probe at {:g}, {:g} m is outside the grid; keep x in {:g} to {:g} and y in {:g} to {:g}",
                  probe.x, probe.y, box.low.x, box.high.x, box.low.y, box.high.y));
}

}  // namespace

void require_memory(const Device& device, Vec2 cells, Precision precision, std::string_view remedy) {
  constexpr double longest_side = 1e9;  // indices along an axis are 32-bit
  constexpr double host_bytes_per_cell = 6, slack = 64e6;
  const auto require = [&](const Device& where, double needed) {
    const auto available = static_cast<double>(free_memory(where));
    if (needed <= available && std::max(cells.x, cells.y) < longest_side) return;
    throw InputError(fmt::format("a grid of {:.9g} \u00d7 {:.9g} cells needs {} of memory, but {} has {} free; {}",
                                 cells.x, cells.y, format_bytes(needed), name(where), format_bytes(available), remedy));
  };
  require(device, flow::memory_needed(cells, precision) + cells.x * cells.y + slack);
  require(cpu_device(), host_bytes_per_cell * cells.x * cells.y);
}

Simulation::Simulation(Case description, const Device& device)
    : case_(std::move(description)), device_(device), scales_(scales_of(case_)) {
  const geometry::Voxels voxels = case_.voxels();
  solid_cells_ = voxels.solid_cells(0);
  for (const Vec2 probe : case_.probes) probes_.push_back(locate_probe(voxels, probe));
  solver_ = flow::make_solver(device, voxels, in_lattice_units(case_, scales_));
}

void Simulation::advance(std::int64_t steps) {
  solver_->advance(steps);
  steps_ += steps;
}

Sample Simulation::sample() {
  const flow::Exchanges exchanges = solver_->exchanges();
  const flow::Exchange &left = exchanges.sides[side::left], &right = exchanges.sides[side::right];
  const double pressure_scale = scales_.pressure * flow::sound_speed_squared;
  Sample sample{.force = scales_.pressure * scales_.length * exchanges.bodies.front().force,
                .pressure_drop = pressure_scale * (left.excess_density - right.excess_density),
                .mass_imbalance = (left.outflow + right.outflow) / left.outflow,
                .probes = {}};

  std::vector<Cell> cells;
  for (const auto& weights : probes_) {
    for (const geometry::WeightedCell& w : weights) cells.push_back(w.cell);
  }
  const std::vector<flow::State> states = solver_->states(cells);
  auto state = states.begin();
  for (std::size_t p = 0; p < probes_.size(); ++p) {
    report::ProbeReading& reading = sample.probes.emplace_back();
    reading.at = case_.probes[p];
    for (const geometry::WeightedCell& w : probes_[p]) {
      reading.pressure += w.weight * pressure_scale * state->excess_density;
      reading.velocity = reading.velocity + w.weight * scales_.speed * state->velocity;
      ++state;
    }
  }
  return sample;
}

std::optional<Vec2> Simulation::find_divergence(bool thorough) {
  const std::optional<Vec2> place = solver_->find_divergence(thorough ? 1 : 16);
  return place ? std::optional(case_.grid.origin + scales_.length * *place) : std::nullopt;
}

std::vector<Field> Simulation::fields() {
  const flow::Fields f = solver_->fields(scales_);
  return {{"pressure", {f.pressure}},
          {"velocity", {f.velocity_x, f.velocity_y}},
          {"vorticity", {f.vorticity}},
          {"solid", {f.solid}}};
}

double Simulation::time_steps(double seconds) {
  const std::int64_t first = steps_;
  synchronize(device_);
  const Stopwatch watch;
  do {
    advance(whole_passes);
    synchronize(device_);
  } while (watch.seconds() < seconds);
  return static_cast<double>(steps_ - first) * static_cast<double>(case_.grid.cells.count()) / watch.seconds();
}

}  // namespace tailrace::simulation
