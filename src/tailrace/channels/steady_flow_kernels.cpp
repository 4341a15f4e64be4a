// Plain steps would need about ten for each cell of a channel's length, to spread the pressure along it. So after every
// few, a Hele-Shaw solve finds the pressure and the flow that stop mass from gathering anywhere.
#include <cmath>

#include "tailrace/channels/port_links.hpp"
#include "tailrace/channels/steady_flow.hpp"
#include "tailrace/compute/launch.hpp"
#include "tailrace/linalg/accelerator.hpp"

namespace tailrace::channels {
namespace {

using pores::LatticeView;
using pores::Moments;

/// The steady flow all but ignores these, so they are chosen for speed.
struct Pace {
  pores::Lattice::Physics physics;
  double time_step, viscosity;
  double radius;    ///< half the gap of a slit that is as permeable as the widest channel
  double memory;    ///< the steps in which that channel forgets a disturbance
  int steps;        ///< in a cycle
  bool may_wander;  ///< Anderson's method would also find a steady flow that is unstable

  Pace(const Momentum& m, const HeleShaw& start) : radius(std::sqrt(2 * start.top_permeability)) {
    constexpr double top_speed = 0.12;
    const double brinkman = m.drag / m.shear, cell_reynolds = m.inertia * start.top_speed / m.viscosity;
    viscosity = std::min(radius / 12, top_speed / cell_reynolds);
    if (m.drag > 0) viscosity = std::min(viscosity, 1 / m.drag);
    time_step = viscosity / m.viscosity, memory = start.top_permeability / viscosity;
    // At 1/8 the cells of a slit add up to its exact flow. At 3/8 a drag adds no false viscosity (Ginzburg 2008).
    // A fast flow is stable only if the odd moments relax at once, which adds up to 1/n² to the drag of n cells across.
    const double longest_odd_time = 0.2 + 60 / (cell_reynolds * cell_reynolds);
    physics = {
        .viscosity = m.shear * viscosity,
        .drag = m.drag * viscosity,
        .inertia = m.inertia,
        .magic_product = std::min((1 + 3 * brinkman) / (8 + 8 * brinkman), 3 * m.shear * viscosity * longest_odd_time),
        .squeezes = false};
    steps = 2 * static_cast<int>(std::clamp(memory / 8, 6 + 4.5 * viscosity, 100.0));
    may_wander = start.top_speed * radius / m.viscosity > 40;
  }
};

/// Density and momentum, part after part, with the density scaled to count as much as the flow that it would drive.
struct State {
  LatticeView lattice;
  std::ptrdiff_t cells;
  double weight;
  double* x;
  float* change;

  [[nodiscard]] KERNEL Moments moments(int cell) const {
    return {x[cell] / weight, {x[cells + cell], x[2 * cells + cell], x[3 * cells + cell]}};
  }
  KERNEL void store(int cell, const Moments& m) const {
    x[cell] = weight * m.density;
    UNROLLED
    for (int a = 0; a < 3; ++a) x[(a + 1) * cells + cell] = m.velocity[a];
  }
};

/// With a `ripple`, it breaks any symmetry that could hold up an unstable flow.
struct Start : State {
  Voxels faces;
  pores::PoreView pores;
  const double* potential;
  double to_density, to_momentum, ripple, radius;

  KERNEL void operator()(Cell c) const {
    const double wave = ripple * ::sin(dot(as_vector(pores.cell(c.x)), {0.31, 0.47, 0.59}) / radius);
    store(c.x, {to_density * potential[c.x], (1 + wave) * to_momentum * mean_velocity(faces, c.x)});
  }
};

struct Impose : State {
  KERNEL void operator()(Cell c) const {
    const Moments wanted = moments(c.x), now = lattice.moments(c.x);
    lattice.add(c.x, {wanted.density - now.density, wanted.velocity - now.velocity});
  }
};

/// Before the last step. The mean velocity of two steps is free of the lattice's staggered mode.
struct Note : State {
  double* gathered;

