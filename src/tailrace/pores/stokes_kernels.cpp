// The steady flow depends neither on the relaxation time nor on the cycles, so both are chosen for speed.
#include <algorithm>
#include <cmath>
#include <utility>

#include "tailrace/compute/launch.hpp"
#include "tailrace/pores/cycles.hpp"
#include "tailrace/pores/stokes.hpp"
#include "tailrace/pores/sum_over.hpp"

namespace tailrace::pores {
namespace {

struct Finish {
  LatticeView lattice;
  PoreView pores;
  int axis;
  double viscosity, level;
  float* pressure;
  PerAxis<float*> velocity;

  KERNEL void operator()(Cell c) const {
    const Moments m = lattice.moments(c.x);
    const double fall = pores.size[axis] - pores.cell(c.x)[axis] - 0.5;
    pressure[c.x] = static_cast<float>(flow::sound_speed_squared * (m.density - level) + fall);
    UNROLLED
    for (int a = 0; a < 3; ++a) velocity[a][c.x] = static_cast<float>(viscosity * m.velocity[a]);
  }
};

struct Mass {
  LatticeView lattice;
  KERNEL double operator()(Cell c) const { return lattice.moments(c.x).density; }
};

struct Pace {
  double viscosity;
  int pairs;         ///< of steps in a cycle
  double share = 1;  ///< of the pressure correction that is applied

  /// The lattice carries momentum as damped waves. This damps them critically across the widest pore, which then
  /// settles in a time that grows with its radius and not with the square of that.
  explicit Pace(const Distances& distances)
      : viscosity(0.25 * std::sqrt(distances.largest) / 3),
        pairs(static_cast<int>(10 + 3 * flow::relaxation_time(viscosity)) / 2) {}
};

/// As a share of the permeability. By reciprocity, its error is the work that the flow does against the accelerations
/// and the pressures that are still to come. A part of the change itself keeps the velocities about as good.
double error_of(const Cycles::Outcome& o, double drive, int steps) {
  const double change = std::sqrt(o.change_squares / o.squares);
  return std::sqrt(o.power / drive) + change * (0.25 + o.squares / (steps * drive));
}

/// Whether the last round of mixing has gained little on all before.
bool stalls(const std::vector<Estimate>& history) {
  constexpr auto round = std::ptrdiff_t{2} * Cycles::depth;
  if (std::ssize(history) < 2 * round || std::ssize(history) % round != 0) return false;
  const auto least = [](auto begin, auto end) {
    return std::ranges::min_element(begin, end, {}, &Estimate::error)->error;
  };
  return least(history.end() - round, history.end()) > 0.5 * least(history.begin(), history.end() - round);
}

void settle(Flow& flow, Cycles cycles, int axis, double volume, Pace pace, const Limits& limits) {
  double last_jump = 1;
  for (std::int64_t steps = 0;; cycles.mix()) {
    const auto pairs = static_cast<int>(std::min<std::int64_t>(pace.pairs, (limits.most_steps - steps + 1) / 2));
    const Cycles::Outcome outcome = cycles.run(pairs, pace.share);
    steps += std::int64_t{2} * pairs;
    // Without what only compresses the fluid, it is the work of the whole pressure, and blind to sloshing in dead ends.
    Vec3 sum = outcome.velocity;
    sum[axis] -= outcome.compression;
    const Vec3 before = std::exchange(flow.flux, pace.viscosity * sum / volume);
    // One cycle can end where it began by chance, or because it was cut short.
    const double jump = norm(flow.flux - before) / std::abs(flow.flux[axis]);
    const double error =
        std::max({error_of(outcome, std::abs(sum[axis]), 2 * pace.pairs), jump, last_jump * 0.5}) * pace.pairs / pairs;
    last_jump = jump;
    if (!flow.convergence.record({steps, flow.flux[axis], error}, limits)) return;
    // Longer cycles are nearer to plain stepping, which always converges.
    if (stalls(flow.convergence.history) && pace.pairs < 1000)
      pace.pairs += pace.pairs / 2, pace.share = std::max(0.7 * pace.share, 0.3);
  }
}

}  // namespace

Flow solve_stokes(const PoreSpace& space, int axis, bool periodic, const Limits& limits) {
  const Device& device = space.device();
  const Edges edges = edges_for(space.size(), axis, periodic);
  Distances distances = wall_distances(space, edges);
  const Pace pace(distances);
  PressureCorrection correction(space, edges, axis, std::exchange(distances, {}), pace.viscosity);
  Lattice lattice(space, edges, {pace.viscosity, as_vector(unit(axis))});
  Flow flow;
  settle(flow, {space, lattice, std::move(correction), pace.viscosity}, axis, static_cast<double>(space.size().count()),
         pace, limits);

  const Extent all{space.count()};
  flow.pressure = Buffer<float>(device, space.held());
  for (Buffer<float>& component : flow.velocity) component = Buffer<float>(device, space.held());
  const double level = periodic ? sum_over(space, Mass{lattice.view()}) / static_cast<double>(space.total()) : 0;
  for_each(device, all,
           Finish{lattice.view(),
                  space.view(),
                  axis,
                  pace.viscosity,
                  level,
                  flow.pressure.data(),
                  {flow.velocity[0].data(), flow.velocity[1].data(), flow.velocity[2].data()}});
  space.share(flow.pressure.data());
  for (Buffer<float>& component : flow.velocity) space.share(component.data());
  return flow;
}

}  // namespace tailrace::pores
