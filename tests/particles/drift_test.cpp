// Molecules in computed flows.
#include <numbers>

#include "support/molecules.hpp"

namespace tailrace::test {
namespace {

using particles::Molecule;

class Drift : public MoleculeRunner {
 protected:
  /// Of the molecules in each cell, against as many in every fluid one.
  double unevenness() {
    const geometry::Voxels& voxels = simulation->domain().voxels;
    const Grid& grid = voxels.grid();
    std::vector<double> counts(grid.cells.count()), expected(counts.size());
    const std::vector<Molecule> all = simulation->cloud().molecules();
    for (const Molecule& m : all) {
      const Vec3 at = (m.position - grid.origin) / grid.cell_size;
      ++counts.at(grid.cells.index({static_cast<int>(at.x), static_cast<int>(at.y), static_cast<int>(at.z)}));
    }
    for (std::int64_t i = 0; i < grid.cells.count(); ++i) {
      const bool solid = voxels.solid(grid.cells.cell(i));
      expected[i] = solid ? 0 : static_cast<double>(all.size()) / static_cast<double>(voxels.fluid_cells());
      EXPECT_TRUE(!solid || counts[i] == 0);
    }
    return misfit(counts, expected);
  }
};

TEST_P(Drift, AUniformCloudStaysUniformPastAnObstacle) {
  for (const auto& [depth, middle, diffusivity] : {std::array{"", "", "0"}, {"", "", "1e-3"}, {", 1", ", 0.4", "0"}}) {
    finish(fmt::format(R"(
      geometry = {{ size = [2, 1{0}], cells = 24, solid = [{{ shape = "sphere", center = [1, 0.45{1}], radius = 0.25 }}] }}
      fluid = {{ density = 1, viscosity = "0.05 m^2/s" }}
      flow.acceleration = [1.5, 0{3}]
      boundary = {{ left = "periodic", right = "periodic" }}
      species.A = {{ diffusivity = {2}, particles = 400000 }}
      time = {{ step = 0.4, end = 10 }})",
                       depth, middle, diffusivity, *depth == 0 ? "" : ", 0"));
    EXPECT_GT(simulation->cloud().census(0).mean_displacement.x, 2);
    EXPECT_EQ(count(0), 400000);
    EXPECT_LT(std::abs(unevenness()), 4);
  }
}

TEST_P(Drift, TaylorDispersionInASlit) {
  const report::ParticleSummary s =
      run_whole(replaced(replaced(example("particles/dispersion"), "400 um", "40 um"), "200000", "100000"));
  auto table = read_csv(out / "displacement.csv");
  const std::size_t from = table["time"].size() / 6;
  const auto slope = [&](const char* name) {
    return (table[name].back() - table[name].at(from)) / (table["time"].back() - table["time"][from]);
  };
  EXPECT_NEAR(slope("dye_mean_x"), 2e-4, 1e-6);
  const double wanted = 1e-9 * (1 + 20.0 * 20 / 210);
  EXPECT_NEAR(slope("dye_variance_x") / 2, wanted, 0.03 * wanted);
  EXPECT_THAT(s.warnings, testing::IsEmpty());
}

constexpr const char* channel = R"(
  geometry = { size = [2, 1], cells = 32, solid = [{ shape = "sphere", center = [1, 0.45], radius = 0.2 }] }
  fluid = { density = 1, viscosity = "0.1 m^2/s" }
  boundary = { left = { type = "flow_rate", flow_rate = 0.5 }, right = "pressure" }
)";

TEST_P(Drift, TheMeanResidenceTimeIsVolumeOverFlowRate) {
  const report::ParticleSummary s = run_whole(channel + std::string(R"(
    species.A = { diffusivity = 0.01, particles = 0 }
    release = [{ species = "A", port = "left", particles = 20000 }]
    time = { step = 0.05, end = 60 })"));
  ASSERT_EQ(s.exits.size(), 1);
  EXPECT_EQ(s.exits[0].surface, "right1");
  EXPECT_EQ(s.exits[0].count, 20000);
  expect_estimate(s.exits[0].mean_age, s.fluid_volume / 0.5, std::sqrt(s.exits[0].age_variance / 20000));
}

// Only molecules that enter in proportion to the flux, and at all moments of a step, keep the concentration even.
TEST_P(Drift, AnInletKeepsUpItsConcentration) {
  finish(channel + std::string(R"(
    species.A = { diffusivity = 0, particles = 375000 }
    release = [{ species = "A", port = "left1", concentration = 200000 }]
    time = { step = 0.3, end = 6 })"));
  expect_estimate(static_cast<double>(simulation->cloud().released(0)) - 375000, 6e5, std::sqrt(6e5));
  expect_estimate(count(0), 2e5 * simulation->vessel().volume(), std::sqrt(375000));
  EXPECT_LT(std::abs(unevenness()), 4);
}

TEST_P(Drift, NoneLeavesThroughALidThatOnlySlides) {
  finish(R"(
    geometry = { size = [1, 1], cells = 20 }
    fluid = { density = 1, viscosity = "0.1 m^2/s" }
    boundary.top = { type = "velocity", velocity = [1, 0] }
    species.A = { diffusivity = 0.001, particles = 50000 }
    time = { step = 0.2, end = 10 })");
  EXPECT_EQ(count(0), 50000);
  EXPECT_LT(std::abs(unevenness()), 4);
}

TEST_P(Drift, AnUnsteadyFlowCarriesMoleculesToAndFro) {
  particles::Cloud& cloud = start(R"toml(
    geometry = { size = [1, 0.5], cells = 16 }
    fluid = { density = 1, viscosity = "0.01 m^2/s" }
    flow.acceleration = ["cos(t)", 0]
    boundary.all = "periodic"
    species.A = { diffusivity = 0, particles = 100 }
    time = { step = 0.05, end = 6 })toml");
  for (int i = 0; i < 4; ++i) {
    ASSERT_FALSE(simulation->advance(30));
    EXPECT_NEAR(cloud.census(0).mean_displacement.x, 1 - std::cos(cloud.time()), 0.01);
  }
}

INSTANTIATE_TEST_SUITE_P(, Drift, each_device, backend_name);

}  // namespace
}  // namespace tailrace::test