  KERNEL void operator()(Cell c) const {
    const Moments before = moments(c.x), now = lattice.moments(c.x);
    gathered[c.x] = now.density;
    UNROLLED
    for (int a = 0; a < 3; ++a)
      change[(a + 1) * cells + c.x] = static_cast<float>(now.velocity[a] - before.velocity[a]);
  }
};

struct NoteLast : State {
  double* gathered;

  KERNEL void operator()(Cell c) const {
    const Moments before = moments(c.x), now = lattice.moments(c.x);
    gathered[c.x] = now.density - gathered[c.x];
    change[c.x] = static_cast<float>(weight * (now.density - before.density));
    UNROLLED
    for (int a = 0; a < 3; ++a) {
      float& own = change[(a + 1) * cells + c.x];
      own = static_cast<float>((own + now.velocity[a] - before.velocity[a]) / 2);
    }
  }
};

struct Tally {
  double density = 0, densities = 0, velocities = 0, density_changes = 0, velocity_changes = 0;  ///< squares, but one

  KERNEL friend Tally operator+(Tally a, const Tally& b) {
    return {a.density + b.density, a.densities + b.densities, a.velocities + b.velocities,
            a.density_changes + b.density_changes, a.velocity_changes + b.velocity_changes};
  }
};

struct Correct : State {
  Conduction conduction;
  const double* pressure;
  double to_momentum;

  KERNEL Tally operator()(Cell c) const {
    const Moments m = moments(c.x);
    const double rise = change[c.x] / weight + pressure[c.x] / flow::sound_speed_squared;
    change[c.x] = static_cast<float>(weight * rise);
    Tally tally{m.density, m.density * m.density, dot(m.velocity, m.velocity), rise * rise};
    for (int side = 0; side < conduction.faces.sides; side += 2) {
      const double u = (conduction.outflow(pressure, c.x, side + 1) - conduction.outflow(pressure, c.x, side)) / 2;
      const double total = change[(side / 2 + 1) * cells + c.x] += static_cast<float>(to_momentum * u);
      tally.velocity_changes += total * total;
    }
    return tally;
  }
};

/// How far a cell's speed follows a gradient of pressure within a cycle.
struct SetMobility {
  const float* permeability;
  double viscosity, steps;
  float* mobilities;

  KERNEL void operator()(Cell c) const {
    const double steady = permeability[c.x] / viscosity;
    mobilities[c.x] = static_cast<float>(-steady * ::expm1(-steps / steady));
  }
};

struct Finish : State {
  double to_pressure, to_velocity;
  float *pressure, *velocity;

  KERNEL void operator()(Cell c) const {
    const Moments m = moments(c.x);
    pressure[c.x] = static_cast<float>(to_pressure * m.density);
    UNROLLED
    for (int a = 0; a < 3; ++a) velocity[a * cells + c.x] = static_cast<float>(to_velocity * m.velocity[a]);
  }
};

class Solver {
 public:
  Solver(const Circuit& circuit, const HeleShaw& start)
      : passages_(circuit.passages),
        device_(passages_.device()),
        cells_{passages_.cells()},
        pace_(circuit.momentum, start),
        to_momentum_(1 + pace_.physics.drag / 2),
        to_pressure_(flow::sound_speed_squared / (pace_.time_step * pace_.time_step)),
        mobilities_(mobilities_of(start)),
        correction_(passages_, {mobilities_.data(), circuit.has_pressure()}),
        lattice_(passages_.space(), pores::all_edges(passages_.grid().cells, pores::Edge::solid), pace_.physics),
        ports_(circuit, passages_.rim_outflows(start.fluxes.data()), pace_.time_step),
        accelerator_(device_, cells_.x, 4),
        x_(device_, std::size_t{4} * cells_.x) {
    for_each(device_, cells_,
             Start{state(), passages_.faces(start.fluxes.data()), passages_.space().view(), start.potential.data(),
                   circuit.momentum.viscosity / to_pressure_, to_momentum_ * pace_.time_step,
                   pace_.may_wander ? 0.05 : 0, pace_.radius});
  }

