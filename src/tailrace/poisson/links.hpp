// The matrix, computed where it is needed. A link between two cells has the weight
//   w = (area of their face) / (distance between their centres) × (harmonic mean of their k),
// and the equation of a free cell is Σ w (u − u_neighbour) = b. Fixed cells and ghosts count as zero there: their
// values are part of b.
#pragma once

#include <cmath>
#include <type_traits>

#include "tailrace/base/vec.hpp"
#include "tailrace/compute/arithmetic.hpp"
#include "tailrace/poisson/board.hpp"

namespace tailrace::poisson {

// A medium says what a cell stores of its k, over the largest. What it stores is negated for a fixed cell or a ghost.

/// The same k everywhere, and no fixed cells. Nothing is stored.
struct Plain {
  using Stored = float;
  static constexpr bool stores = false;
  KERNEL static Stored store(double /*k*/) { return 1; }
  KERNEL static double conductivity(Stored /*stored*/) { return 1; }
};

/// One k, or none.
struct Porous {
  using Stored = float;
  static constexpr bool stores = true;
  KERNEL static Stored store(double k) { return k > 0 ? 1 : 0; }
  KERNEL static double conductivity(Stored stored) { return std::fabs(stored); }
  /// The mean k of a link, as seen from `own`; 0 if that is not free.
  template <class T>
  KERNEL static T mean(Stored own, Stored other) {
    return (own + std::fabs(own)) * 0.5F * std::fabs(other);
  }
};

/// Any k. Stores 1/2k.
struct Graded {
  using Stored = double;
  static constexpr bool stores = true;
  KERNEL static Stored store(double k) { return k > 0 ? 0.5 / k : infinity; }
  KERNEL static double conductivity(Stored stored) { return 0.5 / std::fabs(stored); }
  template <class T>
  KERNEL static T mean(Stored own, Stored other) {
    return (own > 0 ? 1.0 : 0.0) / (std::fabs(own) + std::fabs(other));
  }
};

/// The widths and closenesses of the Axes. Along x, even places come first and odd ones start at `odd`.
template <class T>
struct Metric {
  const T *width[3], *closeness[3];
  int odd;

  [[nodiscard]] KERNEL int place(int axis, int j) const { return axis == 0 ? (j & 1) * odd + j / 2 : j; }
  [[nodiscard]] KERNEL T width_of(int axis, int j) const { return width[axis][place(axis, j)]; }
  [[nodiscard]] KERNEL T volume(Cell c) const { return width_of(0, c.x) * width_of(1, c.y) * width_of(2, c.z); }
};

/// The weights around a cell, by side.
template <class T, int D>
struct Weights {
  T of[2 * D];

  [[nodiscard]] KERNEL T sum() const {
    T total = of[0];
    UNROLLED
    for (int side = 1; side < 2 * D; ++side) total += of[side];
    return total;
  }
};

/// a / b, or 0 for a cell that has no links.
template <class T>
KERNEL T over_diagonal(T a, T b) {
  return a * reciprocal(b > 0 ? b : static_cast<T>(infinity));
}

/// The links of the cells of one colour, in D dimensions and the precision T.
template <class Medium, int D, class T>
struct Links {
  using Stored = typename Medium::Stored;

  Board board;
  int color;
  Metric<T> metric;
  const Stored *own, *other;

  struct Shared : Row {
    const T *width, *closeness[2];
    T area, across[2 * D];  ///< the factors that y and z give to the links along x, and to the others
  };

  [[nodiscard]] KERNEL Shared row(int y, int z) const {
    Shared r{board.row(color, y, z), {}, {}, {}, {}};
    r.width = metric.width[0] + metric.place(0, r.parity);
    r.area = metric.width[1][y] * metric.width[2][z];
    UNROLLED
    for (int end = 0; end < 2; ++end) {
      r.closeness[end] = metric.closeness[0] + metric.place(0, r.parity + end);
      r.across[2 + end] = metric.width[2][z] * metric.closeness[1][y + end];
      if constexpr (D == 3) r.across[4 + end] = metric.width[1][y] * metric.closeness[2][z + end];
    }
    return r;
  }

  /// What `values`, of the other colour, hold beyond a side of the row's i-th cell.
  template <class Value>
  [[nodiscard]] KERNEL Value beside(const Value* values, const Row& r, int i, int side) const {
    return (values + r.at + board.step(side, r.parity))[i];
  }

  [[nodiscard]] KERNEL Weights<T, D> weights(const Shared& r, int i) const {
    Weights<T, D> w;
    UNROLLED
    for (int side = 0; side < 2 * D; ++side) {
      w.of[side] = side < 2 ? r.area * r.closeness[side % 2][i] : r.width[i] * r.across[side];
      if constexpr (Medium::stores) w.of[side] *= Medium::template mean<T>(own[r.at + i], beside(other, r, i, side));
    }
    return w;
  }

  /// Σ w v_neighbour.
  template <class Value>
  [[nodiscard]] KERNEL T weighted_sum(const Weights<T, D>& w, const Value* values, const Row& r, int i) const {
    T sum = w.of[0] * beside(values, r, i, 0);
    UNROLLED
    for (int side = 1; side < 2 * D; ++side) sum += w.of[side] * beside(values, r, i, side);
    return sum;
  }

  /// Σ w (v − v_neighbour). Taking the differences first keeps weak links from drowning beside strong ones.
  template <class Value>
  [[nodiscard]] KERNEL T outflow(const Weights<T, D>& w, T center, const Value* values, const Row& r, int i) const {
    T sum = w.of[0] * (center - beside(values, r, i, 0));
    UNROLLED
    for (int side = 1; side < 2 * D; ++side) sum += w.of[side] * (center - beside(values, r, i, side));
    return sum;
  }

  /// About 1/k for a free cell, and finite for any other.
  [[nodiscard]] KERNEL double resistivity([[maybe_unused]] std::int64_t at) const {
    if constexpr (std::is_same_v<Medium, Graded>) return std::fabs(own[at]) < infinity ? own[at] : 1;
    return 1;
  }
};

}  // namespace tailrace::poisson
