#include <gmock/gmock.h>

#include <random>
#include <set>

#include "random/draws.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/statistics.hpp"
#include "tailrace/random/parameters.hpp"
#include "tailrace/random/variates.hpp"

namespace tailrace::test {
namespace {

using random::MT607;
using random::Parameters;
using testing::ElementsAre;
using testing::HasSubstr;

static_assert(std::uniform_random_bit_generator<MT607> && std::uniform_random_bit_generator<random::Philox>);

/// The set that Matsumoto and Nishimura's Dynamic Creator finds for id 0 and search seed 4172.
constexpr Parameters dcmt_set{0xe98e0000, 0xddee7380, 0x6f7a8000};

class KnownAnswers : public OnBackend {
 protected:
  [[nodiscard]] std::vector<std::uint32_t> outputs(const Parameters& parameters, std::uint32_t seed) const {
    const std::vector<std::uint32_t> w = twister_words(device, parameters, seed, 1000);
    return {w[0], w[1], w[2], w[3], w[4], w[18], w[19], w[20], w[999]};
  }
};

TEST_P(KnownAnswers, OfMT607) {
  EXPECT_THAT(outputs(dcmt_set, 4172), ElementsAre(903985134, 2525854816, 122159967, 1806223236, 1134320982, 1700298940,
                                                   168056049, 985117944, 4158582755));
  EXPECT_THAT(outputs({0xf8770003, 0xdced7780, 0xed748000}, 4294967295),
              ElementsAre(1406781945, 3767521847, 2023366352, 348820788, 2174506576, 1210852370, 1573102216, 348758482,
                          3818792971));
  EXPECT_THAT(outputs({0x9e6dffff, 0xea53b680, 0x77d58000}, 0),
              ElementsAre(3704495955, 558600104, 111971290, 4104396269, 3496663758, 821768242, 1734886398, 499000223,
                          3431429376));
}

TEST_P(KnownAnswers, OfAllTheDynamicCreatorsVectors) {
  const fs::path path = outside_path("spec/mt607_vectors.csv");
  if (!fs::exists(path)) GTEST_SKIP() << path << " is not here";
  int rows = 0;
  for (const std::string& line : lines(io::read_file(path))) {
    if (!line.starts_with("dcmt")) continue;
    std::vector<std::uint32_t> numbers;
    for (const std::string& text : split(line.substr(line.find(',') + 1), ','))
      numbers.push_back(std::stoul(text, nullptr, 0));
    EXPECT_TRUE(random::has_full_period(numbers[1]));
    EXPECT_EQ(outputs({numbers[1], numbers[2], numbers[3]}, numbers[4]),
              std::vector(numbers.begin() + 5, numbers.end()));
    ++rows;
  }
  EXPECT_EQ(rows, 32);
}

TEST_P(KnownAnswers, OfPhilox) {
  EXPECT_THAT(philox_block(device, {}, 0, 0), ElementsAre(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8));
  EXPECT_THAT(philox_block(device, {~0U, ~0U, ~0U, ~0U}, ~0U, ~0U),
              ElementsAre(0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd));
  EXPECT_THAT(philox_block(device, {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0xa4093822, 0x299f31d0),
              ElementsAre(0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1));
  EXPECT_THAT(philox_block(device, {1, 2, 3, 4}, 5, 6), ElementsAre(0xc0c839bc, 0x889c87c5, 0x61986739, 0x2d4623d0));
}

INSTANTIATE_TEST_SUITE_P(, KnownAnswers, each_device, backend_name);

TEST(Twisters, ThePeriodTestTellsGoodMatricesFromBad) {
  EXPECT_TRUE(random::has_full_period(dcmt_set.matrix_a));
  for (const std::uint32_t bad : {0xe98f0000U, 0xe9900000U, 0xe9910000U, 0x698e0000U, 0U})
    EXPECT_FALSE(random::has_full_period(bad)) << bad;
  int passed = 0;
  for (std::uint32_t i = 0; i < 4000; ++i) passed += random::has_full_period(0x80000000 + i * 0x10001) ? 1 : 0;
  EXPECT_NEAR(passed, 4000.0 / 132, 20);
}

TEST(Twisters, EquidistributionAgreesWithTheDynamicCreator) {
  EXPECT_EQ(random::equidistribution(dcmt_set)[0], 607);
  EXPECT_THAT(random::equidistribution_defect(dcmt_set), testing::AllOf(testing::Ge(205), testing::Le(224)));
  EXPECT_EQ(random::equidistribution_defect({dcmt_set.matrix_a, 0, 0}), 1251);
}

TEST(Twisters, TheShippedTableIsWhatTheSearchMakes) {
  const std::span<const Parameters> table = random::standard_table();
  ASSERT_EQ(table.size(), 32768);
  EXPECT_THAT(random::search_parameters(3, 2), testing::ElementsAreArray(table.first(3)));
  EXPECT_EQ(random::find_matrix(32767), table.back().matrix_a);
  EXPECT_THAT(random::decode_table(random::encode_table(table), "table", 2), testing::ElementsAreArray(table));
  for (std::size_t id = 0; id < table.size(); id += 61) {
    EXPECT_EQ(table[id].matrix_a & 0xffff, id);
    EXPECT_LE(random::equidistribution_defect(table[id]), 250) << id;
  }
}

TEST(Twisters, ADamagedTableIsRefusedWithTheRecord) {
  const auto complaint = [](const std::string& bytes) {
    return refusal([&] { static_cast<void>(random::decode_table(bytes, "MersenneTwister.dat", 2)); });
  };
  const std::string record("\x00\x00\x8e\xe9\x80\x73\xee\xdd\x00\x80\x7a\x6f\x01\x02\x03\x04", 16);
  EXPECT_THAT(random::decode_table(record, "", 1), ElementsAre(dcmt_set));
  EXPECT_THAT(complaint(""), HasSubstr("MersenneTwister.dat: its 0 bytes"));
  EXPECT_THAT(complaint(record + "x"), HasSubstr("17 bytes"));
  EXPECT_THAT(complaint(record + record), HasSubstr("records 0 and 1 have the same"));
  EXPECT_THAT(complaint(record + random::encode_table({{{0xe98f0000, 0, 0}}})), HasSubstr("record 1 (matrix_a 0xe98f"));
}

/// The variance of the mean over 4,096 streams, over its ideal, for each of the first outputs; averaged over seeds.
template <class Make>
std::vector<double> variance_ratios(int seeds, int outputs, Make make) {
  constexpr int streams = 4096;
  std::vector<double> ratios(outputs);
  for (int seed = 0; seed < seeds; ++seed) {
    std::vector<double> sums(outputs);
    for (int stream = 0; stream < streams; ++stream) {
      auto generator = make(seed, stream);
      for (double& sum : sums) sum += random::uniform(generator()) - 0.5;
    }
    for (int i = 0; i < outputs; ++i) ratios[i] += 12 * sums[i] * sums[i] / streams / seeds;
  }
  return ratios;
}

TEST(Streams, AreIndependentFromTheirFirstOutput) {
  const std::span<const Parameters> table = random::standard_table();
  constexpr int seeds = 800, outputs = 40;
  for (const std::vector<double>&ratios :
       {variance_ratios(seeds, outputs, [&](int seed, int i) { return MT607::stream(table[i], seed, i); }),
        variance_ratios(seeds, outputs, [&](int seed, int i) { return random::Philox(seed, i); })}) {
    expect_estimate(Moments(ratios).mean, 1, std::sqrt(2.0 / seeds / outputs));
    EXPECT_THAT(ratios, testing::Each(testing::DoubleNear(1, 4 * std::sqrt(2.0 / seeds))));
  }
  // With one classic seed for all they are not, which shows that this test can tell.
  EXPECT_GT(Moments(variance_ratios(4, 10, [&](int seed, int i) { return MT607(table[i], 4172 + seed); })).mean, 20);
}

TEST(Streams, WithOneSetNeverShareAState) {
  std::set<std::array<std::uint32_t, 2>> seen;
  for (std::uint64_t i = 0; i < 1000; ++i) {
    MT607 generator = MT607::stream(dcmt_set, 7, i << (i % 2 == 0 ? 15 : 40));
    for (int k = 0; k < 50; ++k) seen.insert({generator(), generator()});
  }
  EXPECT_EQ(seen.size(), 50000);
}

TEST(Streams, DriveTheStandardDistributions) {
  MT607 generator(dcmt_set, 1);
  std::gamma_distribution<double> gamma(3, 2);
  std::vector<double> values(50000);
  for (double& value : values) value = gamma(generator);
  const Moments moments(values);
  expect_estimate(moments.mean, 6, moments.error());
}

}  // namespace
}  // namespace tailrace::test
