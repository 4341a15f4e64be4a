#pragma once

#include "tailrace/flow/lattice.hpp"

namespace tailrace::flow {

/// Relaxes the even and the odd part of each pair of populations, each with its own time, towards
/// f^eq = w (ρ + 3 e·j + (4.5 (e·j)² − 1.5 j²) / ρ), where j is the momentum.
/// Factors that depend on the times alone are bracketed, so that the compiler lifts them out of the loop over cells.
template <class Lattice, class T>
KERNEL void relax_pairs(Populations<Lattice, T>& f, const Moments<Lattice, T>& m, T even_tau, T odd_tau) {
  const T even_rate = reciprocal(even_tau), odd_rate = reciprocal(odd_tau);
  T momentum_squared = empty_sum<T>();
  UNROLLED
  for (int a = 0; a < Lattice::dimensions; ++a) momentum_squared = momentum_squared + m.momentum[a] * m.momentum[a];
  const T isotropic = mul_add(T(-1.5) * momentum_squared, m.inverse_density, m.excess_density);
  const T keep = T(1) - even_rate;

  f[0] = mul_add(keep, f[0], (T(Lattice::weight(0)) * even_rate) * isotropic);
  UNROLLED
  for (int p = 0; p < Lattice::q / 2; ++p) {
    const int i = 2 * p + 1;
    const double w = Lattice::weight(i);
    const T ej = along<Lattice>(i, m.momentum);
    const T linear = mul_add(T(0.5) * keep, m.sum[p], (T(w) * even_rate) * isotropic);
    const T even = mul_add(ej * ej, (T(4.5 * w) * even_rate) * m.inverse_density, linear);
    // The odd part, 3 w e·j / τ + ½ (1 − 1/τ) difference, is scale × odd.
    const T scale = T(3 * w) * odd_rate, odd = mul_add((odd_tau - T(1)) * T(1 / (6 * w)), m.difference[p], ej);
    f[i] = mul_add(scale, odd, even);
    f[i + 1] = mul_add(-scale, odd, even);
  }
}

}  // namespace tailrace::flow
