#include "tailrace/simulation/figures.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tailrace::simulation {
namespace {

using report::Summary;

std::size_t main_body(const Case& c) { return c.obstacle() != nullptr ? c.obstacle() - c.solids.data() : 0; }

/// The sample that the case's averages start at, if it names one and the run got there.
std::optional<std::size_t> first_averaged(const Simulation& simulation, const History& history) {
  const Schedule& s = simulation.choices().schedule;
  if (!s.average_from) return std::nullopt;
  const auto first = static_cast<std::size_t>((*s.average_from + s.sample_every - 1) / s.sample_every);
  return first < history.size() ? std::optional(first) : std::nullopt;
}

Averages average_forces(const Simulation& simulation, const History& history, double scale) {
  const Coefficients all = coefficients(simulation, history, scale);
  const double interval = static_cast<double>(simulation.choices().schedule.sample_every) * simulation.choices().step;
  return average(all.drag, all.lift, interval, first_averaged(simulation, history));
}

// A start can pass for an irregular flow, or briefly for a steady one, so a short run settles nothing.
bool settled(const Simulation& simulation, const Averages& averages) {
  if (averages.settling == Settling::unsettled) return false;
  return simulation.time() >= (averages.settling == Settling::tightly ? 0.5 : 1.95) * simulation.choices().settling;
}

void take_averages(Summary& summary, const Simulation& simulation, const Averages& averages) {
  Summary::Figures& f = summary.figures;
  f.drag = averages.drag;
  f.lift = averages.lift;
  f.lift_rms = averages.lift_rms;
  f.steady = averages.steady;
  f.settled = settled(simulation, averages);
  if (const auto& frequency = averages.frequency) {
    const double passage = summary.reference_length / summary.reference_speed.value_or(NAN);
    f.frequency = frequency->value;
    f.strouhal = {passage * frequency->value, passage * frequency->uncertainty.value_or(0)};
  }
}

/// The last value, uncertain by as much as it moved in the last eighth of a steady run.
void take_last(Summary& summary, Vec3 now, Vec3 earlier) {
  Summary::Figures& f = summary.figures;
  const auto estimate = [&](int axis) {
    return report::Estimate{now[axis], f.steady ? std::optional(std::abs(now[axis] - earlier[axis])) : std::nullopt};
  };
  f.drag = estimate(0);
  f.lift = estimate(1);
  f.lift_rms = 0;
}

/// Pressures are weighted by flow rate.
void add_balance(Summary::Figures& f, const std::vector<report::PortFlow>& ports) {
  std::array<double, 2> flow{}, work{};
  for (const report::PortFlow& port : ports) {
    flow[port.flow_rate > 0 ? 0 : 1] += std::abs(port.flow_rate);
    work[port.flow_rate > 0 ? 0 : 1] += std::abs(port.flow_rate) * port.pressure;
  }
  if (flow[0] == 0) return;
  f.flow_rate = flow[0];
  f.mass_imbalance = 1 - flow[1] / flow[0];
  if (flow[1] > 0) f.pressure_drop = work[0] / flow[0] - work[1] / flow[1];
}

}  // namespace

std::optional<double> reference_speed(Simulation& simulation) {
  const std::optional<double> given = simulation.description().flow.reference.speed;
  const double speed = given ? *given : std::sqrt(2 * simulation.overview().kinetic_energy);
  return speed > 0 ? std::optional(speed) : std::nullopt;
}

