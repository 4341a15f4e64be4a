#include "tailrace/random/source.hpp"

#include <gmock/gmock.h>

#include <numbers>

#include "support/backends.hpp"
#include "support/property.hpp"
#include "support/statistics.hpp"
#include "tailrace/random/variates.hpp"

namespace tailrace::test {
namespace {

using random::Generator;
using random::Source;

constexpr std::array generators{Generator::philox, Generator::mt607};

template <class T, class... Rest>
std::vector<T> take(const Device& device, Source& source, void (Source::*fill)(std::span<T>, Rest...), std::size_t size,
                    Rest... rest) {
  Buffer<T> values(device, size);
  (source.*fill)({values.data(), size}, rest...);
  return values.download();
}

/// Of the values against a distribution function, in 200 bins.
template <class Distribution>
double misfit_of(const std::vector<float>& values, double low, double high, Distribution below) {
  constexpr int bins = 200;
  std::vector<double> counts(bins), expected(bins);
  const double width = (high - low) / bins;
  for (const float value : values) {
    if (value >= low && value < high) ++counts[static_cast<int>((value - low) / width)];
  }
  for (int i = 0; i < bins; ++i)
    expected[i] = static_cast<double>(values.size()) * (below(low + (i + 1) * width) - below(low + i * width));
  return std::abs(misfit(counts, expected));
}

using Fills = OnBackend;

TEST_P(Fills, GiveTheWordsOfTheirStreams) {
  check_property(20, [&] {
    const int streams = pick(1, 600), size = pick(0, 60000), offset = pick(0, 3);
    const std::vector<random::Parameters> table(random::standard_table().begin(),
                                                random::standard_table().begin() + 50);
    for (const Generator generator : generators) {
      Source source(device, {generator, 9, table}, streams);
      Buffer<std::uint32_t> padded(device, size + 8);
      source.bits({padded.data() + offset, static_cast<std::size_t>(size)});
      std::vector<random::MT607> twisters(streams);
      for (int s = 0; s < streams; ++s) twisters[s] = random::MT607::stream(table[s % 50], 9, s);
      std::vector<std::uint32_t> wanted(size + 8);
      for (int i = 0; i < size; ++i)
        wanted[offset + i] =
            generator == Generator::mt607 ? twisters[i % streams]() : random::philox(9, i / 4, 0, 0)[i % 4];
      RC_ASSERT(padded.download() == wanted);
    }
  });
}

TEST_P(Fills, HaveTheirDistributions) {
  constexpr std::size_t size = 2'000'000;
  for (const Generator generator : generators) {
    Source source(device, {generator, 1});
    EXPECT_LT(misfit_of(take(device, source, &Source::uniform, size), 0, 1, [](double x) { return x; }), 4);
    EXPECT_LT(
        misfit_of(take(device, source, &Source::exponential, size), 0, 12, [](double x) { return -std::exp(-x); }), 4);
    const std::vector<float> normal = take(device, source, &Source::normal, size);
    EXPECT_LT(misfit_of(normal, -5, 5, [](double x) { return std::erf(x / std::numbers::sqrt2) / 2; }), 4);
    EXPECT_GT(std::ranges::max(normal), 4.3);
    for (const std::size_t lag : {1, Source::default_streams}) {
      double product = 0, squares = 0;
      for (std::size_t i = 0; i < size; ++i) {
        const double both = normal[i] * normal[(i + lag) % size];
        product += both / size, squares += both * both / size;
      }
      EXPECT_NEAR(product, 0, 4 / std::sqrt(size));
      expect_estimate(squares, 1, std::sqrt(10.0 / size));
    }
  }
}

TEST_P(Fills, OfPoissonCountsAreExactForSmallAndLargeMeans) {
  constexpr std::size_t size = 200'000;
  for (const Generator generator : generators) {
    Source source(device, {generator, 2}, 1000);
    for (const double mean : {0.3, 9.9, 10.0, 47.5, 3000.0}) {
      std::vector<double> counts(4000), expected(4000);
      for (const std::int32_t k : take(device, source, &Source::poisson, size, mean)) ++counts.at(k);
      for (int k = 0; k < 4000; ++k) expected[k] = size * std::exp(k * std::log(mean) - mean - std::lgamma(k + 1));
      EXPECT_LT(misfit(counts, expected), 4) << mean;
    }
    const Moments large(take(device, source, &Source::poisson, size, 1e9));
    expect_estimate(large.mean, 1e9, large.error());
    expect_estimate(large.variance, 1e9, 1e9 * std::sqrt(2.0 / size));
    EXPECT_THAT(take(device, source, &Source::poisson, 100, 0.0), testing::Each(0));
    EXPECT_THROW(take(device, source, &Source::poisson, 1, -1.0), std::invalid_argument);
  }
}

TEST_P(Fills, GoOnFromASavedStateOnAnotherDevice) {
  const Device other = cpu_device(1);
  for (const Generator generator : generators) {
    Source first(device, {generator, 3}, 300), second(other, {generator, 3}, 300);
    const std::vector<float> early = take(device, first, &Source::normal, 12345);
    take(device, first, &Source::poisson, 777, 4.0);
    second.restore(first.state());
    for (const auto fill : {&Source::normal, &Source::exponential, &Source::uniform}) {
      const std::vector<float> later = take(device, first, fill, 12345);
      EXPECT_TRUE(later == take(other, second, fill, 12345));
      EXPECT_FALSE(later == early);
    }
    EXPECT_THROW(second.restore(std::vector<std::uint32_t>(5)), std::invalid_argument);
  }
}

INSTANTIATE_TEST_SUITE_P(, Fills, each_backend, backend_name);

TEST(Variates, StayWithinTheirRangesAtTheExtremeWords) {
  EXPECT_EQ(random::uniform(0), 0);
  EXPECT_LT(random::uniform(~0U), 1);
  EXPECT_GT(random::uniform(0, 0), 0);
  EXPECT_LT(random::uniform(~0U, ~0U), 1);
  EXPECT_GE(random::exponential(~0U), 0);
  EXPECT_NEAR(random::exponential(0), 33 * std::numbers::ln2, 1e-5);
  EXPECT_NEAR(random::normals(0, 0)[0], std::sqrt(82 * std::numbers::ln2), 1e-5);
  EXPECT_EQ(random::normals(~0U, ~0U)[0], 0);
}

TEST(Variates, TheLogarithmAndTheCircleAreRightToRounding) {
  random::Philox draw(4);
  for (int i = 0; i < 200000; ++i) {
    const float u = std::ldexp(1 - random::uniform(draw()), -(i % 20));
    ASSERT_NEAR(random::minus_log(u), -std::log(static_cast<double>(u)), -3e-7 * std::log(u)) << u;
    const std::array<float, 2> point = random::on_circle(draw());
    ASSERT_NEAR(std::hypot(point[0], point[1]), 1, 4e-7);
  }
}

}  // namespace
}  // namespace tailrace::test
