// Diffusion and walls, against exact solutions.
#include <numbers>

#include "support/molecules.hpp"

namespace tailrace::test {
namespace {

using particles::Molecule;
using Diffusion = MoleculeRunner;
constexpr double pi = std::numbers::pi;

TEST_P(Diffusion, DisplacementGrowsThroughManyPeriods) {
  constexpr double molecules = 40000, time = 50;
  for (const char* generator : {"philox", "mt607"}) {
    for (const int dimensions : {2, 3}) {
      particles::Cloud& cloud = finish(fmt::format(R"(
        geometry.size = [1, 0.7{}]
        boundary.all = "periodic"
        species = {{ A = {{ diffusivity = 1, particles = 40000 }}, B = {{ diffusivity = 0.01, particles = 40000 }} }}
        particles.generator = "{}"
        time = {{ step = 0.5, end = 50 }})",
                                                   dimensions == 3 ? ", 1.3" : "", generator));
      for (const int species : {0, 1}) {
        const particles::Census census = cloud.census(species);
        const double variance = 2 * (species == 0 ? 1 : 0.01) * time;
        for (int axis = 0; axis < dimensions; ++axis) {
          expect_estimate(census.mean_square_displacement[axis], variance, variance * std::sqrt(2 / molecules));
          EXPECT_NEAR(census.mean_displacement[axis], 0, 4 * std::sqrt(variance / molecules));
        }
      }
    }
  }
}

TEST_P(Diffusion, ACosineDecaysBetweenReflectingWallsAtAnyStep) {
  for (const int steps : {1, 20}) {
    std::vector<double> waves;
    for (const Molecule& m : finish(fmt::format(R"(
        geometry.size = [1, 1, 1]
        species.A = {{ diffusivity = 1, particles = 0 }}
        release = [{{ species = "A", particles = 200000, at = [0.1, 0.5, 0.5] }}]
        time = {{ step = {}, end = 0.1 }})",
                                                0.1 / steps))
                                 .molecules())
      waves.push_back(std::cos(pi * m.position.x));
    const Moments moments(waves);
    expect_estimate(moments.mean, std::cos(0.1 * pi) * std::exp(-0.1 * pi * pi), moments.error());
  }
}

TEST_P(Diffusion, SurvivalAtAWallIsExactAtAnyStep) {
  const double z = 0.3 / std::sqrt(0.4);
  const auto survival = [&](double kappa) {
    const double x = z + kappa * std::sqrt(0.1);
    return std::erf(z) + std::exp(x * x - z * z) * std::erfc(x);
  };
  for (const auto& [absorb, wanted] : {std::pair{"true", std::erf(z)}, {"1", survival(1)}, {"10", survival(10)}}) {
    for (const char* grid : {"", "geometry.cell = 0.25"}) {
      for (const double step : {0.1, 0.01}) {
        SCOPED_TRACE(fmt::format("{} {} {}", absorb, grid, step));
        finish(fmt::format(R"(
          geometry.size = [4, 1, 1]
          {}
          boundary.left = {{ type = "wall", absorb = {} }}
          species.A = {{ diffusivity = 1, particles = 0 }}
          release = [{{ species = "A", particles = 200000, at = [0.3, 0.5, 0.5] }}]
          time = {{ step = {}, end = 0.1 }})",
                           grid, absorb, step));
        expect_share(200000 - count(0), 200000, 1 - wanted);
      }
    }
  }
}

TEST_P(Diffusion, FirstPassageTimesAndExitsMatchTheory) {
  const report::ParticleSummary s = run_whole(R"(
    geometry.size = [1, 1]
    boundary = { left = "absorbing", right = "absorbing" }
    species.A = { diffusivity = 0.5, particles = 0 }
    release = [{ species = "A", particles = 100000, at = [0.25, 0.5], time = 1 }]
    time = { step = 0.002, end = 5 })");
  ASSERT_EQ(s.exits.size(), 2);
  EXPECT_EQ(s.exits[0].surface, "left1");
  expect_share(static_cast<double>(s.exits[1].count), 1e5, 0.25);
  expect_estimate(s.mean_age(true).value_or(0), 0.25 * 0.75, 0.2 / std::sqrt(1e5));
  // Of those that end on the right: (1 − x²) / 6D.
  expect_estimate(s.exits[1].mean_age, (1 - 0.0625) / 3, std::sqrt(s.exits[1].age_variance / 25000));

  auto ages = read_csv(out / "ages.csv");
  double total = 0, sum = 0;
  for (std::size_t i = 0; i < ages["age_to"].size(); ++i) {
    total += ages["A_absorbed"][i];
    sum += ages["A_absorbed"][i] * (ages["age_from"][i] + ages["age_to"][i]) / 2;
  }
  EXPECT_EQ(total, 1e5);
  EXPECT_NEAR(sum / total, s.mean_age(true).value_or(0), 2e-4);
}

