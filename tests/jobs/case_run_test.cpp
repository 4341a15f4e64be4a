// Case files against exact solutions and conservation laws.
#include <fmt/format.h>

#include <complex>
#include <numbers>

#include "support/cases.hpp"

namespace tailrace::test {
namespace {

using CaseRun = CaseRunner;
using std::numbers::pi;
using testing::Contains;
using testing::HasSubstr;

constexpr const char* channel = R"(
geometry = { size = ["4 mm", "1 mm"], cells = 160 }
fluid.name = "water"
probe = [{ at = ["2 mm", "0.5 mm"] }, { at = ["3.9875 mm", "0.2125 mm"] }]
)";

// A parabola that is fast enough for inertia to show at the outlet, on top of the pressure of the air.
TEST_P(CaseRun, TwoPressuresDrivePoiseuilleFlow) {
  const report::Summary s = run(std::string(channel) + R"(
    boundary.left = { type = "pressure", pressure = 101326 }
    boundary.right = { type = "pressure", pressure = "1 atm" })");
  const double top = 1 * 1e-6 / (8 * 1e-3 * 4e-3);
  // Each pressure holds half a cell inside its side, which is 0.3% of this channel.
  EXPECT_NEAR(s.figures.flow_rate.value_or(0) / (2.0 / 3 * top * 1e-3), 1 + 1.0 / 160, 0.005);
  EXPECT_NEAR(s.probes.at(0).last.pressure, 101325.5, 0.003);
  EXPECT_NEAR(s.ports.at(1).flow.pressure, 101325 - 0.5 / 160, 0.001);
  EXPECT_NEAR(s.probes.at(1).last.velocity.x, 4 * 0.2125 * 0.7875 * top, 0.01 * top);
  EXPECT_NEAR(s.probes.at(1).last.velocity.y, 0, 0.002 * top);
  EXPECT_NEAR(s.reference_speed.value_or(0), std::sqrt(8.0 / 15) * top, 0.01 * top);
}

TEST_P(CaseRun, AnOutflowSettlesAtItsPressure) {
  const report::Summary s = run(std::string(channel) + R"(
    boundary.right = { type = "flow_rate", flow_rate = "20 mm^2/s" }
    boundary.left = { type = "outflow", pressure = "2 Pa" })");
  const double drop = 12 * 1e-3 * 4e-3 * 20e-6 / 1e-9;
  EXPECT_NEAR(s.figures.pressure_drop.value_or(0), drop, 0.01 * drop);
  EXPECT_NEAR(s.ports.at(0).flow.pressure, 2 - 0.5 / 160 * drop, 0.001 * drop);
  EXPECT_NEAR(s.probes.at(1).last.velocity.x, -6 * 0.2125 * 0.7875 * 0.02, 3e-4);
}

// The series for a square duct gives a mean speed of 0.035144 g a² / ν.
TEST_P(CaseRun, AForceDrivesFlowAlongASquareDuctWithEveryModel) {
  for (const auto& [lattice, collision] : {std::pair{"D3Q19", "trt"},
                                           {"D3Q19", "bgk"},
                                           {"D3Q19", "regularized"},
                                           {"D3Q27", "trt"},
                                           {"D3Q27", "regularized"},
                                           {"D3Q27", "cumulant"}}) {
    const report::Summary s = run(fmt::format(R"(
      geometry = {{ size = [1, 0.1, 1], cell = 0.05 }}
      fluid = {{ density = 2, viscosity = "0.1 m^2/s" }}
      boundary = {{ bottom = "periodic", top = "periodic" }}
      flow = {{ acceleration = [0, 1, 0], lattice = "{}", collision = "{}" }})",
                                              lattice, collision));
    EXPECT_NEAR(s.figures.mean_velocity.value_or(Vec3{}).y, 0.35144, 0.015 * 0.35144) << lattice << collision;
  }
}

