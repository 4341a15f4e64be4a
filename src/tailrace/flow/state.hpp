#pragma once

#include "tailrace/flow/lattice.hpp"
#include "tailrace/grid/grid.hpp"

namespace tailrace::flow {

/// The fluid at a point, in lattice units.
struct State {
  double excess_density = 0;  ///< ρ − 1; the pressure is a third of it
  Vec3 velocity;
};

/// One of a lattice's velocities, for code that need not be fast.
struct Direction {
  Cell step;
  double weight;

  template <class Lattice>
  KERNEL static Direction of(int i) {
    return {Lattice::step(i), Lattice::weight(i)};
  }
  [[nodiscard]] KERNEL Direction reversed() const { return {-step, weight}; }
  /// 3 w e·v: its share of a momentum.
  [[nodiscard]] KERNEL double share(Vec3 momentum) const { return 3 * weight * dot(as_vector(step), momentum); }
};

/// f^eq − w, where f^eq = w ρ (1 + 3 e·u + 4.5 (e·u)² − 1.5 u²).
KERNEL double equilibrium(Direction direction, const State& state) {
  const Vec3 u = state.velocity;
  const double eu = dot(as_vector(direction.step), u);
  const double motion = 3 * eu + 4.5 * eu * eu - 1.5 * dot(u, u);
  return direction.weight * (state.excess_density + (1 + state.excess_density) * motion);
}

/// Half of a step's `force` has yet to act on the populations.
template <class Lattice, class T>
KERNEL State state_of(const Populations<Lattice, T>& f, Vec3 force) {
  const Moments m(f);
  State state{m.excess_density, {}};
  UNROLLED
  for (int a = 0; a < Lattice::dimensions; ++a)
    state.velocity[a] = (m.momentum[a] + 0.5 * force[a]) * m.inverse_density;
  return state;
}

}  // namespace tailrace::flow
