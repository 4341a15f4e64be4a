// Sums that do not depend on the order of their terms, and so not on how a grid is divided among ranks.
#pragma once

#include <cmath>
#include <cstdint>

#include "tailrace/base/portable.hpp"

namespace tailrace::flow {

/// `N` sums in fixed point. A term counts in whole units of 2⁻⁸⁸, and a sum must end below 2³⁹. A term that is not
/// finite, or is beyond 2³⁰, makes all of them NaN; in lattice units only a flow that has diverged has such terms.
template <int N>
class ExactSums {
  __extension__ using Signed = __int128;
  __extension__ using Bits = unsigned __int128;

 public:
  ExactSums() = default;
  KERNEL explicit ExactSums(const double (&terms)[N]) {
    UNROLLED
    for (int k = 0; k < N; ++k) {
      const bool fits = terms[k] > -0x1p30 && terms[k] < 0x1p30;
      const double scaled = fits ? 0x1p32 * terms[k] : 0;
      const auto high = static_cast<std::int64_t>(scaled);
      const auto low = static_cast<std::int64_t>(0x1p56 * (scaled - static_cast<double>(high)));
      units_[k] = (static_cast<Bits>(static_cast<Signed>(high)) << 56) + static_cast<Bits>(static_cast<Signed>(low));
      spoilt_ |= fits ? 0 : 1;
    }
  }

  KERNEL friend ExactSums operator+(const ExactSums& a, const ExactSums& b) {
    ExactSums sums;
    UNROLLED
    for (int k = 0; k < N; ++k) sums.units_[k] = a.units_[k] + b.units_[k];
    sums.spoilt_ = a.spoilt_ | b.spoilt_;
    return sums;
  }

  [[nodiscard]] double operator[](int k) const {
    return spoilt_ != 0 ? NAN : 0x1p-88 * static_cast<double>(static_cast<Signed>(units_[k]));
  }

 private:
  Bits units_[N] = {};
  int spoilt_ = 0;
};

}  // namespace tailrace::flow
