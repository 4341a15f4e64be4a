#include <gmock/gmock.h>

#include <cmath>

#include "stencil/plain_stencil.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"
#include "tailrace/compute/buffer.hpp"
#include "tailrace/io/npy.hpp"

namespace tailrace::test {
namespace {

using namespace stencil;
using testing::HasSubstr;

template <class T>
std::vector<T> correlated(const Device& device, const Weights& weights, const Domain& domain,
                          const std::vector<T>& values, int steps = 1) {
  const Buffer<T> in(device, values);
  Buffer<T> out(device, std::vector<T>(values.size(), NAN));
  correlate(device, weights, domain, in.data(), out.data(), steps);
  EXPECT_TRUE(in.download() == values);
  return out.download();
}

/// One of the shapes that have a rule of their own, or any other. Their sizes add up to 1.
Weights pick_weights(int dimensions) {
  const int kind = pick(0, 3);
  Weights weights;
  for (int a = 0; a < dimensions; ++a)
    weights.shape[a] = kind == 3 ? pick(1, dimensions > 2 ? 3 : 6) : kind == 2 && dimensions < 3 ? 5 : 3;
  weights.values = pattern<double>(weights.shape, 59);
  double size = 0;
  for (std::int64_t i = 0; i < weights.shape.count(); ++i) {
    int off_center = 0;
    for (int a = 0; a < axes; ++a) off_center += weights.shape.cell(i)[a] != weights.shape[a] / 2 ? 1 : 0;
    if (kind % 2 == 0 && off_center > 1) weights.values[i] = 0;
    size += std::abs(weights.values[i]);
  }
  for (double& value : weights.values) value /= size;
  return weights;
}

template <class T>
void check_against_plain_sums(const Device& device, double tolerance) {
  check_property(60, [&] {
    const int dimensions = pick(1, 4);
    const Domain domain = pick_domain(dimensions);
    const Weights weights = pick_weights(dimensions);
    const std::vector<T> values = pattern<T>(domain.shape, 37), found = correlated(device, weights, domain, values);
    std::vector<Offset> offsets;
    for (std::int64_t k = 0; k < weights.shape.count(); ++k) {
      offsets.push_back(weights.shape.cell(k));
      for (int a = 0; a < axes; ++a) offsets.back()[a] -= weights.shape[a] / 2;
    }
    int wrong = 0;
    for (std::int64_t i = 0; i < domain.shape.count(); ++i) {
      const PlainNeighborhood<T> u{values, domain, domain.shape.cell(i)};
      double sum = 0;
      for (std::size_t k = 0; const Offset d : offsets) sum += weights.values[k++] * u(d.x, d.y, d.z, d.w);
      wrong += std::abs(found[i] - sum) <= tolerance ? 0 : 1;
    }
    RC_ASSERT(wrong == 0);
  });
}

template <class T>
void check_iterating(const Device& device) {
  check_property(device.is_gpu() ? 400 : 50, [&] {
    const int dimensions = pick(1, 4), steps = pick(0, dimensions < 3 ? 19 : 7);
    const Domain domain = pick_domain(dimensions);
    const Weights weights = pick_weights(dimensions);
    std::vector<T> values = pattern<T>(domain.shape, 37);
    const std::vector<T> found = correlated(device, weights, domain, values, steps);
    for (int step = 0; step < steps; ++step) values = correlated(device, weights, domain, values);
    const bool same = found == values;
    RC_ASSERT(same);
  });
}

using Correlate = OnBackend;

TEST_P(Correlate, EqualsSciPyInEveryMode) {
  const std::vector<double> expected = io::read_npy(source_path("tests/stencil/scipy_results.npy")).values;
  const std::vector<std::pair<Shape, Shape>> cases{{{7}, {3}},
                                                   {{1}, {5}},
                                                   {{3}, {8}},
                                                   {{8, 5}, {3, 3}},
                                                   {{3, 2}, {7, 5}},
                                                   {{6, 1}, {2, 4}},
                                                   {{8, 4, 3}, {3, 3, 3}},
                                                   {{3, 1, 2}, {4, 3, 5}},
                                                   {{4, 3, 2, 3}, {5, 1, 3, 3}}};
  std::vector<double> found;
  for (const auto& [shape, kernel] : cases) {
    for (const Edge edge : {Edge::clamp, Edge::mirror, Edge::reflect, Edge::wrap, Edge::constant}) {
      std::ranges::copy(correlated(device, {kernel, pattern<double>(kernel, 59)}, {shape, Edges::all(edge, 0.75)},
                                   pattern<double>(shape, 37)),
                        std::back_inserter(found));
    }
  }
  Buffer<double> blurred(device, pattern<double>({9, 5, 4}, 37));
  smooth(device, 1.3, {{9, 5, 4}, Edges::all(Edge::reflect)}, blurred.data());
  std::ranges::copy(blurred.download(), std::back_inserter(found));
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) ASSERT_NEAR(found[i], expected[i], 1e-14) << i;
}

TEST_P(Correlate, EqualsPlainSumsWithAModeForEachAxis) {
  check_against_plain_sums<float>(device, 1e-6);
  check_against_plain_sums<double>(device, 1e-14);
}

TEST_P(Correlate, IteratingEqualsRepeatingBitForBit) {
  check_iterating<float>(device);
  check_iterating<double>(device);
}

TEST_P(Correlate, ShiftsAnArrayTooLargeForTheCache) {
  const Domain domain{{2101, 2100}, Edges::all(Edge::wrap)};
  const std::vector<float> values = pattern<float>(domain.shape, 37);
  for (const int steps : {1, 3}) {
    const std::vector<float> found = correlated(device, {{3, 3}, {0, 0, 0, 0, 0, 0, 0, 0, 1}}, domain, values, steps);
    int wrong = 0;
    for (std::int64_t i = 0; i < domain.shape.count(); ++i)
      wrong += found[i] == PlainNeighborhood<float>{values, domain, domain.shape.cell(i)}(steps, steps) ? 0 : 1;
    EXPECT_EQ(wrong, 0);
  }
}

TEST_P(Correlate, AWeightOfZeroDoesNotSpreadInfinity) {
  const std::vector<float> values{1, INFINITY, 3, 4};
  EXPECT_THAT(correlated(device, {{3}, {1, 0, 0}}, {{4}, {}}, values), testing::ElementsAre(1, 1, INFINITY, 3));
  EXPECT_THAT(correlated(device, {{3}, {0, 0, 0}}, {{4}, {}}, values), testing::Each(0));
}

TEST_P(Correlate, RefusesWhatHasNoMeaning) {
  const auto attempt = [&](const Weights& weights, Shape shape, int steps) {
    return refusal([&] { correlated(device, weights, {shape, {}}, std::vector<float>(4), steps); });
  };
  EXPECT_THAT(attempt({{1}, {1}}, {4, 0}, 1), HasSubstr("0 cells along y"));
  EXPECT_THAT(attempt({{3}, {1, 2}}, {4}, 1), HasSubstr("2 weights"));
  EXPECT_THAT(attempt({{1}, {1}}, {4}, -1), HasSubstr("negative"));
}

INSTANTIATE_TEST_SUITE_P(, Correlate, testing::Values("baseline", "cpu", "cuda"), backend_name);

}  // namespace
}  // namespace tailrace::test
