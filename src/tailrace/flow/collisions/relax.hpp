#pragma once

#include "tailrace/flow/lattice.hpp"

namespace tailrace::flow {

/// Relaxes the even and the odd part of each pair of populations, each at its own rate, towards
/// f^eq = w (ρ + 3 e·j + (4.5 (e·j)² − 1.5 j²) / ρ), where j is the momentum.
template <class Lattice, class T>
KERNEL void relax_pairs(Populations<Lattice, T>& f, const Moments<Lattice, T>& m, T even_rate, T odd_rate) {
  T momentum_squared = m.momentum[0] * m.momentum[0];
  UNROLLED
  for (int a = 1; a < Lattice::dimensions; ++a) {
    momentum_squared = mul_add(m.momentum[a], m.momentum[a], momentum_squared);
  }
  const T isotropic = even_rate * mul_add(T(-1.5) * momentum_squared, m.inverse_density, m.excess_density);
  const T quadratic = even_rate * m.inverse_density;
  const T keep_even = mul_add(T(-0.5), even_rate, T(0.5)), keep_odd = mul_add(T(-0.5), odd_rate, T(0.5));

  f[0] = mul_add(keep_even, f[0] + f[0], T(Lattice::weight(0)) * isotropic);
  UNROLLED
  for (int p = 0; p < Lattice::q / 2; ++p) {
    const int i = 2 * p + 1;
    const double w = Lattice::weight(i);
    const T ej = along<Lattice>(i, m.momentum);
    const T even = mul_add(ej * ej, T(4.5 * w) * quadratic, mul_add(keep_even, m.sum[p], T(w) * isotropic));
    const T odd = mul_add(T(3 * w) * odd_rate, ej, keep_odd * m.difference[p]);
    f[i] = even + odd;
    f[i + 1] = even - odd;
  }
}

}  // namespace tailrace::flow
