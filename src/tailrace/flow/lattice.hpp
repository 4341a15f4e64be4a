// The lattices, their populations and their moments, in lattice units: a cell, a step and the density at rest are 1.
#pragma once

#include <string_view>

#include "tailrace/base/list.hpp"
#include "tailrace/base/portable.hpp"
#include "tailrace/compute/arithmetic.hpp"
#include "tailrace/compute/half.hpp"
#include "tailrace/compute/view.hpp"

namespace tailrace::flow {

/// The velocities of Qian, d'Humières & Lallemand (1992): rest, then pairs of opposites, the slower ones first.
template <int Dimensions, int Q>
struct Velocities {
  static constexpr int dimensions = Dimensions, q = Q;
  static constexpr std::string_view name = q == 9 ? "D2Q9" : q == 19 ? "D3Q19" : "D3Q27";
  /// Whether it has every combination of −1, 0 and 1.
  static constexpr bool complete = q != 19;

  KERNEL static constexpr int velocity(int i, int axis) {
    const char* signs = nullptr;
    if (axis == 0) signs = q == 9 ? ".+-..+-+-" : ".+-....+-+-+-+-....+-+-+-+-";
    if (axis == 1) signs = q == 9 ? "...+-+--+" : "...+-..+--+....+-+-+-+--+-+";
    if (axis == 2) signs = q == 9 ? "........." : ".....+-....+--++--++--++--+";
    return signs[i] == '.' ? 0 : signs[i] == '+' ? 1 : -1;
  }

  KERNEL static constexpr Cell step(int i) { return {velocity(i, 0), velocity(i, 1), velocity(i, 2)}; }

  KERNEL static constexpr double weight(int i) {
    const Cell e = step(i);
    const int moving = e.x * e.x + e.y * e.y + e.z * e.z;
    if (!complete) return moving == 0 ? 1.0 / 3 : 1.0 / (18 * moving);
    return (q == 9 ? 4.0 / 9 : 8.0 / 27) / (1 << 2 * moving);
  }

  /// The inverse of `step`.
  KERNEL static constexpr int direction(Cell e) {
    constexpr Inverse inverse = invert();
    return inverse.directions[e.z + 1][e.y + 1][e.x + 1];
  }

  /// The direction with its components reversed along each axis a for which bit a of `axes` is set.
  KERNEL static constexpr int mirrored(int i, int axes) {
    const Cell e = step(i);
    return direction({(axes & 1) != 0 ? -e.x : e.x, (axes & 2) != 0 ? -e.y : e.y, (axes & 4) != 0 ? -e.z : e.z});
  }

 private:
  struct Inverse {
    int directions[3][3][3];
  };
  KERNEL static constexpr Inverse invert() {
    Inverse inverse{};
    for (int i = 0; i < q; ++i) inverse.directions[step(i).z + 1][step(i).y + 1][step(i).x + 1] = i;
    return inverse;
  }
};

using D2Q9 = Velocities<2, 9>;
using D3Q19 = Velocities<3, 19>;
using D3Q27 = Velocities<3, 27>;
using Lattices = List<D2Q9, D3Q19, D3Q27>;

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

template <class To, class Lattice, class From>
KERNEL Populations<Lattice, To> converted(const Populations<Lattice, From>& f) {
  Populations<Lattice, To> result;
  UNROLLED
  for (int i = 0; i < Lattice::q; ++i) result[i] = To(f[i]);
  return result;
}

/// What is left of `f` once it has been stored as `T`.
template <class T, class Lattice>
KERNEL Populations<Lattice, Real<T>> as_stored(const Populations<Lattice, Real<T>>& f) {
  return converted<Real<T>>(converted<T>(f));
}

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