// Slow uptake goes by the area, which the steps of the cells would overstate by half.
TEST_P(Diffusion, ACurvedSolidTakesUpByItsTrueArea) {
  finish(R"(
    geometry = { size = [1, 1, 1], cells = 24, solid = [{ shape = "sphere", center = [0.5, 0.5, 0.5], radius = 0.3, absorb = { A = 0.1 } }] }
    species = { A = { diffusivity = 3, particles = 200000 }, B = { diffusivity = 3, particles = 1000 } }
    time = { step = 0.02, end = 1 })");
  EXPECT_EQ(count(1), 1000);
  expect_share(200000 - count(0), 200000, 1 - std::exp(-0.1 * 4 * pi * 0.09 / simulation->vessel().volume()));
}

TEST_P(Diffusion, NoneOfAMillionCrossesADiagonalWallOrEndsInASolid) {
  // Cells that touch only at their corners, and a plate that holds no cell at all.
  for (const char* points : {"[[-1.4, -1], [-0.6, -1], [33.4, 33], [32.6, 33]]", "[[-1, -1.3], [33, 32.7]]"}) {
    const std::vector<Molecule> all = finish(fmt::format(R"(
      geometry = {{ size = [32, 32, 4], cell = 1, solid = [{{ shape = "polygon", points = {} }}] }}
      species.A = {{ diffusivity = 8, particles = 0 }}
      release = [{{ species = "A", particles = 1000000, at = [14.5, 15.5, 2] }}]
      time = {{ step = 1, steps = 12 }})",
                                                         points))
                                          .molecules();
    ASSERT_EQ(all.size(), 1'000'000);
    const int gap = simulation->domain().voxels.fluid_cells() == 31LL * 32 * 4 ? 1 : 0;
    EXPECT_EQ(gap, points[4] == '.' ? 1 : 0);
    EXPECT_EQ(std::ranges::count_if(
                  all, [&](const Molecule& m) { return std::floor(m.position.y) < std::floor(m.position.x) + gap; }),
              0);
    EXPECT_GT(simulation->cloud().census(0).mean_square_displacement.x, 30);
  }
}

TEST_P(Diffusion, ReleasesFillTheirRegions) {
  particles::Cloud& cloud = start(R"(
    geometry = { size = [10, 10, 10], cell = 1, solid = [{ shape = "box", min = [0, 0, 0], max = [3, 10, 10] }] }
    species = { box = { diffusivity = 0, particles = 0 }, ball = { diffusivity = 0, particles = 0 }, late = { diffusivity = 0, particles = 0 } }
    release = [{ species = "box", particles = 50000, min = [1, 2.5, 4], max = [5.5, 3.5, 4] },
               { species = "ball", particles = 50000, center = [6, 5, 5], radius = 2.5 },
               { species = "late", rate = 20000, time = 1.5, until = 4.25 }]
    time = { step = 1, end = 6 })");
  std::vector<double> along, squares;
  for (const Molecule& m : cloud.molecules()) {
    const Vec3 offset = m.position - Vec3{6, 5, 5};
    m.species == 0 ? along.push_back(m.position.x) : squares.push_back(dot(offset, offset));
    ASSERT_TRUE(m.species == 1 || (std::abs(m.position.y - 3) <= 0.5 && std::abs(m.position.z - 4) < 1e-6));
  }
  EXPECT_GE(std::ranges::min(along), 3);
  expect_estimate(Moments(along).mean, 4.25, Moments(along).error());
  EXPECT_LE(std::ranges::max(squares), 6.2501);
  expect_estimate(Moments(squares).mean, 0.6 * 6.25, Moments(squares).error());
  cloud.advance(1);
  EXPECT_EQ(count(2), 0);
  cloud.advance(5);
  expect_estimate(count(2), 55000, std::sqrt(55000));
}

INSTANTIATE_TEST_SUITE_P(, Diffusion, each_device, backend_name);

}  // namespace
}  // namespace tailrace::test
