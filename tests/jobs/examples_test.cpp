// Coarse versions of the examples that `make validate` runs, against the same references.
#include <numbers>

#include "support/cases.hpp"

namespace tailrace::test {
namespace {

using Example = CaseRunner;
using std::numbers::pi;

TEST_P(Example, SteadyCylinderInAChannel) {
  const report::Summary s = run(replaced(example("cylinder_2d_steady"), "2.5 mm", "5 mm"));
  EXPECT_TRUE(s.figures.steady);
  EXPECT_THAT(s.warnings, testing::IsEmpty());
  EXPECT_NEAR(value(s.figures.drag), 5.5795, 0.01 * 5.5795);
  EXPECT_NEAR(s.probes.at(0).last.pressure - s.probes.at(1).last.pressure, 0.11752, 0.02 * 0.11752);
  EXPECT_NEAR(s.ports.at(0).flow.flow_rate, 0.2 * 0.41, 1e-7);
  EXPECT_NEAR(s.figures.mass_imbalance.value_or(1), 0, 1e-4);

  auto surface = read_csv(out / "surfaces/cylinder.csv");
  const auto peak = std::ranges::max_element(surface["pressure"]) - surface["pressure"].begin();
  EXPECT_NEAR(surface["x"].at(peak), 0.15, 1e-3);
  EXPECT_NEAR(surface["pressure"][peak], s.probes[0].last.pressure, 0.003);
}

TEST_P(Example, SheddingCylinderInAChannel) {
  const report::Summary s = run(replaced(example("cylinder_2d_shedding"), "2 mm", "5 mm"));
  EXPECT_THAT(value(s.figures.strouhal), testing::AllOf(testing::Gt(0.295), testing::Lt(0.305)));
  EXPECT_NEAR(s.bodies.at(0).peak_coefficients.x, 3.227, 0.05 * 3.227);
}

TEST_P(Example, CylinderInADuctFromAPrimitiveAndFromAnStl) {
  options.time = 6;
  options.collision = "trt";
  const auto coarse = [&](const std::string& text) {
    return run(replaced(text, "cell = \"5 mm\"", "cells = 80\nsize = [1.025, 0.41, 0.41]"));
  };
  const double drag = value(coarse(replaced(example("cylinder_3d"), "size =", "# ")).figures.drag);
  EXPECT_NEAR(drag, 6.185, 0.05 * 6.185);
  EXPECT_NEAR(value(coarse(example("cylinder_3d_stl")).figures.drag), drag, 0.002 * drag);
}

// Botella & Peyret (1998): the least u on the vertical middle line, and the extremes of v on the horizontal one.
TEST_P(Example, Cavity) {
  options.collision = "trt";
  run(replaced(example("cavity"), "256", "128"));
  EXPECT_NEAR(std::ranges::min(read_csv(out / "lines/vertical.csv")["velocity_x"]), -0.3886, 0.008);
  EXPECT_NEAR(std::ranges::max(read_csv(out / "lines/horizontal.csv")["velocity_y"]), 0.3769, 0.008);
  EXPECT_NEAR(std::ranges::min(read_csv(out / "lines/horizontal.csv")["velocity_y"]), -0.5271, 0.008);
}

TEST_P(Example, BackwardStep) {
  options.time = 200;
  run(replaced(replaced(example("backward_step"), "1 cm", "2.5 cm"), "30 m", "15 m"));
  auto floor = read_csv(out / "lines/floor.csv");
  std::size_t i = floor["x"].size() - 1;
  while (i > 0 && floor["velocity_x"][i] > 0) --i;
  EXPECT_NEAR(floor["x"][i], 6.10, 0.1 * 6.10);
}

// Until t = 2 the flow is smooth enough for a coarse grid. Dairay et al. (2017) give the energy then.
TEST_P(Example, TaylorGreenVortex) {
  options.time = 2;
  const auto excess_loss = [&](const char* cells) {
    run(replaced(example("taylor_green"), "256", cells));
    const std::vector<double> energy = read_csv(out / "energy.csv")["kinetic_energy"];
    EXPECT_NEAR(energy.at(0), 0.125, 1e-7);
    return 1 - energy.back() / 0.1239168;
  };
  const double coarse = excess_loss("32"), fine = excess_loss("64");
  EXPECT_NEAR(std::log2(coarse / fine), 2, 0.2);
  EXPECT_LT(fine, 0.006);
}

TEST_P(Example, Pipe) {
  const report::Summary s = run(replaced(example("pipe"), "0.125 mm", "0.25 mm"));
  const double flow = 4e-6 / 60, drop = 128 * 1e-3 * 0.04 * flow / (pi * std::pow(4e-3, 4));
  EXPECT_NEAR(s.figures.flow_rate.value_or(0), flow, 1e-6 * flow);
  EXPECT_NEAR(s.figures.pressure_drop.value_or(0), drop, 0.02 * drop);
  EXPECT_NEAR(s.bodies.at(0).load.force.x, drop * pi * 4e-6, 0.03 * drop * pi * 4e-6);
}

TEST_P(Example, CouetteFlowIn2dAndAboutXIn3d) {
  const double torque = 4 * pi * 0.05 * 2 * pi * 1e-4 * 4e-4 / 3e-4;
  const report::Summary plane = run(example("couette"));
  EXPECT_NEAR(plane.bodies.at(0).load.torque.z, -torque, 0.005 * torque);
  EXPECT_NEAR(plane.bodies.at(1).load.torque.z, torque, 0.005 * torque);
  EXPECT_NEAR(read_csv(out / "lines/gap.csv")["velocity_y"].at(0), 0.02 * pi, 0.0003);

  const report::Summary space = run(R"(
    geometry.size = ["3 mm", "42 mm", "42 mm"]
    geometry.origin = [0, "-21 mm", "-21 mm"]
    geometry.cell = "1 mm"
    geometry.solid = [
      { shape = "cylinder", center = [0, 0, 0], axis = "x", radius = "1 cm", angular_velocity = ["60 rpm", 0, 0] },
      { shape = "cylinder", center = [0, 0, 0], axis = "x", radius = "2 cm", fluid = "inside" }]
    fluid = { density = 900, viscosity = "50 cP" }
    boundary = { left = "periodic", right = "periodic" })");
  EXPECT_NEAR(space.bodies.at(0).load.torque.x, -0.003 * torque, 0.02 * 0.003 * torque);
}

INSTANTIATE_TEST_SUITE_P(, Example, each_device, backend_name);

}  // namespace
}  // namespace tailrace::test