TEST_P(CaseRun, GravityBuoysABodyAndMovesNothing) {
  const report::Summary s = run(R"(
    geometry = { size = [1, 1], cells = 40, solid = [{ shape = "sphere", center = [0.43, 0.51], radius = 0.2 }] }
    fluid = { density = 1000, viscosity = "0.5 m^2/s" }
    flow = { acceleration = [0, "-9.81 m/s^2"], precision = "double" }
    boundary.top = "slip"
    time.steps = 20000)");
  EXPECT_NEAR(s.bodies.at(0).load.force.y, 9810 * pi * 0.04, 0.02 * 9810 * pi * 0.04);
  EXPECT_LT(s.figures.top_speed.value_or(1), 1e-7);
}

TEST_P(CaseRun, WaterAtRestUnderGravityIsSteadyAtOnce) {
  const report::Summary s = run(R"(
    geometry = { size = [0.1, 0.1], cells = 40, solid = [{ shape = "sphere", center = [0.05, 0.05], radius = 0.02 }] }
    fluid.name = "water"
    flow.acceleration = [0, -9.81]
    probe = [{ at = [0.01, 0.02] }])");
  EXPECT_LT(s.steps, 5000);
  EXPECT_NEAR(s.probes.at(0).last.pressure, 9810 * 0.03, 0.01);
}

TEST_P(CaseRun, APulsatingFlowLeavesAsItEnters) {
  run(R"toml(
    geometry = { size = ["10 mm", "2 mm"], cells = 40 }
    fluid.name = "water"
    boundary = { left = { type = "flow_rate", flow_rate = "2e-6*sin(2*pi*t)^3" }, right = "pressure" }
    time.end = 3)toml");
  auto ports = read_csv(out / "ports.csv");
  EXPECT_NEAR(std::ranges::min(ports["right1_flow_rate"]), -2e-6, 0.03 * 2e-6);
}

TEST_P(CaseRun, ASuddenInletLeavesNoRippleFromCellToCell) {
  options.steps = 20000;
  run(std::string(channel) +
      R"(boundary = { left = { type = "flow_rate", flow_rate = "1 mm^2/s" }, right = "pressure" })");
  const std::vector<float> velocity = read_vti_array(out / "fields.vti", "velocity");
  const auto at = [&](int x) { return velocity[3 * Extent{160, 40}.index({x, 20})]; };
  EXPECT_NEAR((at(79) + at(81)) / 2 / at(80), 1, 1e-4);
}

// Stokes's second problem between two walls: u = Im[exp(iωt) sinh(k y) / sinh(k)], with k² = iω/ν.
TEST_P(CaseRun, AWallThatOscillatesShedsAStokesLayer) {
  const report::Summary s = run(R"toml(
    geometry = { size = [0.1, 1], cell = 0.025 }
    fluid = { density = 1, viscosity = "0.2 m^2/s" }
    boundary = { top = { type = "wall", velocity = ["sin(2*pi*t)", 0] }, bottom = "wall", all = "periodic" }
    time.end = "6.25 s"
    output = { average_from = "4.25 s", fields_every = "2 s", sample_every = "10 ms" }
    line = [{ from = [0.05, 0], to = [0.05, 1] }])toml");
  const std::complex<double> k = std::sqrt(std::complex<double>(0, 2 * pi / 0.2));
  auto line = read_csv(out / "lines/1.csv");
  ASSERT_EQ(line["y"].size(), 41);
  for (std::size_t i = 0; i < 41; ++i) {
    EXPECT_NEAR(line["velocity_x"][i], (std::sinh(k * line["y"][i]) / std::sinh(k)).real(), 0.004) << i;
    EXPECT_NEAR(line["mean_velocity_x"][i], 0, 0.006) << i;
  }
  EXPECT_NEAR(read_csv(out / "ports.csv")["top1_force_x"].back(), -0.1 * 0.2 * (k / std::tanh(k)).real(), 0.002);
  EXPECT_THAT(io::read_file(out / "fields.pvd"), HasSubstr(R"(timestep="4" file="fields/00001.vti")"));
  EXPECT_THAT(s.warnings, testing::IsEmpty());
}

