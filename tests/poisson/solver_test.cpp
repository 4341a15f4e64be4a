#include <gmock/gmock.h>

#include <numbers>
#include <numeric>

#include "poisson/host_problem.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/property.hpp"

namespace tailrace::test {
namespace {

using poisson::Method;
using poisson::no_value;
using poisson::Side;
using testing::AllOf;
using testing::HasSubstr;
using End = poisson::Solution::End;
using Poisson = OnBackend;

constexpr Side periodic{Side::Kind::periodic};

double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
  return std::transform_reduce(
      a.begin(), a.end(), b.begin(), 0.0, [](double p, double q) { return std::isnan(q) || q > p ? q : p; },
      [](double p, double q) { return std::abs(p - q); });
}

TEST_P(Poisson, BorderedSquaresHaveTheExactValues) {
  const std::array<Cell, 7> places{{{1, 1}, {2, 2}, {256, 2}, {10, 10}, {384, 128}, {256, 256}, {510, 510}}};
  const std::array<std::array<double, 8>, 2> exact{
      {{3.933118366, 5.011667128, 7.443744901, 6.073441449, 6.000161015, 5.999982593, 7.215595040, 5.999905822},
       {6, 7.931379221, 3.240441799, 5.959151676, 5.999573053, 5.999810690, 7.215595036, 5.999496152}}};
  for (const int border : {1, 2}) {
    HostProblem p({512, 512});
    p.held = p.sample([&](Cell c) {
      return std::min(c.x, c.y) < border || std::max(c.x, c.y) == 511 ? (512 * c.y + c.x) % 13 : no_value;
    });
    const std::vector<double> u = p.solve(device).u;
    for (std::size_t i = 0; i < places.size(); ++i)
      EXPECT_NEAR(u[p.cells.index(places[i])], exact[border - 1][i], 1e-7) << i;
    EXPECT_NEAR(std::accumulate(u.begin(), u.end(), 0.0) / (512 * 512), exact[border - 1].back(), 1e-7);
  }
}

/// u = e^x + (1 − x)² x² cos(πy/2) cos(πz) with k = 2 + cos(πy/2), on 1 × 2 × 2, with every kind of side.
double manufactured_error(const Device& device, int n, bool solid) {
  constexpr double pi = std::numbers::pi;
  HostProblem p({n, 3 * n / 2, solid ? n + 1 : 1});
  p.spacing = {1.0 / n, 2.0 / p.cells.y, 2.0 / p.cells.z};
  p.sides = {Side::fixed(1), {Side::Kind::robin, 2, 3, 5 * std::numbers::e}, Side::flux(0), Side::flux(0), periodic,
             periodic};
  const auto point = [&](Cell c) {
    return Vec3{(c.x + 0.5) * p.spacing.x, (c.y + 0.5) * p.spacing.y, solid ? (c.z + 0.5) * p.spacing.z : 0};
  };
  p.k = p.sample([&](Cell c) { return 2 + std::cos(pi * point(c).y / 2); });
  p.f = p.sample([&](Cell c) {
    const auto [x, y, z] = point(c);
    const double g = std::pow(x * (1 - x), 2), wave = std::cos(pi * y / 2) * std::cos(pi * z);
    const double laplacian = std::exp(x) + (2 - 12 * x + 12 * x * x - g * pi * pi * (solid ? 1.25 : 0.25)) * wave;
    return -(2 + std::cos(pi * y / 2)) * laplacian - std::pow(pi / 2 * std::sin(pi * y / 2), 2) * g * std::cos(pi * z);
  });
  return largest_difference(p.solve(device, {.tolerance = 1e-11}).u, p.sample([&](Cell c) {
    const auto [x, y, z] = point(c);
    return std::exp(x) + std::pow(x * (1 - x), 2) * std::cos(pi * y / 2) * std::cos(pi * z);
  }));
}

TEST_P(Poisson, AManufacturedSolutionConvergesAtSecondOrder) {
  for (const bool solid : {false, true}) {
    const int n = solid ? 40 : 64;
    EXPECT_NEAR(std::log2(manufactured_error(device, n, solid) / manufactured_error(device, 2 * n, solid)), 2, 0.06)
        << solid;
  }
}

TEST_P(Poisson, LayersAMillionfoldApartAddTheirResistances) {
  HostProblem p({30, 7, 5});
  p.spacing = {1e-3, 2e-3, 4e-3};
  p.k = p.sample([](Cell c) { return c.x / 10 == 1 ? 1 : 1e6; });
  const double flux = 1 / (0.01 + 0.02 / 1e6);
  for (const double offset : {0.0, 300.0, -101325.0}) {
    p.sides[side::left] = Side::fixed(offset + 1), p.sides[side::right] = Side::fixed(offset);
    const Solved s = p.solve(device);
    EXPECT_NEAR(s.u[14] - offset, 1 - flux * (0.01 / 1e6 + 0.0045), 1e-8);
    EXPECT_NEAR(s.inflow[side::left] / (flux * 0.014 * 0.02), 1, 1e-6) << offset;
    EXPECT_NEAR(s.inflow[side::right] / (flux * 0.014 * 0.02), -1, 1e-6) << offset;
  }
}

TEST_P(Poisson, AnOffsetDoesNotSwampASmallSource) {
  HostProblem p({30, 20}, Side::fixed(300));
  p.spacing = {1e-6, 1e-6, 1};
  p.source = {1}, p.conductivity = {400};
  const PerSide<double> inflow = p.solve(device).inflow;
  EXPECT_NEAR(std::accumulate(inflow.begin(), inflow.end(), 0.0) / 6e-10, -1, 1e-6);
}

TEST_P(Poisson, OnlyAFloorNearTheToleranceIsAccepted) {
  HostProblem copper({200, 200}, Side{Side::Kind::robin, 5, 400, 100});
  copper.spacing = {1e-5, 1e-5, 1};
  copper.source = {1e6}, copper.conductivity = {400};
  const Solved s = copper.solve(device);
  EXPECT_EQ(s.end, End::converged);
  EXPECT_NEAR(s.inflow[side::left], -1, 1e-7);  // a quarter of the heat
  EXPECT_EQ(copper.solve(device, {.tolerance = 1e-8}).end, End::stalled);

  HostProblem inclusion({60, 40});
  inclusion.sides[side::left] = Side::fixed(1), inclusion.sides[side::right] = Side::fixed(0);
  inclusion.k = inclusion.sample([](Cell c) { return c.x / 20 == 1 && c.y / 14 == 1 ? 1e14 : 1; });
  EXPECT_NE(inclusion.solve(device).end, End::converged);
}

TEST_P(Poisson, ASourceThatCancelsWithinEachCellIsCompatible) {
  HostProblem p({30, 2});
  p.spacing = {0.1, 0.1, 1};
  p.source = {3};
  p.sides[side::bottom] = p.sides[side::top] = Side::flux(-0.3);
  const Solved s = p.solve(device);
  EXPECT_LT(s.floating.imbalance, 1e-6);
  EXPECT_EQ(s.end, End::converged);
}

TEST_P(Poisson, ARelaxationWhoseResidualRisesAtFirstGoesOn) {
  HostProblem p({100, 4});
  p.source = {1};
  p.sides[side::left] = Side::fixed(0);
  EXPECT_EQ(p.solve(device, {.method = Method::red_black, .tolerance = 0.01}).end, End::converged);
}

HostProblem pick_problem(int longest) {
  HostProblem p({pick(1, longest), pick(1, longest), pick(0, 1) == 0 ? 1 : pick(1, longest)});
  for (int a = 0; a < 3; ++a) {
    p.spacing[a] = 0.01 * pick(2, 7);
    const bool ring = pick(0, 2) == 0;
    for (int end = 0; end < 2; ++end)
      p.sides[2 * a + end] = ring ? periodic
                                  : std::array{Side::fixed(2), Side::flux(0), Side::flux(3),
                                               Side{Side::Kind::robin, 2, 0.1, 1}}[pick(0, 3)];
  }
  const int medium = pick(0, 3), salt = pick(0, 1000);
  p.conductivity = {3};
  p.f = p.sample([&](Cell c) { return 100 * noise(c, salt); });
  if (medium == 1) p.k = p.sample([&](Cell c) { return c == Cell{} || noise(c, salt + 1) < 0.8 ? 2 : 0; });
  if (medium == 2)
    p.k = p.sample([&](Cell c) { return c == Cell{} || noise(c, salt + 1) < 0.9 ? 0.5 + 4 * noise(c, salt + 2) : 0; });
  if (medium > 0 && pick(0, 2) > 0)
    p.held = p.sample([&](Cell c) { return noise(c, salt + 3) < 0.05 ? c.x : no_value; });
  return p;
}

/// In a floating region the plain equations are off by one constant, which is its mean source.
int count_wrong_cells(const HostProblem& p, const Solved& s) {
  const std::vector<double> off = p.sample([&](Cell c) { return p.is_free(c) ? p.imbalance(s.u, c) : no_value; });
  int wrong = 0;
  for (std::int64_t i = 0; i < p.cells.count(); ++i) {
    const Cell c = p.cells.cell(i);
    const double held = p.at(p.held, p.fixed, c);
    if (!p.is_free(c)) wrong += s.u[i] == held || (std::isnan(held) && std::isnan(s.u[i])) ? 0 : 1;
    if (p.is_free(c) && s.floating.regions == 0) wrong += std::abs(off[i]) < 1e-3 ? 0 : 1;
    for (int a = 0; a < 3 && p.is_free(c); ++a) {
      const Cell next = c + side::outward(2 * a + 1);
      if (p.cells.contains(next) && p.is_free(next))
        wrong += std::abs(off[i] - off[p.cells.index(next)]) < 1e-3 ? 0 : 1;
    }
  }
  return wrong;
}

TEST_P(Poisson, AnyProblemSatisfiesThePlainEquations) {
  check_property(300, [&] {
    const HostProblem p = pick_problem(pick(0, 1) == 0 ? 5 : 23);
    const Solved s = p.solve(device, {.tolerance = 1e-11});
    RC_ASSERT(s.end == End::converged);
    RC_ASSERT(s.iterations <= 40);
    RC_ASSERT(count_wrong_cells(p, s) == 0);
  });
}

TEST_P(Poisson, BothRelaxationsSatisfyThemToo) {
  check_property(40, [&] {
    const HostProblem p = pick_problem(5);
    const Solved s =
        p.solve(device, {.method = pick(0, 1) == 0 ? Method::jacobi : Method::red_black, .tolerance = 1e-10});
    RC_ASSERT(s.end == End::converged);
    RC_ASSERT(count_wrong_cells(p, s) == 0);
  });
}

TEST_P(Poisson, RelaxationsConvergeAtTheRatesOfTheory) {
  HostProblem p({24, 24}, Side{Side::Kind::robin, 1, 0.5, 0});
  p.source = {1};
  const auto sweeps = [&](Method method, double tolerance) {
    return static_cast<double>(p.solve(device, {method, tolerance}).iterations);
  };
  const double jacobi = std::log(1e-8) / std::log(std::cos(std::numbers::pi / 25));
  EXPECT_NEAR((sweeps(Method::jacobi, 1e-10) - sweeps(Method::jacobi, 1e-2)) / jacobi, 1, 0.05);
  EXPECT_NEAR((sweeps(Method::red_black, 1e-10) - sweeps(Method::red_black, 1e-2)) / jacobi, 0.5, 0.03);
}

TEST_P(Poisson, EachFloatingRegionGetsAMeanOfZeroAndItsImbalanceIsFound) {
  HostProblem p({31, 10});
  p.k = p.sample([](Cell c) { return c.x == 10 || c.x == 20 ? 0 : 1; });
  p.sides[side::left] = Side::fixed(5);
  p.f = p.sample([](Cell c) { return c.x < 10 ? 0 : c.y - 4.5; });
  Solved s = p.solve(device);
  EXPECT_EQ(s.floating.regions, 2);
  EXPECT_LT(s.floating.imbalance, 1e-12);
  EXPECT_LT(p.plain_residual(s.u), 1e-8);
  EXPECT_NEAR(s.u[3], 5, 1e-7);
  for (const int x : {15, 25}) EXPECT_NEAR(s.u[p.cells.index({x, 0})], -s.u[p.cells.index({x, 9})], 1e-6);

  p.spacing = {0.5, 2, 1};
  p.f[p.cells.index({25, 9})] += 50;
  s = p.solve(device);
  EXPECT_NEAR(s.floating.imbalance, 50.0 / 300, 1e-12);
  EXPECT_NEAR(s.floating.net, 50, 1e-9);
  EXPECT_GT(s.floating.at.x, 20);
}

TEST_P(Poisson, SaysHowItEnded) {
  HostProblem p({40, 30}, Side::fixed(0));
  p.f = p.sample([](Cell c) { return noise(c); });
  for (const Method method : {Method::multigrid, Method::red_black}) {
    Solved s = p.solve(device, {.method = method, .max_iterations = 2});
    EXPECT_EQ(s.end, End::out_of_iterations);
    EXPECT_EQ(s.iterations, 2);
    EXPECT_NEAR(s.residual / p.plain_residual(s.u), 1, 1e-6);
    EXPECT_EQ(s.history.back().residual, s.residual);
    s = p.solve(device, {.method = method, .tolerance = 1e-30});
    EXPECT_EQ(s.end, End::stalled);
    EXPECT_LT(s.residual, 1e-12);
    EXPECT_EQ(p.solve(device, {.method = method, .go_on = [](std::int64_t done, double) { return done < 1; }}).end,
              End::stopped);
  }
  EXPECT_THAT(HostProblem({5, 4}).solve(device).u, testing::Each(0));
}

TEST_P(Poisson, RefusesBadValuesByNameAndPlace) {
  const auto attempt = [&](std::vector<double> HostProblem::* array, double value) {
    HostProblem p({6, 5, 4}, Side::fixed(0));
    p.*array = p.sample([&](Cell c) { return c == Cell{3, 2, 1} ? value : 1; });
    return refusal([&] { static_cast<void>(p.solve(device)); });
  };
  EXPECT_THAT(attempt(&HostProblem::f, NAN), AllOf(HasSubstr("source"), HasSubstr("[1, 2, 3] is NaN")));
  EXPECT_THAT(attempt(&HostProblem::k, -2), AllOf(HasSubstr("conductivity"), HasSubstr("negative (-2)")));
  EXPECT_THAT(attempt(&HostProblem::k, NAN), HasSubstr("conductivity"));
  EXPECT_THAT(attempt(&HostProblem::k, 1e-40), HasSubstr("spans"));
  EXPECT_THAT(attempt(&HostProblem::held, INFINITY), AllOf(HasSubstr("fixed"), HasSubstr("infinite")));
  EXPECT_THAT(attempt(&HostProblem::f, 1e200), HasSubstr("other units"));
}

TEST(PoissonOnCpu, GivesTheSameBitsOnAnyThreadsAndInstructions) {
  HostProblem p({97, 61, 23}, Side::fixed(1));
  p.f = p.sample([](Cell c) { return noise(c); });
  for (const bool graded : {false, true}) {
    if (graded) p.k = p.sample([](Cell c) { return 1 + noise(c, 1); });
    EXPECT_TRUE(p.solve(cpu_device(3)).u == p.solve(Device{}).u);
  }
}

INSTANTIATE_TEST_SUITE_P(, Poisson, each_device, backend_name);

}  // namespace
}  // namespace tailrace::test
