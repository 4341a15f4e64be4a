#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace tailrace::report {

/// The largest of 1, 2 or 5 times a power of ten that does not exceed `value`, which is positive.
[[nodiscard]] inline double round_down(double value) {
  const double decade = std::pow(10, std::floor(std::log10(value) + 1e-9));
  for (const double leading : {5.0, 2.0}) {
    if (leading * decade <= value * (1 + 1e-9)) return leading * decade;
  }
  return decade;
}

/// Between four and ten round values from `low` to `high`.
[[nodiscard]] inline std::vector<double> ticks(double low, double high) {
  const double step = round_down((high - low) / 4), first = std::ceil(low / step - 1e-9);
  std::vector<double> values;
  for (int i = 0; i <= 10 && (first + i) * step <= high + 1e-9 * step; ++i) values.push_back((first + i) * step + 0.0);
  return values;
}

}  // namespace tailrace::report