TEST_P(CaseRun, AnOscillatingForceOrPressureMovesAFreeStreamAsOnePiece) {
  const std::string start = R"(
    geometry = { size = [1, 0.02], cell = 0.01 }
    fluid = { density = 2, viscosity = "1e-2 m^2/s" }
    time = { end = 1, step = 1e-4 }
    boundary = { bottom = "slip", top = "slip", )";
  for (const char* rest : {"all = \"periodic\" }\nflow.acceleration = [\"sin(pi*t)^2\", 0]",
                           R"(right = "pressure", left = { type = "pressure", pressure = "2*sin(pi*t)^2" } })"}) {
    EXPECT_NEAR(run(start + rest).figures.mean_velocity.value_or(Vec3{}).x, 0.5, 0.002) << rest;
  }
}

TEST_P(CaseRun, PortsOfAPictureAreNumberedFromTheBottomAndCanBeExtruded) {
  save_png(scratch.path() / "chip.png",
           draw({60, 30}, [](Vec2 p) { return p.y < 3 || p.y > 26.5 || (p.x < 20 && std::abs(p.y - 12) < 3); }));
  const report::Summary s = run(R"(
    geometry = { file = "chip.png", pixel = "10 um", depth = "80 um" }
    fluid.name = "water"
    boundary.left1 = { type = "flow_rate", flow_rate = "1 uL/min" }
    boundary.left2 = { type = "flow_rate", flow_rate = "3 uL/min" }
    boundary.right = "pressure")");
  ASSERT_EQ(s.grid.cells, (Extent{60, 30, 8}));
  ASSERT_EQ(s.ports.size(), 3);
  EXPECT_NEAR(s.ports[0].area, 6 * 8e-10, 1e-15);
  EXPECT_NEAR(s.ports[0].flow.flow_rate * 60e9, 1, 1e-5);
  EXPECT_NEAR(s.ports[1].flow.flow_rate * 60e9, 3, 1e-5);
  EXPECT_NEAR(s.ports[2].flow.flow_rate * 60e9, -4, 1e-3);
}

// The stress and the flux of momentum through a box round the cylinder come from the output fields alone.
TEST_P(CaseRun, TheForceOnABodyBalancesTheMomentumOfABoxAroundIt) {
  const report::Summary s = run(replaced(replaced(example("cylinder_2d_steady"), "2.5 mm", "5 mm"), "2.2 m", "1 m"));
  const std::vector<float> velocity = read_vti_array(out / "fields.vti", "velocity"),
                           pressure = read_vti_array(out / "fields.vti", "pressure");
  const double h = s.grid.cell_size;
  const auto u = [&](Cell c, int axis) { return 1.0 * velocity[3 * s.grid.cells.index(c) + axis]; };
  const auto slope = [&](Cell c, int axis, int along) {
    const Cell step = side::outward(2 * along + 1);
    return (u(c + step, axis) - u(c + -step, axis)) / (2 * h);
  };
  // x-momentum that leaves along an axis, at the face after cell c.
  const auto flux = [&](Cell c, int axis) {
    double sum = 0;
    for (const Cell at : {c, c + side::outward(2 * axis + 1)}) {
      sum += u(at, 0) * u(at, axis) + (axis == 0 ? pressure[s.grid.cells.index(at)] : 0) -
             1e-3 * (slope(at, 0, axis) + slope(at, axis, 0));
    }
    return h * sum / 2;
  };
  double force = 0;
  for (int i = 20; i < 64; ++i) force += flux({19, i}, 0) - flux({63, i}, 0) + flux({i, 19}, 1) - flux({i, 63}, 1);
  EXPECT_NEAR(s.bodies.at(0).load.force.x, force, 0.01 * force);
  std::printf("force over momentum balance: %.4f\n", s.bodies[0].load.force.x / force);
}

