#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace tailrace::test {

struct Moments {
  double count = 0, mean = 0, variance = 0;

  template <class Values>
  explicit Moments(const Values& values) : count(static_cast<double>(values.size())) {
    for (const auto value : values) mean += static_cast<double>(value) / count;
    for (const auto value : values) variance += std::pow(static_cast<double>(value) - mean, 2) / (count - 1);
  }
  [[nodiscard]] double error() const { return std::sqrt(variance / count); }
};

/// Within four standard errors, which must themselves be small enough to show an error of 5%.
inline void expect_estimate(double value, double wanted, double error) {
  EXPECT_NEAR(value, wanted, 4 * error);
  EXPECT_LT(4 * error, 0.035 * std::abs(wanted)) << "the sample is too small";
}

/// `count` of `trials` came out one way.
inline void expect_share(double count, double trials, double chance) {
  expect_estimate(count / trials, chance, std::sqrt(chance * (1 - chance) / trials));
}

/// Pearson's χ² of Poisson counts, less its mean, in its own deviations. Bins that expect under 10 are left out.
inline double misfit(const std::vector<double>& counts, const std::vector<double>& expected) {
  double sum = 0, bins = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (expected[i] >= 10) sum += std::pow(counts[i] - expected[i], 2) / expected[i], ++bins;
  }
  return (sum - bins) / std::sqrt(2 * bins);
}

}  // namespace tailrace::test
