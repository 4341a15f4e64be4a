#pragma once

#include "tailrace/flow/lattice.hpp"

namespace tailrace::flow {

/// A symmetric tensor; only a ≤ b is held.
template <class Lattice, class T>
struct Tensor {
  T upper[Lattice::dimensions][Lattice::dimensions];
  KERNEL T& operator()(int a, int b) { return a <= b ? upper[a][b] : upper[b][a]; }
};

/// The second moments Σ e_a e_b (f − w), taken apart.
template <class Lattice, class T>
struct Fluxes {
  T velocity[Lattice::dimensions];
  Tensor<Lattice, T> advection;  ///< ρ u_a u_b
  Tensor<Lattice, T> shear;      ///< the traceless part of the rest
  T trace;                       ///< of the rest

  KERNEL explicit Fluxes(const Moments<Lattice, T>& m) : trace(empty_sum<T>()) {
    constexpr int d = Lattice::dimensions;
    UNROLLED
    for (int a = 0; a < d; ++a) {
      velocity[a] = m.momentum[a] * m.inverse_density;
      UNROLLED
      for (int b = a; b < d; ++b) {
        T flux = empty_sum<T>();
        UNROLLED
        for (int p = 0; p < Lattice::q / 2; ++p) {
          flux = add_multiple(flux, Lattice::velocity(2 * p + 1, a) * Lattice::velocity(2 * p + 1, b), m.sum[p]);
        }
        advection(a, b) = (m.momentum[a] * m.momentum[b]) * m.inverse_density;
        shear(a, b) = flux - advection(a, b);
      }
      trace = trace + shear(a, a);
    }
    UNROLLED
    for (int a = 0; a < d; ++a) shear(a, a) = add_multiple(shear(a, a), -1.0 / d, trace);
  }
};

}  // namespace tailrace::flow
