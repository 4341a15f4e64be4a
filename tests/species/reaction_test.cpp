#include "support/backends.hpp"
#include "support/foam.hpp"
#include "support/transport.hpp"

namespace tailrace::test {
namespace {

using species::Reaction;
using species::Solver;
using Reactions = OnBackend;

/// One closed cell of density 1, with an inert species last. Gives the mass fractions after `steps` steps.
std::vector<double> batch(const Device& device, const std::vector<Reaction>& reactions,
                          const std::vector<double>& masses, std::vector<double> start, double step, int steps = 1,
                          double temperature = 300) {
  const Vessel vessel({1, 1, 1});
  const int count = static_cast<int>(start.size());
  Solver solver(device, vessel.geometry,
                {.species = count + 1, .inert = count, .molar_masses = masses, .reactions = reactions}, vessel.flux);
  solver.set_temperature(std::vector{temperature});
  for (int i = 0; i < count; ++i) solver.set_values(i, std::vector{start[i]});
  for (int i = 0; i < steps; ++i) EXPECT_TRUE(solver.advance(step).converged());
  for (int i = 0; i < count; ++i) start[i] = solver.values(i).cells[0];
  return start;
}

TEST_P(Reactions, FollowTheirRateLaws) {
  const double k = 2e3 * std::sqrt(800.0) * std::exp(-8000.0 / 800);
  EXPECT_NEAR(batch(device, {{{{0, 1, 1}}, {{1, 1, 1}}, 2e3, 0.5, 8000}}, {7, 7}, {0.5, 0}, 0.1, 4, 800)[0],
              0.5 * std::exp(-0.4 * k), 2e-5);
  // 2A → B, so c = c₀/(1 + 2 k c₀ t) with c = Y/4.
  EXPECT_NEAR(batch(device, {{{{0, 2, 2}}, {{1, 1, 1}}, 30}}, {4, 8}, {0.8, 0}, 1)[0], 0.8 / (1 + 2 * 30 * 0.2), 2e-5);
  // Of order ½, √c falls at k/2 until nothing is left.
  const std::vector<Reaction> root{{{{0, 1, 0.5}}, {{1, 1, 1}}, 1}};
  EXPECT_NEAR(batch(device, root, {1, 1}, {0.64, 0}, 1)[0], 0.09, 5e-5);
  EXPECT_NEAR(batch(device, root, {1, 1}, {0.64, 0}, 5)[1], 0.64, 1e-12);
}

/// Robertson's problem at t = 40, as Hairer & Wanner give it.
TEST_P(Reactions, SolveRobertsonsStiffSystemInOneStep) {
  const std::vector<Reaction> reactions{{{{0, 1, 1}}, {{1, 1, 1}}, 0.04},
                                        {{{1, 2, 2}}, {{1, 1, 1}, {2, 1, 1}}, 3e7},
                                        {{{1, 1, 1}, {2, 1, 1}}, {{0, 1, 1}, {2, 1, 1}}, 1e4}};
  const std::vector<double> y = batch(device, reactions, {1, 1, 1}, {1, 0, 0}, 40);
  EXPECT_NEAR(y[0], 0.7158271, 1e-4);
  EXPECT_NEAR(y[1], 9.185535e-6, 5e-9);
  EXPECT_NEAR(y[0] + y[1] + y[2], 1, 1e-14);
}

TEST_P(Reactions, ReachAFastEquilibrium) {
  for (const double k : {1e3, 1e9, 1e15}) {
    const std::vector<double> y =
        batch(device, {{{{0, 1, 1}}, {{1, 2, 2}}, k}, {{{1, 2, 2}}, {{0, 1, 1}}, 5 * k}}, {2, 1}, {0.6, 0}, 1);
    EXPECT_NEAR(y[0] / 2, 5 * y[1] * y[1], 1e-8) << k;
    EXPECT_NEAR(y[0] + y[1], 0.6, 1e-14) << k;
  }
}

/// 2H₂ + O₂ → 2H₂O where two halves of a stirred vessel meet.
TEST_P(Reactions, StayPositiveAndConserveElementsHoweverStiff) {
  for (const double k : {1e2, 1e8, 1e16}) {
    Vessel vessel({12, 8, 1});
    vessel.stir([](Vec3 p) { return p.x * (1 - p.x) * p.y * (1 - p.y); });
    Solver solver(device, vessel.geometry,
                  {.species = 4,
                   .inert = 3,
                   .tolerances = {{.absolute = 1e-14}},
                   .molar_masses = {2, 32, 18},
                   .reactions = {{{{0, 2, 1}, {1, 1, 1}}, {{2, 2, 2}}, k}}},
                  vessel.flux);
    for (int i = 0; i < 4; ++i) solver.set_diffusivity(i, vessel.uniform(0.05));
    solver.set_values(0, vessel.field([](Vec3 p) { return p.x < 0.5 ? 0.04 : 0; }).cells);
    solver.set_values(1, vessel.field([](Vec3 p) { return p.x < 0.5 ? 0 : 0.32; }).cells);
    solver.set_values(3, vessel.field([](Vec3 p) { return p.x < 0.5 ? 0.96 : 0.68; }).cells);
    for (int step = 0; step < 8; ++step) ASSERT_TRUE(solver.advance(0.2).converged()) << k;
    const std::vector<double> hydrogen = solver.values(0).cells, oxygen = solver.values(1).cells,
                              water = solver.values(2).cells;
    EXPECT_NEAR(vessel.integral(hydrogen) + vessel.integral(water) / 9, 0.02, 1e-12) << k;
    EXPECT_NEAR(vessel.integral(oxygen) + vessel.integral(water) * 8 / 9, 0.16, 1e-12) << k;
    EXPECT_GT(vessel.integral(water), 0.01);
    for (int cell = 0; cell < vessel.mesh.cells; ++cell) {
      EXPECT_GE(std::min(hydrogen[cell], oxygen[cell]), 0);
      EXPECT_LT(hydrogen[cell] * oxygen[cell] * k, 1e7);
    }
  }
}

/// Diffusion into a slab that consumes it settles to cosh(3(1 − x))/cosh 3, but for an error of splitting.
TEST_P(Reactions, BalanceDiffusionToFirstOrderInTheStep) {
  const Vessel vessel({50, 1, 1});
  const auto error = [&](int steps) {
    Solver solver(device, vessel.geometry,
                  {.species = 3,
                   .inert = 2,
                   .tolerances = {{.absolute = 1e-10}},
                   .molar_masses = {5, 5},
                   .reactions = {{{{0, 1, 1}}, {{1, 1, 1}}, 9}}},
                  vessel.flux);
    solver.set_density(vessel.uniform(2).cells);
    solver.set_values(2, vessel.uniform(1).cells);
    for (int i = 0; i < 3; ++i) {
      solver.set_diffusivity(i, vessel.uniform(2));
      solver.set_conditions(i, vessel.fixed([=](Vec3 p) { return p.x > 0 ? open_face : i == 1 ? 0 : 0.5; }));
    }
    for (int step = 0; step < steps; ++step) EXPECT_TRUE(solver.advance(1.0 / steps).converged());
    return largest_difference(solver.values(0).cells,
                              vessel.field([](Vec3 p) { return 0.5 * std::cosh(3 * (1 - p.x)) / std::cosh(3); }).cells);
  };
  const double coarse = error(200), fine = error(400);
  EXPECT_LT(fine, 0.5 * 9 / 400 * 1.1);
  EXPECT_NEAR(coarse / fine, 2, 0.1);
}

INSTANTIATE_TEST_SUITE_P(, Reactions, each_device, backend_name);

}  // namespace
}  // namespace tailrace::test
