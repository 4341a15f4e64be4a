// Flux limiters in OpenFOAM's form: a face's weight is λ·linear + (1 − λ)·upwind, with λ a rising function of r.
#pragma once

#include <cstdint>

#include "tailrace/base/portable.hpp"

namespace tailrace::species {

struct Limiter {
  enum class Kind : std::uint8_t { limited_linear, van_leer };

  Kind kind = Kind::limited_linear;
  double slope = 2;         ///< 2/k, of limitedLinear k
  bool unit_range = false;  ///< upwind wherever a value that leaves [0, 1] would get worse

  KERNEL double operator()(double r) const {
    if (r <= 0) return 0;
    if (kind == Kind::van_leer) return 2 * r / (1 + r);
    return slope * r < 1 ? slope * r : 1;
  }
};

/// r, from the change that the upwind cell's gradient predicts across a face, and the change that there is.
template <class T>
KERNEL T gradient_ratio(T predicted, T actual) {
  const T sign = if_less(predicted, T(0), T(-1), T(1)) * if_less(actual, T(0), T(-1), T(1));
  return T(2) * if_less(magnitude(predicted), T(1000) * magnitude(actual), predicted / actual, T(1000) * sign) - T(1);
}

}  // namespace tailrace::species
