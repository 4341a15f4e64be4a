#include "tailrace/simulation/particle_setup.hpp"

#include <fmt/format.h>

#include "tailrace/base/units.hpp"
#include "tailrace/report/summary.hpp"
#include "tailrace/report/ticks.hpp"

namespace tailrace::simulation {
namespace {

using End = Case::Time::End;

/// A thousandth of the run, or less, so that few molecules react in a step and none goes much further than a cell.
double default_step(const Case& c, double duration, double top_speed, double volume) {
  const particles::Settings s = settings_of(c);
  double step = std::min(duration / 1000, c.grid.cell_size / top_speed);
  double densest = 0;
  for (const particles::Release& release : s.releases)
    densest = std::max({densest, static_cast<double>(release.count) / volume, release.concentration});
  for (const particles::Reaction& reaction : s.reactions) {
    if (!reaction.reactants.empty())
      step = std::min(step, 0.02 / (reaction.rate * (reaction.reactants.size() == 2 ? densest : 1)));
  }
  for (const particles::Species& species : s.species) {
    if (!c.plain_size) step = std::min(step, c.grid.cell_size * c.grid.cell_size / (2 * species.diffusivity));
  }
  return report::round_down(step);
}

std::vector<double> speeds_of(const Absorption& absorption, const std::vector<std::string>& names) {
  std::vector<double> speeds;
  for (const auto& [name, speed] : absorption.speeds) {
    speeds.resize(names.size(), name.empty() ? speed : 0);
    if (!name.empty()) speeds.at(std::ranges::find(names, name) - names.begin()) = speed;
  }
  return speeds;
}

}  // namespace

const Case::Particles& particles_of(const Case& c) {
  if (!c.particles) throw std::invalid_argument("the case has no molecules");
  return *c.particles;
}

void require_runnable(const Case& c, const Device& device) {
  if (c.time.end != End::fixed)
    throw InputError(at(c.time.place) +
                     "molecules never come to rest; give end a time in [time], such as end = \"2 s\"");
  if (!c.time.step && !c.time.duration)
    throw InputError(at(c.time.place) + "a number of steps says nothing without their length; give step in [time]");
  // A flow needs more, and has its own check.
  constexpr double bytes_per_cell = 10;
  const Vec3 cells = as_vector(c.grid.cells);
  const double needed = bytes_per_cell * cells.x * cells.y * cells.z;
  if (needed <= static_cast<double>(std::min(free_memory(device), free_memory(cpu_device())))) return;
  throw InputError(fmt::format(
      "a grid of {} cells needs {} of memory, which is more than is free; choose a larger cell, and check the units",
      report::format_cells(cells, c.grid.dimensions), format_bytes(needed)));
}

Case flow_case(const Case& c) {
  Case flow = c;
  flow.particles.reset();
  for (Case::Boundary& b : flow.boundaries) b.absorption = {};
  for (Solid& solid : flow.solids) solid.absorption = {};
  flow.time.step = particles_of(c).lattice_step;
  flow.time.steps.reset(), flow.time.step_table = "[flow]";
  if (particles_of(c).carrier == Case::Particles::Carrier::unsteady) {
    if (c.time.steps && c.time.step) flow.time.duration = static_cast<double>(*c.time.steps) * *c.time.step;
  } else {
    flow.time.end = End::steady, flow.time.duration.reset();
  }
  flow.output = {};
  flow.output.frames = 0, flow.output.view = c.output.view, flow.output.checkpoint_every = c.output.checkpoint_every;
  return flow;
}

particles::Vessel vessel_of(const Case& c, const Domain& domain) {
  const std::vector<std::string> names = particles_of(c).settings.names();
  particles::Vessel vessel{.voxels = domain.voxels,
                           .ports = domain.ports,
                           .periodic = domain.periodic,
                           .size = c.plain_size,
                           .unsteady = particles_of(c).carrier == Case::Particles::Carrier::unsteady};
  for (const Case::Boundary& b : domain.port_boundaries) vessel.absorption.push_back(speeds_of(b.absorption, names));
  for (const Solid& solid : c.solids) vessel.absorption.push_back(speeds_of(solid.absorption, names));
  return vessel;
}

std::vector<std::string> surface_names(const Case& c, const Domain& domain) {
  std::vector<std::string> names;
  for (const geometry::Port& port : domain.ports.all()) names.push_back(port.name);
  for (const Solid& solid : c.solids) names.push_back(solid.name);
  return names;
}

Schedule schedule_particles(Case& c, double top_speed, double volume) {
  const double duration = c.time.duration.value_or(0);
  const double step = c.time.step ? *c.time.step : default_step(c, duration, top_speed, volume);
  const double steps =
      c.time.steps ? static_cast<double>(*c.time.steps) : std::max(1.0, std::ceil(duration / step - 1e-6));
  if (steps > particles::most_steps) {
    throw InputError(fmt::format(
        "{}{:.3g} steps of {:g} s are more than the two billion that molecules can take; give a longer step in [time]",
        at(c.time.place), steps, step));
  }
  const auto in_steps = [&](double time) { return std::llround(std::clamp(time / step, 1.0, 1e15)); };
  constexpr double samples = 200;
  constexpr int frames = 60;
  Schedule s{.planned = std::llround(steps), .limit = std::llround(steps), .fields_every = {}, .average_from = {}};
  s.sample_every = in_steps(c.output.sample_every.value_or(step * report::round_down(steps / samples)));
  if (c.output.fields_every) s.fields_every = in_steps(*c.output.fields_every);
  s.frames = static_cast<int>(std::min<std::int64_t>(c.output.frames.value_or(frames), s.planned));
  c.time.step = step, c.output.frames = s.frames, c.output.sample_every = step * static_cast<double>(s.sample_every);
  return s;
}

particles::Settings settings_of(const Case& c) {
  const Case::Particles& p = particles_of(c);
  particles::Settings settings = p.settings;
  settings.step = c.time.step.value_or(0);
  for (int i = 0; i < std::ssize(p.initial); ++i)
    settings.releases.push_back({.species = i, .count = p.initial[i], .place = settings.species[i].place});
  return settings;
}

}  // namespace tailrace::simulation
