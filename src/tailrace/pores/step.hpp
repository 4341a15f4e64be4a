// One step of the lattice, for any device.
#pragma once

#include "tailrace/pores/lattice.hpp"

namespace tailrace::pores {

/// The part of an equilibrium that is quadratic in the velocity. It matches the fourth moments too, or ducts would get
/// false secondary currents (Bauer, Silva & Rüde 2020).
template <class T>
KERNEL T momentum_flux(int i, const T (&u)[3]) {
  using Velocities = LatticeView::Velocities;
  T along = empty_sum<T>(), own = empty_sum<T>(), others = empty_sum<T>();
  UNROLLED
  for (int a = 0; a < 3; ++a) {
    along = add_signed(along, Velocities::velocity(i, a), u[a]);
    (Velocities::velocity(i, a) != 0 ? own : others) += u[a] * u[a];
  }
  return Velocities::weight(i) * (i == 0   ? -1.0 * others
                                  : i <= 6 ? 3.0 * (own - others)
                                           : 4.5 * along * along - 1.5 * own);
}

/// Two relaxation times (Ginzburg 2005). Without `Inertia` the equilibrium is linear in the velocity.
struct Collision {
  using Velocities = LatticeView::Velocities;
  double even_rate, odd_rate;
  double momentum_rate;  ///< the odd rate, less what the drag takes
  double flux_factor;
  Vec3 force;

  template <bool Inertia, class T>
  KERNEL void relax(T (&f)[Velocities::q]) const {
    T density = f[0];
    UNROLLED
    for (int i = 1; i < Velocities::q; i += 2) density += f[i] + f[i + 1];
    const T pull = even_rate * density;
    T push[3], momentum[3];
    UNROLLED
    for (int a = 0; a < 3; ++a) {
      momentum[a] = empty_sum<T>();
      UNROLLED
      for (int i = 1; i < Velocities::q; i += 2)
        momentum[a] = add_signed(momentum[a], Velocities::velocity(i, a), f[i] - f[i + 1]);
      push[a] = momentum_rate * momentum[a] + force[a];
    }
    f[0] += Velocities::weight(0) * pull - even_rate * f[0];
    if constexpr (Inertia) f[0] += even_rate * flux_factor * momentum_flux(0, momentum);
    UNROLLED
    for (int i = 1; i < Velocities::q; i += 2) {
      T along = empty_sum<T>();
      UNROLLED
      for (int a = 0; a < 3; ++a) along = add_signed(along, Velocities::velocity(i, a), push[a]);
      T even = Velocities::weight(i) * pull - 0.5 * even_rate * (f[i] + f[i + 1]);
      if constexpr (Inertia) even += even_rate * flux_factor * momentum_flux(i, momentum);
      const T odd = 3 * Velocities::weight(i) * along - 0.5 * odd_rate * (f[i] - f[i + 1]);
      f[i] += even + odd, f[i + 1] += even - odd;
    }
  }
};

/// Moves 304 bytes a pore, and 72 more if it goes through the links.
struct Step {
  Collision collision;
  LatticeView lattice;
  int pores;      ///< in whole groups
  int first = 0;  ///< those before it are left out
};

template <InstructionSet Set>
void step_on_cpu(const Device& device, const Step& step);

}  // namespace tailrace::pores