TEST_P(CaseRun, MillimetersAndMetersGiveTheSameAnswer) {
  options.steps = 300;
  options.precision = Precision::float64;
  const report::Summary meters = run(R"(
    geometry = { size = [0.024, 0.012, 0.01], cell = 0.0005, solid = [{ file = "shapes/sphere.stl", unit = 0.002, center = [0.008, 0.00625, 0.005] }] }
    fluid = { density = 1000, viscosity = "1e-6 m^2/s" }
    boundary = { left = { type = "velocity", velocity = [0.003, 0, 0] }, right = { type = "pressure", pressure = 100 } })");
  const report::Summary millimeters = run(R"(
    geometry = { size = ["24 mm", "12mm", "1 cm"], cell = "500 um", solid = [{ file = "shapes/sphere.stl", unit = "2 mm", center = ["8 mm", "6.25 mm", "5 mm"] }] }
    fluid = { density = "1 g/cm^3", viscosity = "1 cP" }
    boundary = { left = { type = "velocity", velocity = ["3 mm/s", 0, 0] }, right = { type = "pressure", pressure = "1 mbar" } })");
  EXPECT_EQ(millimeters.time_step, meters.time_step);
  EXPECT_NEAR(millimeters.bodies.at(0).load.force.x / meters.bodies.at(0).load.force.x, 1, 1e-9);
}

TEST_P(CaseRun, FieldsAreInSIUnitsAndUnmirrored) {
  options.steps = 1;
  run(R"toml(
    geometry = { size = [4, 3, 2], origin = [10, 20, 30], cell = 0.25 }
    fluid = { density = 5, viscosity = "1 m^2/s" }
    initial = { velocity = ["0.1*(z-30)", "0.2*(x-10)", "0.3*(y-20)"], pressure = "1000 + x - 10" }
    time.step = 1e-4)toml");
  EXPECT_THAT(io::read_file(out / "fields.vti").substr(0, 400),
              HasSubstr(R"(WholeExtent="0 15 0 11 0 7" Origin="10.125 20.125 30.125")"));
  const std::int64_t at = Extent{16, 12, 8}.index({9, 6, 3});
  const auto three = [&](const char* name) {
    const std::vector<float> all = read_vti_array(out / "fields.vti", name);
    return Vec3{all.at(3 * at), all.at(3 * at + 1), all.at(3 * at + 2)};
  };
  EXPECT_LT(norm(three("velocity") - Vec3{0.0875, 0.475, 0.4875}), 1e-4);
  EXPECT_LT(norm(three("vorticity") - Vec3{0.3, 0.1, 0.2}), 1e-4);
  EXPECT_NEAR(read_vti_array(out / "fields.vti", "pressure").at(at), 1002.375, 0.05);
}

TEST_P(CaseRun, AFlowThatNeverSteadiesSaysSo) {
  const std::string text =
      replaced(replaced(example("cylinder_2d_shedding"), "2 mm", "10 mm"), "end = \"12 s\"", "limit = \"10 s\"");
  const report::Summary s = run_job(plan(text), device, {out});
  EXPECT_EQ(s.status, report::Status::not_converged);
  EXPECT_THAT(s.warnings, Contains(HasSubstr("not steady")));
  EXPECT_THAT(s.warnings, Contains(HasSubstr("too coarse")));
}

TEST_P(CaseRun, AStepThatIsTooLongIsNamed) {
  options.steps = 3000;
  const report::Summary s = run(std::string(channel) + R"(
    boundary = { left = { type = "velocity", velocity = ["1 cm/s", 0] }, right = "pressure" }
    time.step = "0.25 ms")");
  EXPECT_THAT(s.warnings, Contains(HasSubstr("compressibility")));
}

INSTANTIATE_TEST_SUITE_P(, CaseRun, each_device, backend_name);

}  // namespace
}  // namespace tailrace::test
