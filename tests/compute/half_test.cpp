#include "tailrace/compute/half.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>

namespace tailrace::test {
namespace {

std::uint16_t bits(float value) { return std::bit_cast<std::uint16_t>(Half(value)); }
float value(int bits) { return std::bit_cast<Half>(static_cast<std::uint16_t>(bits)); }

TEST(Half, HasTheValuesOfIeee754) {
  for (int code = 0; code < 0x7c00; ++code) {
    const int exponent = code >> 10, digits = code & 1023;
    const float exact = std::ldexp(static_cast<float>(exponent == 0 ? 2 * digits : 1024 + digits), exponent - 25);
    ASSERT_EQ(value(code), exact);
    ASSERT_EQ(value(code | 0x8000), -exact);
    ASSERT_EQ(bits(exact), code);
    ASSERT_EQ(bits(-exact), code | 0x8000);
  }
}

TEST(Half, RoundsToNearestWithTiesToEven) {
  for (int code = 0; code < 0x7bff; ++code) {
    const float tie = (value(code) + value(code + 1)) / 2;
    ASSERT_EQ(bits(std::nextafter(tie, 0.0F)), code);
    ASSERT_EQ(bits(tie), code + code % 2);
    ASSERT_EQ(bits(std::nextafter(tie, INFINITY)), code + 1);
  }
}

TEST(Half, DoesNotHideAFlowThatHasBlownUp) {
  EXPECT_EQ(value(bits(65519)), 65504);
  EXPECT_EQ(value(bits(65520)), INFINITY);
  EXPECT_EQ(value(bits(-1e30F)), -INFINITY);
  EXPECT_TRUE(std::isnan(value(bits(NAN))));
}

}  // namespace
}  // namespace tailrace::test
