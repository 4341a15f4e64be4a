// Whole tunnels against published values and known answers.
#include "tailrace/jobs/tunnel.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "support/cases.hpp"
#include "tailrace/case/table.hpp"
#include "tailrace/jobs/bench.hpp"

namespace tailrace::test {
namespace {

using report::Status;
using testing::Contains;
using testing::HasSubstr;

class Tunnel : public OnBackend {
 protected:
  Tunnel() {
    options.input = source_path("examples/disc.png");
    options.frames = 0;
  }

  report::Summary run() { return run_job(plan_tunnel(options, device), device, {out, true}); }

  void use_drawing(Extent size, const std::function<bool(Vec2)>& inside) {
    options.input = scratch.path() / "drawing.png";
    save_png(options.input, draw(size, inside));
  }

  io::ScratchFolder scratch;
  fs::path out = scratch.path() / "out";
  jobs::TunnelOptions options;
};

// Park, Kwon & Choi (1998) give Cd 1.33; Qu et al. (2013) give St 0.165 and an rms lift of 0.222.
TEST_P(Tunnel, ADiscAtRe100HasThePublishedDragAndStrouhalNumber) {
  options.reynolds = 100;
  const report::Summary s = run();
  EXPECT_EQ(s.status, Status::ok);
  EXPECT_TRUE(s.figures.settled);
  EXPECT_NEAR(value(s.figures.drag), 1.33, 0.05 * 1.33);
  EXPECT_NEAR(value(s.figures.strouhal), 0.165, 0.03 * 0.165);
  EXPECT_NEAR(value(s.figures.lift), 0, 0.003);
  EXPECT_NEAR(s.figures.lift_rms.value_or(0), 0.222, 0.1 * 0.222);
  EXPECT_NEAR(s.blockage.value_or(0), 0.05, 1e-4);
  EXPECT_NEAR(s.figures.mass_imbalance.value_or(1), 0, 1e-4);
}

// Dennis & Chang (1970) give Cd 2.045 in open flow. The sides raise it.
TEST_P(Tunnel, ADiscAtRe20IsSteady) {
  options.reynolds = 20;
  const report::Summary s = run();
  EXPECT_EQ(s.status, Status::ok);
  EXPECT_TRUE(s.figures.steady && s.figures.settled);
  EXPECT_FALSE(s.figures.strouhal);
  EXPECT_THAT(value(s.figures.drag), testing::AllOf(testing::Gt(2.045), testing::Lt(1.08 * 2.045)));
}

TEST_P(Tunnel, AFilledAndAnOutlinedDiscAgree) {
  options.reynolds = 100;
  options.resolution = 12;
  const report::Summary filled = run();
  use_drawing({150, 110}, [](Vec2 p) { return std::abs(std::hypot(p.x - 60.2, p.y - 55.7) - 45) < 1.5; });
  const report::Summary outlined = run();
  EXPECT_NEAR(value(outlined.figures.drag) / value(filled.figures.drag), 1, 0.003);
  EXPECT_NEAR(value(outlined.figures.strouhal) / value(filled.figures.strouhal), 1, 0.003);
}

TEST_P(Tunnel, NoReynoldsNumberFromOneToAMillionBlowsUp) {
  // A cup with sharp lips, open to the stream, on a coarse grid.
  use_drawing({64, 64}, [](Vec2 p) { return p.x > 30 && std::abs(std::hypot(p.x - 30, p.y - 32) - 26) < 1.5; });
  options.resolution = 12;
  options.steps = 9600;
  for (const double reynolds : {1.0, 1e2, 1e4, 1e6}) {
    options.reynolds = reynolds;
    const report::Summary s = run();
    EXPECT_EQ(s.status, Status::ok) << reynolds;
    EXPECT_THAT(value(s.figures.drag), testing::AllOf(testing::Gt(1), testing::Lt(20))) << reynolds;
  }
}

TEST_P(Tunnel, PhysicalUnitsOnlyRescaleTheAnswer) {
  options.resolution = 10;
  options.steps = 2400;
  options.precision = Precision::float64;
  options.reynolds = 100;
  options.probes = {{2, 0.5}};
  const report::Summary unit = run();
  options.reynolds.reset();
  options.length = 0.005;
  options.speed = 0.02;
  options.fluid = "water";
  options.probes = {{0.01, 0.0025}};
  const report::Summary water = run();
  EXPECT_NEAR(water.reynolds().value_or(0), 100, 1e-9);
  EXPECT_NEAR(value(water.figures.drag), value(unit.figures.drag), 1e-8);
  EXPECT_NEAR(water.figures.drag_force.value_or(0), value(unit.figures.drag) * 0.5 * 1000 * 0.02 * 0.02 * 0.005, 1e-10);
  EXPECT_NEAR(water.probes.at(0).last.velocity.x, 0.02 * unit.probes.at(0).last.velocity.x, 1e-9);
  EXPECT_NEAR(water.probes.at(0).last.pressure, 1000 * 0.02 * 0.02 * unit.probes.at(0).last.pressure, 1e-8);
}

TEST_P(Tunnel, AnAirfoilLiftsWhenItsNoseIsUp) {
  options.input = source_path("examples/naca2412.dat");
  options.reynolds = 300;
  options.resolution = 30;
  options.time = 10;
  for (const double angle : {8, -8}) {
    options.angle = angle;
    EXPECT_THAT(value(run().figures.lift) / angle, testing::AllOf(testing::Gt(0.03), testing::Lt(0.08))) << angle;
  }
}

TEST_P(Tunnel, ClassicGivesItsKnownAnswers) {
  struct Answer {
    Cell node;  // counted from 1
    double density, x, y;
  };
  constexpr std::array answers{
      Answer{{10, 32}, 1.022909, 0.083811, 0.004824}, Answer{{20, 30}, 1.035642, 0.001845, -0.001984},
      Answer{{48, 16}, 1.001016, 0.137687, 0.011962}, Answer{{90, 32}, 1.001199, 0.101014, -0.002264}};
  use_drawing({32, 32}, [](Vec2 p) { return Box2{{12, 10}, {20, 18}}.contains(p); });
  options.classic = true;
  options.threshold = 100;
  options.steps = 1000;
  for (const Answer& answer : answers)
    options.probes.push_back({0.01 * (answer.node.x - 0.5), 0.01 * (answer.node.y - 0.5)});
  for (const Precision precision : {Precision::float32, Precision::float64}) {
    options.precision = precision;
    const report::Summary s = run();
    ASSERT_EQ(s.grid.cells, (Extent{96, 64}));
    EXPECT_EQ(s.solid_cells, 64);
    EXPECT_NEAR(s.reynolds().value_or(0), 16, 1e-9);
    const std::vector<float> velocity = read_vti_array(out / "fields.vti", "velocity");
    for (std::size_t i = 0; i < answers.size(); ++i) {  // a lattice speed is 10 m/s; the table has six decimals
      EXPECT_NEAR(1 + 3 * s.probes[i].last.pressure / 100, answers[i].density, 2e-6);
      EXPECT_NEAR(s.probes[i].last.velocity.x / 10, answers[i].x, 2e-6);
      EXPECT_NEAR(s.probes[i].last.velocity.y / 10, answers[i].y, 2e-6);
      EXPECT_NEAR(velocity[3 * s.grid.cells.index(answers[i].node + Cell{-1, -1}) + 1] / 10, answers[i].y, 2e-6);
    }
  }
}

TEST_P(Tunnel, ClassicRunsAPublishedDrawing) {
  options.input = outside_path("inputs/pictures/fsm.png");
  if (!fs::exists(options.input)) GTEST_SKIP() << "set TAILRACE_TEST_DATA to find " << options.input;
  options.classic = true;
  options.threshold = 400;
  options.steps = 1000;
  const report::Summary s = run();
  EXPECT_EQ(s.status, Status::ok);
  EXPECT_EQ(s.grid.cells, (Extent{2400, 1470}));
  EXPECT_EQ(s.solid_cells, 272863);
}

TEST_P(Tunnel, ClassicHasNoLimitOf8192) {
  use_drawing({7000, 4}, [](Vec2 p) { return p.x > 6990 && p.y < 2; });
  options.classic = true;
  options.steps = 10;
  const report::Summary s = run();
  EXPECT_EQ(s.grid.cells, (Extent{21000, 8}));
  EXPECT_EQ(s.solid_cells, 20);
}

TEST_P(Tunnel, AStartIsNotTakenForASettledFlow) {
  options.reynolds = 100;
  options.resolution = 10;
  for (const double time : {15, 20, 30}) {
    options.time = time;
    const report::Summary s = run();
    EXPECT_EQ(s.status, Status::ok);
    EXPECT_FALSE(s.figures.settled) << time;
    EXPECT_THAT(s.warnings, Contains(HasSubstr("have not settled"))) << time;
  }
}

TEST_P(Tunnel, ClassicWaitsForSheddingThatGrowsFromRoundingErrors) {
  use_drawing({80, 80}, [](Vec2 p) { return std::hypot(p.x - 40, p.y - 40) < 25; });
  options.classic = true;
  const report::Summary s = run();
  EXPECT_EQ(s.status, Status::ok);
  EXPECT_FALSE(s.figures.steady);
  EXPECT_GT(s.figures.lift_rms.value_or(0), 0.1);
}

TEST_P(Tunnel, SaysSoWhenItGivesUpOnSettling) {
  options.reynolds = 100;
  options.resolution = 8;
  jobs::Job tunnel = plan_tunnel(options, device);
  Case::Time& time = tunnel.description.time;
  time.settling = 1000 * time.step.value_or(0);
  time.limit = 2100 * time.step.value_or(0);
  const report::Summary s = run_job(tunnel, device, {out});
  EXPECT_EQ(s.status, Status::not_converged);
  EXPECT_EQ(s.steps, 2100);
  EXPECT_THAT(s.warnings, Contains(HasSubstr("have not settled")));
}

TEST_P(Tunnel, TheBenchmarkReportsEveryCase) {
  std::vector<report::Measurement> results;
  jobs::bench_flow2d(
      {.device = device, .deliver = [&](const report::Measurement& m) { results.push_back(m); }, .shrink = 6});
  ASSERT_GE(results.size(), 6);
  EXPECT_THAT(results[0].case_name, HasSubstr(device.is_gpu() ? "1365x682 trt" : "682x682 trt single, 1 thread"));
  EXPECT_THAT(results[0].bytes_per_cell.value_or(0), testing::AllOf(testing::Gt(72), testing::Le(90)));
  EXPECT_EQ(std::ranges::count_if(results, [](const auto& m) { return m.kernel_ratio.has_value(); }), 1);
}

TEST_P(Tunnel, The3dBenchmarkReportsEveryCollision) {
  std::vector<report::Measurement> results;
  jobs::bench_flow3d(
      {.device = device, .deliver = [&](const report::Measurement& m) { results.push_back(m); }, .shrink = 4});
  ASSERT_EQ(results.size(), device.is_gpu() ? 6 : 5);
  EXPECT_THAT(results[0].case_name, HasSubstr(device.is_gpu() ? "128x128x128 D3Q19 trt" : "64x48x48 D3Q19 trt"));
  EXPECT_THAT(results[1].case_name, HasSubstr("D3Q19 trt half"));
  EXPECT_NEAR(results[1].bytes_per_cell.value_or(0) / results[0].bytes_per_cell.value_or(0), 0.5, 0.06);
  EXPECT_THAT(results[4].case_name, HasSubstr("D3Q27 cumulant single"));
}

// Johnson & Patel (1999) give Cd 1.58 at Re 50. This tunnel is small and coarse; `make validate` runs a proper one.
TEST_P(Tunnel, ASphereFromAnStlHasAboutThePublishedDrag) {
  options.input = source_path("examples/shapes/sphere.stl");
  options.reynolds = 50;
  options.resolution = 10;
  options.blockage = 0.025;
  options.time = 16;
  options.probes = {{-0.5, 0, 0}};
  const report::Summary s = run();
  EXPECT_THAT(value(s.figures.drag), testing::AllOf(testing::Gt(1.58), testing::Lt(1.15 * 1.58)));
  EXPECT_NEAR(value(s.figures.lift), 0, 0.01);
  EXPECT_NEAR(s.reference_area.value_or(0), 0.785, 0.004);
  EXPECT_NEAR(s.probes.at(0).last.pressure, 0.6, 0.1);
  EXPECT_THAT(io::read_file(out / "report.html"),
              testing::AllOf(HasSubstr("Q criterion"), HasSubstr("slice across y")));
}

TEST_P(Tunnel, ARodAtAHighReynoldsNumberDoesNotBlowUp) {
  options.input = source_path("examples/shapes/pipe.stl");
  options.reynolds = 1e7;
  options.resolution = 30;
  options.angle = 60;
  options.blockage = 0.05;
  options.steps = 1500;
  const report::Summary s = run();
  EXPECT_EQ(s.collision, "cumulant");
  EXPECT_EQ(s.status, Status::ok);
  EXPECT_THAT(value(s.figures.drag), testing::AllOf(testing::Gt(0.3), testing::Lt(2)));
  EXPECT_GT(value(s.figures.lift), 0.1);
}

TEST_P(Tunnel, ItsCaseFileRepeatsTheRunBitForBit) {
  options.steps = 150;
  const auto expect_repeat = [&] {
    static_cast<void>(run());
    const fs::path again = scratch.path() / "again";
    static_cast<void>(
        run_job(jobs::plan_case(open_case_file(out / "case.toml"), out / "case.toml"), device, {again, true}));
    for (const char* name : {"forces.csv", "fields.vti", "case.toml"}) {
      EXPECT_TRUE(io::read_file(out / name) == io::read_file(again / name)) << options.input << ": " << name;
    }
  };
  options.classic = true;
  expect_repeat();
  options.classic = false;
  options.reynolds = 100;
  options.resolution = 9;
  options.angle = 17;
  options.blockage = 0.1;
  expect_repeat();
  options.input = source_path("examples/shapes/sphere.stl");
  expect_repeat();
}

INSTANTIATE_TEST_SUITE_P(, Tunnel, each_device, backend_name);

}  // namespace
}  // namespace tailrace::test
