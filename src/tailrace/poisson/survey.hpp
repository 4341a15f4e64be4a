#pragma once

#include <cstdint>

#include "tailrace/compute/device.hpp"
#include "tailrace/poisson/problem.hpp"

namespace tailrace::poisson {

/// What a problem's arrays hold.
struct Survey {
  static constexpr std::int64_t nowhere = std::numeric_limits<std::int64_t>::max();

  double least_conductivity = infinity, most_conductivity = 0;  ///< outside the mask
  double least_fixed = infinity, most_fixed = -infinity;        ///< likewise
  std::int64_t masked = 0, fixed = 0, masked_and_fixed = 0;
  /// The first cell where each array holds what it may not.
  std::int64_t bad_source = nowhere, bad_conductivity = nowhere, bad_fixed = nowhere;

  KERNEL friend Survey operator+(const Survey& a, const Survey& b) {
    const auto least = [](auto p, auto q) { return p < q ? p : q; };
    return {least(a.least_conductivity, b.least_conductivity),
            -least(-a.most_conductivity, -b.most_conductivity),
            least(a.least_fixed, b.least_fixed),
            -least(-a.most_fixed, -b.most_fixed),
            a.masked + b.masked,
            a.fixed + b.fixed,
            a.masked_and_fixed + b.masked_and_fixed,
            least(a.bad_source, b.bad_source),
            least(a.bad_conductivity, b.bad_conductivity),
            least(a.bad_fixed, b.bad_fixed)};
  }
};

[[nodiscard]] Survey survey_arrays(const Device& device, const Problem& problem);

/// The same, but throws InputError for a problem that cannot be solved.
[[nodiscard]] Survey check(const Device& device, const Problem& problem);

/// Of the span of the values that the problem ties u to, the point nearest to 0. The solver works with u less this, or
/// an offset such as 300 K would swamp the residual and the inflows.
[[nodiscard]] double reference_level(const Problem& problem, const Survey& survey);

/// "[2, 0, 5]": a cell as NumPy would index it.
[[nodiscard]] std::string format_index(Cell cell, int dimensions);

}  // namespace tailrace::poisson