  SteadyFlow::End settle(pores::Convergence& convergence, const pores::Limits& limits) {
    // A flow on its way to rest halves its error in less than the widest channel's memory.
    const double patience = std::max(3 * pace_.memory, 60.0 * pace_.steps);
    double best = infinity, best_at = 0;
    for (std::int64_t steps = pace_.steps;; steps += pace_.steps) {
      const Tally t = passages_.ranks().total(cycle());
      const double error = std::sqrt(t.velocity_changes / t.velocities + t.density_changes / t.densities) /
                           -std::expm1(-pace_.steps / pace_.memory);
      if (!(error < 1e6)) return SteadyFlow::End::diverged;
      const double pressure = to_pressure_ * t.density / static_cast<double>(passages_.total());
      const bool goes_on = convergence.record({steps, pressure, error}, limits);
      goes_on && !pace_.may_wander ? accelerator_.mix(x_.data()) : accelerator_.follow(x_.data());
      if (!goes_on) return convergence.converged ? SteadyFlow::End::steady : SteadyFlow::End::stopped;
      if (error < best / 2) best = error, best_at = static_cast<double>(steps);
      if (static_cast<double>(steps) > best_at + patience) return SteadyFlow::End::restless;
    }
  }

  void finish(SteadyFlow& flow, const HeleShaw& start) {
    const std::size_t count = cells_.x;
    flow.pressure = {device_, count}, flow.velocity = {device_, 3 * count};
    for_each(device_, cells_,
             Finish{state(), to_pressure_, 1 / (to_momentum_ * pace_.time_step), flow.pressure.data(),
                    flow.velocity.data()});
    flow.fluxes = {device_, start.fluxes.size()};
    copy(device_, flow.fluxes.data(), start.fluxes.data(), start.fluxes.size());
    correction_.average_onto_faces(flow.velocity.data(), correction_.conduction().held, flow.fluxes.data());
    correction_.project_fully(flow.fluxes.data());
  }

 private:
  [[nodiscard]] Buffer<float> mobilities_of(const HeleShaw& start) const {
    Buffer<float> mobilities(device_, passages_.held());
    for_each(device_, {passages_.held()},
             SetMobility{start.permeability.data(), pace_.viscosity, 1.0 * pace_.steps, mobilities.data()});
    return mobilities;
  }

  [[nodiscard]] State state() {
    return {lattice_.view(), cells_.x, 1e-4 / pace_.viscosity, x_.data(), accelerator_.change()};
  }

  Tally cycle() {
    for_each(device_, cells_, Impose{state()});
    for (int i = 1; i < pace_.steps; ++i) ports_.step(lattice_);
    for_each(device_, cells_, Note{state(), correction_.values()});
    ports_.step(lattice_);
    for_each(device_, cells_, NoteLast{state(), correction_.values()});
    correction_.solve(1e-3);
    return reduce(device_, cells_, Correct{state(), correction_.conduction(), correction_.values(), to_momentum_});
  }

  const Passages& passages_;
  Device device_;
  Extent cells_;
  Pace pace_;
  double to_momentum_;  ///< the drag acts within a step, so the velocity is that half-way through it
  double to_pressure_;
  Buffer<float> mobilities_;
  Potential correction_;
  pores::Lattice lattice_;
  PortLinks ports_;
  linalg::Accelerator accelerator_;
  Buffer<double> x_;
};

}  // namespace

SteadyFlow solve_flow(const Circuit& circuit, const HeleShaw& start, const pores::Limits& limits) {
  SteadyFlow flow;
  Solver solver(circuit, start);
  flow.end = solver.settle(flow.convergence, limits);
  if (flow.end != SteadyFlow::End::diverged) solver.finish(flow, start);
  return flow;
}

}  // namespace tailrace::channels
