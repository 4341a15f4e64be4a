#pragma once

#include "tailrace/base/vec.hpp"
#include "tailrace/flow/lattice.hpp"

namespace tailrace::flow {

/// The fluid at a point, in lattice units.
struct State {
  double excess_density = 0;  ///< ρ − 1; the pressure is a third of it
  Vec2 velocity;
};

/// f_i^eq − w_i, where f_i^eq = w_i ρ (1 + 3 e·u + 4.5 (e·u)² − 1.5 u²).
KERNEL double equilibrium(int i, const State& state) {
  const Vec2 u = state.velocity;
  const double eu = D2Q9::velocity(i, 0) * u.x + D2Q9::velocity(i, 1) * u.y;
  const double motion = 3 * eu + 4.5 * eu * eu - 1.5 * dot(u, u);
  return D2Q9::weight(i) * (state.excess_density + (1 + state.excess_density) * motion);
}

template <class T>
KERNEL State state_of(const Populations<D2Q9, T>& f) {
  const Moments m(f);
  return {m.excess_density, {m.momentum[0] * m.inverse_density, m.momentum[1] * m.inverse_density}};
}

}  // namespace tailrace::flow
