// Rules for the usual shapes of weights. For files under KERNELS in CMake.
#pragma once

#include <cstdlib>

#include "tailrace/compute/arithmetic.hpp"
#include "tailrace/stencil/stencil.hpp"
#include "tailrace/stencil/taps.hpp"

namespace tailrace::stencil {

/// A whole box or, if `Axial`, the cross within it. No weight is zero.
template <class T, int X, int Y, int Z, bool Axial>
struct Weighted {
  static constexpr Offset reach{X, Y, Z};
  static constexpr bool axial = Axial;
  static constexpr int cells = (2 * X + 1) * (2 * Y + 1) * (2 * Z + 1), count = Axial ? 1 + 2 * (X + Y + Z) : cells;
  T weights[count];

  KERNEL static constexpr Offset offset(int i) {
    return {i % (2 * X + 1) - X, i / (2 * X + 1) % (2 * Y + 1) - Y, i / ((2 * X + 1) * (2 * Y + 1)) - Z};
  }
  KERNEL static constexpr bool holds(Offset d) {
    return !Axial || (d.x * d.y == 0 && d.x * d.z == 0 && d.y * d.z == 0);
  }

  template <class Around>
  KERNEL T operator()(const Around& u) const {
    T sum = 0;
    int tap = 0;
    UNROLLED
    for (int i = 0; i < cells; ++i) {
      const Offset d = offset(i);
      if (!holds(d)) continue;
      sum = tap == 0 ? weights[0] * u(d.x, d.y, d.z) : mul_add(weights[tap], u(d.x, d.y, d.z), sum);
      ++tap;
    }
    return sum;
  }

  static bool run(const Device& device, const std::vector<Tap<T>>& taps, const Correlation<T>& all, T* spare) {
    if (taps.size() != count) return false;
    Weighted rule{};
    for (int i = 0, tap = 0; i < cells; ++i) {
      if (!holds(offset(i))) continue;
      if (taps[tap].offset != offset(i)) return false;
      rule.weights[tap] = taps[tap].weight;
      ++tap;
    }
    iterate(device, rule, all.domain, all.steps, all.in, all.out, spare);
    return true;
  }
};

template <class T>
bool try_each_rule(const Device& device, const std::vector<Tap<T>>& taps, const Correlation<T>& all, T* spare) {
  const auto first_of = [&](auto... rules) { return (decltype(rules)::run(device, taps, all, spare) || ...); };
  return first_of(Weighted<T, 1, 0, 0, true>{}, Weighted<T, 1, 1, 0, true>{}, Weighted<T, 1, 1, 0, false>{},
                  Weighted<T, 2, 2, 0, true>{}, Weighted<T, 1, 1, 1, true>{}, Weighted<T, 1, 1, 1, false>{});
}

}  // namespace tailrace::stencil
