// Flux limiters in OpenFOAM's form: a face's weight is λ·linear + (1 − λ)·upwind, with λ a rising function of r.
#pragma once

#include <string_view>

#include "tailrace/base/list.hpp"
#include "tailrace/base/portable.hpp"

namespace tailrace::species {

struct LimitedLinear {
  static constexpr std::string_view name = "limitedLinear";
  static constexpr bool has_coefficient = true;
  KERNEL static double share(double r, double slope) { return slope * r < 1 ? slope * r : 1; }
};

struct VanLeer {
  static constexpr std::string_view name = "vanLeer";
  static constexpr bool has_coefficient = false;
  KERNEL static double share(double r, double /*slope*/) { return 2 * r / (1 + r); }
};

/// Each has the `name` of OpenFOAM's scheme, and gives λ for an r above 0.
using Limiters = List<LimitedLinear, VanLeer>;

struct Limiter {
  int kind = 0;             ///< its place in Limiters
  double slope = 2;         ///< 2/k, for a coefficient k
  bool unit_range = false;  ///< upwind wherever a value that leaves [0, 1] would get worse

  KERNEL double operator()(double r) const { return r <= 0 ? 0 : share(r, Limiters{}); }

 private:
  template <class... Each>
  [[nodiscard]] KERNEL double share(double r, List<Each...> /*list*/) const {
    double result = 0;
    int place = 0;
    ((result = place++ == kind ? Each::share(r, slope) : result), ...);
    return result;
  }
};

/// r, from the change that the upwind cell's gradient predicts across a face, and the change that there is.
template <class T>
KERNEL T gradient_ratio(T predicted, T actual) {
  const T sign = if_less(predicted, T(0), T(-1), T(1)) * if_less(actual, T(0), T(-1), T(1));
  return T(2) * if_less(magnitude(predicted), T(1000) * magnitude(actual), predicted / actual, T(1000) * sign) - T(1);
}

}  // namespace tailrace::species
