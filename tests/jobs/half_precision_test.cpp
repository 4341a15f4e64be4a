// What users get from half precision, and what it warns them of.
#include <fmt/format.h>

#include "support/cases.hpp"

namespace tailrace::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class HalfPrecision : public CaseRunner {
 protected:
  HalfPrecision() { options.precision = Precision::float16; }

  /// The lattice's units are those of the case, and its walls are `height` apart.
  static std::string channel(int height, double viscosity, const std::string& drive) {
    return fmt::format(R"(
      geometry = {{ size = [64, {}], cell = 1 }}
      fluid = {{ density = 1, viscosity = "{} m^2/s" }}
      time.step = 1
      {})",
                       height, viscosity, drive);
  }
  static std::string inlet(double flow_rate) {
    return fmt::format(R"(boundary = {{ left = {{ type = "flow_rate", flow_rate = {} }}, right = "pressure" }})",
                       flow_rate);
  }
  static constexpr const char* pushed = R"(boundary = { left = "periodic", right = "periodic" }
                                           flow.acceleration = [2e-5, 0])";
};

TEST_P(HalfPrecision, HoldsANarrowChannelToAPercent) {
  const report::Summary s = run(channel(12, 0.16, inlet(0.16)));
  options.precision = Precision::float32;
  const double drop = run(channel(12, 0.16, inlet(0.16))).figures.pressure_drop.value_or(1);
  EXPECT_EQ(s.precision, "half");
  EXPECT_NEAR(s.figures.pressure_drop.value_or(0), drop, 0.01 * drop);
  EXPECT_THAT(s.warnings, Not(Contains(HasSubstr("unsuitable"))));
}

TEST_P(HalfPrecision, SaysWhenRoundingKeepsAFlowFromItsTolerance) {
  const report::Summary s = run(channel(32, 0.1, inlet(0.32) + "\ntime.tolerance = 1e-7"));
  EXPECT_THAT(s.warnings, Contains(HasSubstr("rounding keeps the flow changing")));
}

TEST_P(HalfPrecision, WarnsOfSlowFlowsAndOfThoseThatOnlyViscositySettles) {
  options.steps = 10;
  EXPECT_THAT(run(channel(32, 0.1, inlet(0.001))).warnings, Contains(HasSubstr("cells a step, which rounding swamps")));
  EXPECT_THAT(run(channel(32, 0.1, pushed)).warnings, Contains(HasSubstr("viscosity takes 10240 steps")));
  EXPECT_THAT(run(channel(32, 0.1, inlet(0.32))).warnings, Contains(HasSubstr("the pressure drop")));
  EXPECT_THAT(
      run(replaced(channel(32, 0.1, inlet(0.32)), "right =", R"(top = "slip", bottom = "slip", right =)")).warnings,
      Not(Contains(HasSubstr("unsuitable"))));
  EXPECT_THAT(run(channel(8, 0.1, pushed)).warnings, Not(Contains(HasSubstr("unsuitable"))));
  options.precision = Precision::float32;
  EXPECT_THAT(run(channel(32, 0.1, pushed)).warnings, Not(Contains(HasSubstr("unsuitable"))));
}

TEST_P(HalfPrecision, FindsTheWallsAmongTheSolidsAndWarnsNearTheOnsetOfShedding) {
  options.steps = 10;
  const auto with = [&](const std::string& solids, double viscosity) {
    const std::string open =
        replaced(channel(40, viscosity, inlet(1.6)), "right =", R"(top = "slip", bottom = "slip", right =)");
    return run(replaced(open, "cell = 1", "cell = 1, solid = [" + solids + "]")).warnings;
  };
  EXPECT_THAT(
      with(
          R"({ name = "floor", shape = "box", min = [-1, -1], max = [65, 2] }, { name = "lid", shape = "box", min = [-1, 38], max = [65, 41] })",
          0.1),
      Contains(HasSubstr("between the walls")));
  const std::string disc = R"({ shape = "sphere", center = [20, 20], radius = 4 })";
  EXPECT_THAT(with(disc, 0.006), Contains(HasSubstr("keep it from shedding")));
  EXPECT_THAT(with(disc, 0.03), Not(Contains(HasSubstr("unsuitable"))));
}

INSTANTIATE_TEST_SUITE_P(, HalfPrecision, each_device, backend_name);

}  // namespace
}  // namespace tailrace::test
