#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "support/backends.hpp"
#include "support/files.hpp"
#include "tailrace/tailrace.hpp"

namespace tailrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const Files slit{{"slit.toml", R"(geometry = { size = [4, 16], cell = 1 }
fluid = { density = 1, viscosity = "0.1 m^2/s" }
boundary = { left = "periodic", right = "periodic" }
flow = { acceleration = [1e-5, 0], precision = "double" }
time = { step = 1 }
probe = [{ at = [2, 8.5] }]
)"}};

class PublicInterface : public OnBackend {};

TEST_P(PublicInterface, SolvesOnAnArrayWithStrides) {
  // Two layers in series, given with y fastest.
  const std::vector<std::int16_t> stored{1, 1, 1, 1, 3, 3, 3, 3};
  Array conductivity = Array::of(stored.data(), {2, 4});
  conductivity.strides = {1, 2};
  const Result result = run(
      {"poisson", "--conductivity", "k.npy", "--boundary", "left=fixed:0", "right=fixed:16", "--device", GetParam()},
      {{"k.npy", conductivity}});
  const Array& solution = result.fields.at("solution");
  EXPECT_THAT(solution.shape, ElementsAre(2, 4));
  const std::span<const double> row = solution.values<double>().last(4);
  EXPECT_THAT(std::vector(row.begin(), row.end()), testing::Pointwise(testing::DoubleNear(1e-6), {3, 9, 13, 15}));
  EXPECT_THAT(refusal([&] { static_cast<void>(solution.values<float>()); }), HasSubstr("another type"));
}

TEST_P(PublicInterface, StepsAndChangesAFlow) {
  Simulation flow({"run", "slit.toml", "--device", GetParam()}, slit);
  const auto speed = [&] { return flow.read(Simulation::Part::figures).figure("flow.probes.0.velocity.0"); };
  const double exact = 1e-5 / (2 * 0.1) * 8.5 * 7.5;
  EXPECT_EQ(flow.advance(6000), std::nullopt);
  EXPECT_THAT(speed(), testing::Optional(testing::DoubleNear(exact, 1e-6 * exact)));
  flow.change("flow.acceleration = [-2e-5, 0]");
  EXPECT_EQ(flow.advance(6000), std::nullopt);
  EXPECT_THAT(speed(), testing::Optional(testing::DoubleNear(-2 * exact, 1e-6 * exact)));

  EXPECT_EQ(flow.advance(1'000'000'000, {.should_stop = [&] { return flow.steps() > 12000; }}), std::nullopt);
  EXPECT_LT(flow.steps(), 13000);
}

INSTANTIATE_TEST_SUITE_P(, PublicInterface, each_device, backend_name);

TEST(PublicResult, TellsANullFromAMissingFigureAndSaysWhenItWasStopped) {
  const Result result = run({"run", "slit.toml"}, slit, {.should_stop = [] { return true; }});
  EXPECT_EQ(result.status, Result::Status::interrupted);
  EXPECT_THAT(result.failure, testing::Not(HasSubstr("--resume")));
  EXPECT_EQ(result.figure("geometry.cells.1"), 16);
  EXPECT_EQ(result.figure("flow.strouhal"), std::nullopt);
  for (const char* key : {"flow.lift", "geometry.cells.3", "geometry.cell_size.x", "flow", "status", ""})
    EXPECT_NE(refusal([&] { static_cast<void>(result.figure(key)); }), "accepted") << key;
  EXPECT_THAT(refusal([] { static_cast<void>(run({"info"})); }), HasSubstr("gives no result"));
}

}  // namespace
}  // namespace tailrace::test
