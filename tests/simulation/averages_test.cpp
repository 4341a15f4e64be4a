#include "tailrace/simulation/averages.hpp"

#include <cmath>
#include <functional>
#include <numbers>
#include <random>

#include "support/property.hpp"

namespace tailrace::test {
namespace {

using simulation::Settling;
using Function = std::function<double(double)>;

simulation::Averages average(const Function& drag, const Function& lift, double duration = 80) {
  constexpr double interval = 0.08;
  std::vector<double> d, l;
  for (int i = 1; i * interval <= duration; ++i) {
    d.push_back(drag(i * interval));
    l.push_back(lift(i * interval));
  }
  return simulation::average(d, l, interval);
}

double wave(double frequency, double t) { return std::sin(2 * std::numbers::pi * frequency * t + 0.3); }

TEST(Averages, RecoverAPeriodicWake) {
  check_property(50, [] {
    const double f = pick(110, 900) / 1000.0;
    const auto a = average([&](double t) { return 1.3 + 0.01 * wave(2 * f, t) + std::exp(-t / 4); },
                           [&](double t) { return 0.2 + 0.3 * wave(f, t) + 0.01 * wave(3 * f, t); });
    RC_ASSERT(a.settling == Settling::tightly && !a.steady);
    RC_ASSERT(std::abs(a.frequency.value_or(report::Estimate{}).value / f - 1) < 2e-3);
    RC_ASSERT(std::abs(a.drag.value - 1.3) < 1e-4);
    RC_ASSERT(std::abs(a.lift.value - 0.2) < 1e-3);
    RC_ASSERT(std::abs(a.lift_rms - 0.3 / std::numbers::sqrt2) < 1e-3);
  });
}

TEST(Averages, AFadingWobbleIsSteady) {
  const auto a =
      average([](double t) { return 2 + std::exp(-t / 7); }, [](double t) { return std::exp(-t / 8) * wave(0.1, t); });
  EXPECT_TRUE(a.steady);
  EXPECT_FALSE(a.frequency);
  EXPECT_EQ(a.settling, Settling::tightly);
  EXPECT_NEAR(a.drag.value, 2, a.drag.uncertainty.value_or(0));
}

TEST(Averages, GrowthDriftAndShortRecordsAreUnsettled) {
  const auto level = [](double) { return 1.4; };
  const auto faint_growth = average(level, [](double t) { return 1e-8 * std::exp(t / 30) * wave(0.12, t); });
  EXPECT_FALSE(faint_growth.steady);
  EXPECT_EQ(faint_growth.settling, Settling::unsettled);
  EXPECT_EQ(average([](double t) { return 2 + std::exp(-t / 20); }, [](double) { return 0; }).settling,
            Settling::unsettled);
  const auto brief = average(level, [](double t) { return wave(0.12, t); }, 1);
  EXPECT_EQ(brief.settling, Settling::unsettled);
  EXPECT_FALSE(brief.frequency || brief.drag.uncertainty);
}

TEST(Averages, TheIntervalHoldsTheTrueMeanNineteenTimesInTwenty) {
  int held = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    double gust = 0;
    const auto drag = [&](double) { return 1.5 + (gust = 0.9 * gust + std::normal_distribution(0.0, 0.1)(random)); };
    const auto a = average(drag, [](double t) { return wave(0.2, t); }, 160);
    held += std::abs(a.drag.value - 1.5) < a.drag.uncertainty.value_or(0) ? 1 : 0;
  }
  EXPECT_NEAR(held, 190, 8);
}

}  // namespace
}  // namespace tailrace::test