std::vector<std::string> resolution_doubts(Simulation& simulation) {
  const Case& c = simulation.description();
  const Overview overview = simulation.overview();
  std::vector<std::string> warnings;
  if (const double excess = std::max(overview.mach / 0.3, std::sqrt(overview.density_change / 0.05)); excess > 1) {
    warnings.push_back(fmt::format(
        "the lattice reached Mach {:.2g} and a change in density of {:.1f}%, so compressibility spoils the figures; "
        "set step = {:.2g} in {}",
        overview.mach, 100 * overview.density_change, simulation.choices().step / (2.5 * excess), c.time.step_table));
  }
  const double length = simulation.choices().length,
               reynolds = reference_speed(simulation).value_or(0) * length / c.fluid.viscosity;
  if (const double wanted = length / (1.5 * std::sqrt(reynolds)); c.grid.cell_size > wanted) {
    warnings.push_back(fmt::format(
        "the grid is too coarse for the boundary layers at this Reynolds number, so the figures are doubtful; "
        "it needs cells of {:.2g} m or less",
        wanted));
  }
  return warnings;
}

double force_scale(const Simulation& simulation, std::optional<double> speed) {
  return 0.5 * simulation.description().fluid.density * std::pow(speed.value_or(simulation.choices().speed), 2) *
         simulation.choices().area;
}

Coefficients coefficients(const Simulation& simulation, const History& history, double scale) {
  const std::size_t body = main_body(simulation.description());
  return {history.series([&](const Sample& s) { return s.loads[body].force.x / scale; }),
          history.series([&](const Sample& s) { return s.loads[body].force.y / scale; })};
}

bool forces_settled(Simulation& simulation, const History& history) {
  return settled(simulation, average_forces(simulation, history, force_scale(simulation, reference_speed(simulation))));
}

std::optional<Averages> add_figures(Summary& summary, Simulation& simulation, const Record& record) {
  const Case& c = simulation.description();
  const History& history = record.history;
  const Sample last = simulation.sample();
  const Overview overview = simulation.overview();
  summary.reference_speed = reference_speed(simulation);
  const double scale = force_scale(simulation, summary.reference_speed);
  Summary::Figures& f = summary.figures;
  f.kinetic_energy = overview.kinetic_energy;
  f.mean_velocity = overview.mean_velocity;
  f.top_speed = overview.top_speed;
  f.steady = f.settled = record.steadiness.steady();

  const bool averaged = !f.steady && history.size() >= 4;
  std::optional<Averages> averages;
  if (!c.solids.empty()) {
    const std::size_t body = main_body(c);
    if (averaged) averages = average_forces(simulation, history, scale);
    averages ? take_averages(summary, simulation, *averages)
             : take_last(summary, last.loads[body].force / scale,
                         history.at(history.size() * 7 / 8).loads[body].force / scale);
    f.drag_force = scale * f.drag.value_or(report::Estimate{}).value;
    f.lift_force = scale * f.lift.value_or(report::Estimate{}).value;
  }
  const std::size_t first =
      averages ? averages->first_sample : first_averaged(simulation, history).value_or(history.size() / 2);
  const Sample mean = averaged ? history.mean(first, history.size()) : last;
  if (averaged) f.averaged_from = history.at(first).time;

  for (std::size_t b = 0; b < c.solids.size(); ++b) {
    const auto planar = [&](const Sample& s) { return Vec2{s.loads[b].force.x, s.loads[b].force.y} / scale; };
    Vec2 peak = planar(last);
    for (std::size_t i = first; averaged && i < history.size(); ++i) peak = upper(peak, planar(history.at(i)));
    const auto cells = static_cast<double>(simulation.domain().voxels.solid_cells(static_cast<int>(b)));
    summary.bodies.push_back(
        {c.solids[b].name, cells * std::pow(c.grid.cell_size, c.grid.dimensions), mean.loads[b], planar(mean), peak});
  }
  for (std::size_t p = 0; p < mean.ports.size(); ++p) {
    const Opening& opening = simulation.domain().openings[p];
    summary.ports.push_back({opening.name, std::string(opening.boundary.type_name()), opening.area, mean.ports[p]});
  }
  for (std::size_t p = 0; p < c.probes.size(); ++p)
    summary.probes.push_back({c.probes[p].at, last.probes[p], mean.probes[p]});
  add_balance(f, mean.ports);
  return averages;
}

}  // namespace tailrace::simulation
