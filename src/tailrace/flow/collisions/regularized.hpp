#pragma once

#include <numbers>
#include <string_view>

#include "tailrace/flow/collisions/fluxes.hpp"

namespace tailrace::flow {

/// Rebuilds the populations from density, momentum and shear stress alone, as a Hermite series to third order
/// (recursive regularisation: Malaspinas 2015), with Smagorinsky's eddy viscosity (C Δ)² |S|.
/// The stress's trace is dropped. That is a bulk viscosity, which damps sound and leaves incompressible flow alone.
struct Regularized {
  static constexpr std::string_view name = "regularized";
  static constexpr double smagorinsky = 0.1;
  template <class Lattice>
  static constexpr bool works_on = true;

  /// τ + 3 (C Δ)² |S|. The strain rate |S| = 3 √2 |Π| / (2 ρ τ) takes the molecular τ, which saves a square root
  /// and overstates the eddy viscosity by the small share that it adds to τ.
  template <class Lattice, class T>
  KERNEL static T with_eddy_viscosity(T tau, Tensor<Lattice, T>& stress, T inverse_density) {
    T norm_squared = stress(0, 0) * stress(0, 0);
    UNROLLED
    for (int a = 1; a < Lattice::dimensions; ++a) {
      norm_squared = mul_add(stress(a, a), stress(a, a), norm_squared);
      UNROLLED
      for (int b = 0; b < a; ++b) norm_squared = mul_add(stress(a, b) + stress(a, b), stress(a, b), norm_squared);
    }
    const T factor = T(4.5 * std::numbers::sqrt2 * smagorinsky * smagorinsky) * reciprocal(tau);
    return mul_add(factor * inverse_density, square_root(norm_squared), tau);
  }

  /// What the moment aab adds to direction i. D3Q19 lacks the corners that keep aab and ccb apart, so there each has
  /// a share of the other's polynomial (Jacob, Malaspinas & Sagaut 2018).
  template <class Lattice>
  KERNEL static constexpr double third_order(int i, int a, int b) {
    const Cell e = Lattice::step(i);
    const double own = (e[a] * e[a] - sound_speed_squared) * e[b];
    return Lattice::complete ? 13.5 * own : 18 * own + 9 * (e[3 - a - b] * e[3 - a - b] - sound_speed_squared) * e[b];
  }

  template <class Lattice, class T>
  KERNEL static void collide(Populations<Lattice, T>& f, T tau) {
    constexpr int d = Lattice::dimensions;
    const Moments m(f);
    auto [u, second, stress, trace] = Fluxes(m);  // `second` gets the relaxed stress on top
    const T keep = T(1) - reciprocal(with_eddy_viscosity(tau, stress, m.inverse_density));
    UNROLLED
    for (int a = 0; a < d; ++a) {
      UNROLLED
      for (int b = a; b < d; ++b) second(a, b) = mul_add(keep, stress(a, b), second(a, b));
    }

    UNROLLED
    for (int pair = -1; pair < Lattice::q / 2; ++pair) {  // the rest population is pair −1
      const int i = pair < 0 ? 0 : 2 * pair + 1;
      const double w = Lattice::weight(i);
      T even = T(w) * m.excess_density, odd = T(3 * w) * along<Lattice>(i, m.momentum);
      UNROLLED
      for (int a = 0; a < d; ++a) {
        const int ea = Lattice::velocity(i, a);
        const double hermite = ea * ea - sound_speed_squared;
        even = add_multiple(even, 4.5 * w * hermite, second(a, a));
        UNROLLED
        for (int b = 0; b < d; ++b) {
          if (b == a) continue;
          const int eb = Lattice::velocity(i, b);
          if (b > a) even = add_multiple(even, 9 * w * ea * eb, second(a, b));
          const T third = mul_add(u[a], (keep + keep) * stress(a, b), u[b] * second(a, a));
          odd = add_multiple(odd, w * third_order<Lattice>(i, a, b), third);
        }
      }
      f[i] = i == 0 ? even : even + odd;
      if (i > 0) f[i + 1] = even - odd;
    }
  }
};

}  // namespace tailrace::flow
