#include "tailrace/base/units.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "support/files.hpp"
#include "support/property.hpp"

namespace tailrace::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(Units, ConvertToSI) {
  for (const char* text : {"5um", "5 µm", "5 μm", "0.005mm", "5e-6", "+5e-6 m", " 5000 nm "}) {
    EXPECT_EQ(parse_quantity(text, quantity::length, "x"), 5e-6) << text;
  }
  for (const char* text : {"10m/s", "36 km/h", "10 m s^-1", "1000cm/s", "600 m/min", "10 m*s-1"}) {
    EXPECT_DOUBLE_EQ(parse_quantity(text, quantity::speed, "x"), 10) << text;
  }
  EXPECT_DOUBLE_EQ(parse_quantity("50ms", quantity::time, "x"), 0.05);
  EXPECT_DOUBLE_EQ(parse_quantity("2 mm2/s", {{.length = 2, .time = -1}, "", ""}, "x"), 2e-6);
}

TEST(Units, CoverFluids) {
  for (const char* text : {"1 cP", "1mPa s", "1 mPa·s", "1 mPa.s", "1 mPas", "1e-3 kg/(m s)", "1e-3 N s/m²"}) {
    EXPECT_DOUBLE_EQ(parse_quantity(text, quantity::dynamic_viscosity, "x"), 1e-3) << text;
  }
  for (const char* text : {"60 uL/min", "60 µl/min", "1 mm³/s", "3.6 mL/h", "3600uL/hr"}) {
    EXPECT_DOUBLE_EQ(parse_quantity(text, quantity::flow_rate, "x"), 1e-9) << text;
  }
  EXPECT_DOUBLE_EQ(parse_quantity("20mbar", quantity::pressure, "x"), 2000);
  EXPECT_DOUBLE_EQ(parse_quantity("1 cSt", quantity::kinematic_viscosity, "x"), 1e-6);
  EXPECT_DOUBLE_EQ(parse_quantity("30 rpm", quantity::angular_speed, "x"), M_PI);
  EXPECT_DOUBLE_EQ(parse_quantity("3 1/s", quantity::angular_speed, "x"), 3);
  EXPECT_FALSE(dimension_of("3*y"));
}

TEST(Units, RefusalsNameThePlaceAndTheRemedy) {
  const auto refused = [](const char* text) {
    return refusal([&] { static_cast<void>(parse_quantity(text, quantity::speed, "--speed")); });
  };
  EXPECT_THAT(refused("3 m"), AllOf(HasSubstr("--speed"), HasSubstr("wrong dimension"), HasSubstr("30m/s")));
  EXPECT_THAT(refused("3 furlongs"), HasSubstr("unknown unit \"furlongs\""));
  EXPECT_THAT(refused("1,5 m/s"), HasSubstr("comma"));
  for (const char* text : {"", "fast", "nan", "inf", "1e999"}) EXPECT_THAT(refused(text), HasSubstr("finite number"));
}

TEST(Units, AUnitOfLengthIsAboveZero) {
  EXPECT_EQ(parse_length_unit("mm", "--unit"), 1e-3);
  for (const char* text : {"0", "-1 mm"})
    EXPECT_THAT(refusal([&] { return parse_length_unit(text, "--unit"); }), HasSubstr("--unit: a unit of length must"));
}

TEST(Units, ReadBackAnyPrintedLength) {
  check_property(200, [] {
    const int digits = pick(-99999, 99999), power = pick(-12, 6);
    RC_ASSERT(parse_quantity(fmt::format("{}e{} km", digits, power), quantity::length, "x") ==
              std::stod(fmt::format("{}e{}", digits, power + 3)));
  });
}

TEST(Units, GiveOneValueInEverySpelling) {
  check_property(300, [] {
    const auto any = [](const std::vector<std::string>& choices) { return *rc::gen::elementOf(choices); };
    const int digits = pick(1, 99999);
    const std::string text =
        fmt::format("{}{}{}{}m{}{}", any({"-", "\u2212", "\u2013"}), digits, any({"", " ", "\t", "\u00a0", "\u202f"}),
                    any({"u", "\u00b5", "\u03bc"}), any({"2", "^2", "**2", "\u00b2"}),
                    any({"/s", " / sec", " s-1", "\u00b7s\u207b\u00b9", "/(s) "}));
    RC_ASSERT(std::abs(parse_quantity(text, quantity::diffusivity, "x") / (-1e-12 * digits) - 1) < 1e-15);
  });
}

TEST(Units, NeverTakeACommaOrAPowerForPartOfANumber) {
  check_property(200, [] {
    const auto sign = *rc::gen::element<std::string>(",", " ", "^", "\u00b2", "\u00b3", "\u00b7", "'");
    const std::string text = fmt::format("{}{}{} m", pick(0, 999), sign, pick(0, 999));
    RC_ASSERT(refusal([&] { static_cast<void>(parse_quantity(text, quantity::length, "x")); }).starts_with("x: "));
  });
}

TEST(Units, FormatSizesAndDurations) {
  EXPECT_EQ(format_bytes(2.64e9), "2.6 GB");
  EXPECT_EQ(format_duration(119.7), "2 min 0 s");
  EXPECT_EQ(format_duration(7260), "2 h 1 min");
}

}  // namespace
}  // namespace tailrace::test
