// The lattice, its populations and their moments, in lattice units: a cell, a step and the density at rest are 1.
#pragma once

#include "tailrace/base/portable.hpp"
#include "tailrace/compute/arithmetic.hpp"
#include "tailrace/compute/view.hpp"

namespace tailrace::flow {

/// Nine velocities in the plane (Qian, d'Humières & Lallemand 1992): rest, then pairs of opposites.
struct D2Q9 {
  static constexpr int dimensions = 2, q = 9;

  KERNEL static constexpr int velocity(int i, int axis) {
    constexpr int table[q][dimensions] = {{0, 0}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, -1}, {1, -1}, {-1, 1}};
    return table[i][axis];
  }

  KERNEL static constexpr double weight(int i) {
    if (i == 0) return 4.0 / 9;
    return i <= 4 ? 1.0 / 9 : 1.0 / 36;
  }

  /// The direction with its component along `axis` reversed.
  KERNEL static constexpr int mirrored(int i, int axis) {
    constexpr int table[dimensions][q] = {{0, 2, 1, 3, 4, 8, 7, 6, 5}, {0, 1, 2, 4, 3, 7, 8, 5, 6}};
    return table[axis][i];
  }

  KERNEL static constexpr Cell step(int i) { return {velocity(i, 0), velocity(i, 1)}; }
};

KERNEL constexpr int opposite(int i) { return i == 0 ? 0 : ((i - 1) ^ 1) + 1; }

inline constexpr double sound_speed_squared = 1.0 / 3;

/// The relaxation time τ that gives a kinematic viscosity.
constexpr double relaxation_time(double viscosity) { return viscosity / sound_speed_squared + 0.5; }

/// One cell's populations, each as its offset from the fluid at rest, f − w, which keeps the digits that matter.
template <class Lattice, class T>
struct Populations {
  T values[Lattice::q];
  KERNEL T& operator[](int i) { return values[i]; }
  KERNEL const T& operator[](int i) const { return values[i]; }
};

/// The conserved moments, and the sums and differences of opposite populations that they are made of.
/// Pair p is directions 2p + 1 and 2p + 2.
template <class Lattice, class T>
struct Moments {
  static constexpr int pairs = Lattice::q / 2;
  T sum[pairs], difference[pairs];
  T excess_density;  ///< ρ − 1
  T inverse_density;
  T momentum[Lattice::dimensions];

  KERNEL explicit Moments(const Populations<Lattice, T>& f) {
    UNROLLED
    for (int p = 0; p < pairs; ++p) {
      sum[p] = f[2 * p + 1] + f[2 * p + 2];
      difference[p] = f[2 * p + 1] - f[2 * p + 2];
    }
    // Two chains of additions, because everything else waits for the division.
    T halves[2] = {f[0], empty_sum<T>()};
    UNROLLED
    for (int p = 0; p < pairs; ++p) halves[p % 2] = halves[p % 2] + sum[p];
    excess_density = halves[0] + halves[1];
    inverse_density = reciprocal(T(1) + excess_density);
    UNROLLED
    for (int a = 0; a < Lattice::dimensions; ++a) {
      momentum[a] = empty_sum<T>();
      UNROLLED
      for (int p = 0; p < pairs; ++p) {
        momentum[a] = add_multiple(momentum[a], Lattice::velocity(2 * p + 1, a), difference[p]);
      }
    }
  }
};

/// e_i · vector.
template <class Lattice, class T>
KERNEL T along(int i, const T (&vector)[Lattice::dimensions]) {
  T sum = empty_sum<T>();
  UNROLLED
  for (int a = 0; a < Lattice::dimensions; ++a) sum = add_multiple(sum, Lattice::velocity(i, a), vector[a]);
  return sum;
}

}  // namespace tailrace::flow
