// The kernels on either side of the linear solve: its first guess, and what follows from its result.
#pragma once

#include "tailrace/compute/sweep.hpp"
#include "tailrace/species/operators.hpp"

namespace tailrace::species {

/// Continues the last few steps by Newton's backward differences, and adds up the size of each.
struct Extrapolate {
  static constexpr int depth = 4;
  static constexpr Order order = Order::any;
  static constexpr int sums = depth - 1;
  using Sum = double;
  int stride;
  int known;                    ///< how many of the levels hold a step
  const double* levels[depth];  ///< the latest first
  const double* orders;         ///< for each species, how many differences are used
  double* guess;                ///< may be any of the levels

  template <int N>
  KERNEL void run(int cell, int first, Values<N>* sum) const {
    const Slice<N> at{stride, first};
    Values<N> table[depth];
    UNROLLED
    for (int i = 0; i < depth; ++i) table[i] = i < known ? at(levels[i], cell) : 0;
    Values<N> value = table[0];
    UNROLLED
    for (int k = 1; k < depth; ++k) {
      UNROLLED
      for (int i = 0; i + k < depth; ++i) table[i] -= table[i + 1];
      value += if_less(at(orders, 0), k, 0, table[0]);
      sum[k - 1] += magnitude(table[0]);
    }
    at.put(guess, cell, value);
  }
};

/// Evaluates the sides. In a mixture it then clips all values at 0, and the inert species takes what is left.
template <class Faces>
struct Close {
  Faces faces;
  Group solved, inert;

  template <int N>
  [[nodiscard]] KERNEL Share<1> part(int cell, int first) const {
    const Slice<N> at{solved.stride, first};
    const Values<N> y = at(solved.values.cells, cell), floor = inert.stride > 0 ? 0 : -infinity;
    at.put(solved.values.cells, cell, larger(y, floor));
    for (auto [side, end] = faces.sides(cell); side < end; ++side) {
      const SideRule<N> rule(solved, at, side, faces.side(side).closeness);
      at.put(solved.values.sides, side, larger(rule.a * y + rule.b, floor));
    }
    return {{sum_of(larger(y, floor))}};
  }

  template <int N>
  KERNEL void finish(int cell, Share<1> others) const {
    if (inert.stride > 0) inert.values.cells[cell] = others.values[0] < 1 ? 1 - others.values[0] : 0;
  }
};

}  // namespace tailrace::species
