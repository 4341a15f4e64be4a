#include <numbers>

#include "support/backends.hpp"
#include "support/foam.hpp"
#include "support/transport.hpp"
#include "tailrace/compute/buffer.hpp"

namespace tailrace::test {
namespace {

using species::Convection;
using species::Solver;
using species::TimeScheme;
using std::numbers::pi;
using Species = OnBackend;

constexpr std::array orderings{mesh::Ordering::downstream, mesh::Ordering::colors};

double most_iterations(const species::Report& report) {
  return std::ranges::max(report.species, {}, &species::Report::Solve::iterations).iterations;
}

/// Smith & Hutton (1982), at a Péclet number of 10. The corner between inlet and outlet is singular, so it takes a fine
/// grid.
TEST_P(Species, SmithAndHuttonsOutletProfile) {
  constexpr int across = 400;
  Vessel vessel({across, across / 2, 1}, {{-1, 0, 0}, {1, 1, 1}});
  vessel.stir([](Vec3 p) { return -(1 - p.x * p.x) * (1 - p.y * p.y); });
  Solver solver(
      device, vessel.geometry,
      {.time = TimeScheme::steady, .convection = {Convection::Kind::linear}, .tolerances = {{.absolute = 1e-9}}},
      vessel.flux);
  solver.set_diffusivity(0, vessel.uniform(0.1));
  solver.set_conditions(0, vessel.fixed([](Vec3 p) {
    if (std::abs(p.z - 0.5) > 0.1 || (p.y == 0 && p.x > 0)) return open_face;
    return p.y == 0 ? 1 + std::tanh(10 * (2 * p.x + 1)) : 1 - std::tanh(10);
  }));
  ASSERT_TRUE(solver.advance(1).converged());
  const std::vector<double> values = solver.values(0).cells;
  const std::array published{1.402, 1.146, 0.946, 0.775, 0.621, 0.480, 0.349, 0.227, 0.111};
  double worst = 0;
  for (int i = 0; i < 9; ++i) {
    const int cell = across / 2 + (i + 1) * across / 20;
    worst = std::max(worst, std::abs((values[cell - 1] + values[cell]) / 2 - published[i]));
  }
  EXPECT_LT(worst, 0.01);
  RecordProperty("worst", std::to_string(worst));
}

TEST_P(Species, TheTimeSchemesHaveTheirOrders) {
  const Vessel vessel({16, 1, 1});
  const double rate = 4 * 16 * 16 * std::pow(std::sin(pi / 32), 2);  // of this mode on this grid
  const auto error = [&](TimeScheme scheme, int steps) {
    Solver solver(device, vessel.geometry, {.time = scheme, .tolerances = {{.absolute = 1e-13}}}, vessel.flux);
    solver.set_diffusivity(0, vessel.uniform(1));
    solver.set_values(0, vessel.field([](Vec3 p) { return std::cos(pi * p.x); }).cells);
    // Uneven steps.
    for (int step = 0; step < steps; ++step)
      EXPECT_TRUE(solver.advance((step % 2 == 0 ? 0.16 : 0.24) / steps).converged());
    return largest_difference(solver.values(0).cells,
                              vessel.field([&](Vec3 p) { return std::cos(pi * p.x) * std::exp(-0.2 * rate); }).cells);
  };
  EXPECT_NEAR(std::log2(error(TimeScheme::euler, 64) / error(TimeScheme::euler, 128)), 1, 0.02);
  EXPECT_NEAR(std::log2(error(TimeScheme::backward, 64) / error(TimeScheme::backward, 128)), 2, 0.1);
}

/// A channel with an eddy in it, and `count` scalars whose diffusivities span five decades.
struct Channel {
  Vessel vessel;
  Solver solver;

  Channel(const Device& device, mesh::Mesh mesh, int count, TimeScheme time, mesh::Ordering ordering)
      : vessel(std::move(mesh)),
        solver(device, vessel.geometry,
               {.species = count, .time = time, .tolerances = {{.absolute = 1e-11}}, .ordering = ordering},
               stirred(vessel)) {
    for (int i = 0; i < count; ++i) {
      solver.set_diffusivity(i, vessel.uniform(std::pow(10, -1 - i % 6)));
      solver.set_conditions(i, vessel.fixed([](Vec3 p) { return p.x == 0 ? 1 + p.y : open_face; }));
      solver.set_values(i, vessel.uniform(1).cells);
    }
  }

  static std::span<const double> stirred(Vessel& vessel) {
    vessel.stir([](Vec3 p) { return p.y + 0.5 * std::sin(pi * p.y) * std::pow(std::sin(pi * p.x / 4), 8); });
    return vessel.flux;
  }
};

mesh::Mesh channel_mesh(Extent cells) { return mesh::make_box(cells, {{0, 0, 0}, {4, 1, 1}}); }

TEST_P(Species, ConvergesAtACourantNumberOf100AndInSteadyState) {
  for (const TimeScheme time : {TimeScheme::euler, TimeScheme::steady}) {
    std::vector<std::vector<double>> results;
    for (const mesh::Ordering ordering : orderings) {
      Channel channel(device, channel_mesh({256, 64, 1}), 4, time, ordering);
      const species::Report report = channel.solver.advance(100.0 / 64);
      EXPECT_TRUE(report.converged());
      EXPECT_LT(most_iterations(report), ordering == mesh::Ordering::downstream ? 200 : 800);
      results.push_back(channel.solver.values(3).cells);
      EXPECT_GT(std::ranges::min(results.back()), 1 - 1e-6);
      EXPECT_LT(std::ranges::max(results.back()), 2);
    }
    EXPECT_LT(largest_difference(results[0], results[1]), 1e-5);
  }
}

TEST_P(Species, CarriesAValueDownAVeryLongChannel) {
  Vessel vessel({6000, 32, 1}, {{0, 0, 0}, {200, 1, 1}});
  vessel.stir([](Vec3 p) { return p.y * p.y * (3 - 2 * p.y); });
  Solver solver(device, vessel.geometry, {.time = TimeScheme::steady, .tolerances = {{.absolute = 1e-10}}},
                vessel.flux);
  solver.set_diffusivity(0, vessel.uniform(1e-4));
  solver.set_conditions(0, vessel.fixed([](Vec3 p) { return p.x == 0 ? 1 : open_face; }));
  const species::Report report = solver.advance(1);
  EXPECT_TRUE(report.converged());
  EXPECT_LT(most_iterations(report), 200);
  EXPECT_LT(largest_difference(solver.values(0).cells, vessel.uniform(1).cells), 1e-6);
  solver.set_values(0, vessel.uniform(1).cells);
  EXPECT_TRUE(solver.advance(1).species[0].exact_at_start);
}

TEST_P(Species, NeitherTheCellsOrderNorTheOtherSpeciesMatter) {
  const auto run = [&](const mesh::Mesh& mesh, int count, int which, mesh::Ordering ordering) {
    Channel channel(device, mesh, count, TimeScheme::euler, ordering);
    for (int step = 0; step < 6; ++step) EXPECT_TRUE(channel.solver.advance(0.05).converged());
    std::vector<double> values = channel.solver.values(which).cells;
    std::ranges::sort(values);
    return values;
  };
  const mesh::Mesh plain = channel_mesh({40, 12, 10});
  const std::vector<double> alone = run(plain, 1, 0, mesh::Ordering::downstream);
  EXPECT_GT(alone.back(), 1.5);
  for (const int count : {2, 8, 11, 133}) {
    for (const mesh::Ordering ordering : orderings)
      EXPECT_LT(largest_difference(run(shuffled(plain, count), count, (count - 1) / 6 * 6, ordering), alone), 1e-9)
          << count;
  }
}

TEST(SpeciesOnThreads, GiveTheSameBits) {
  std::vector<std::vector<double>> results;
  for (const int threads : {1, 3}) {
    Channel channel(cpu_device(threads), channel_mesh({64, 24, 16}), 3, TimeScheme::euler, mesh::Ordering::downstream);
    for (int step = 0; step < 3; ++step) ASSERT_TRUE(channel.solver.advance(0.05).converged());
    results.push_back(channel.solver.values(2).cells);
  }
  EXPECT_EQ(results[0], results[1]);
}

TEST_P(Species, EarlierStepsShortenTheSolve) {
  Channel channel(device, channel_mesh({64, 16, 1}), 1, TimeScheme::euler, mesh::Ordering::colors);
  double guessed = 0;
  for (int step = 0; step < 40; ++step) guessed = most_iterations(channel.solver.advance(0.02));
  channel.solver.set_values(0, channel.solver.values(0).cells);
  EXPECT_LT(guessed, 0.8 * most_iterations(channel.solver.advance(0.02)));
}

TEST_P(Species, AMissedToleranceIsReportedAndAnImpossibleOneIsNot) {
  const Vessel vessel({40, 40, 1});
  const auto solve = [&](species::Tolerance tolerance) {
    Solver solver(device, vessel.geometry, {.tolerances = {tolerance}}, vessel.flux);
    solver.set_diffusivity(0, vessel.uniform(1));
    solver.set_values(0, vessel.field([](Vec3 p) { return 300 + p.x * p.y; }).cells);
    return solver.advance(1).species[0];
  };
  const species::Report::Solve cut_short = solve({.absolute = 1e-9, .most_iterations = 3});
  EXPECT_FALSE(cut_short.converged);
  EXPECT_EQ(cut_short.iterations, 3);
  const species::Report::Solve relative = solve({.absolute = 0, .relative = 0.01}), exact = solve({.absolute = 0});
  EXPECT_TRUE(relative.converged && exact.converged);
  EXPECT_LT(relative.final_residual, 0.01 * relative.initial_residual);
  EXPECT_LT(2 * relative.iterations, exact.iterations);
  EXPECT_LT(exact.final_residual, 1e-9);
  EXPECT_FALSE(exact.exact_at_start);
  EXPECT_EQ(solve({.absolute = 2}).iterations, 0);
  EXPECT_GE(solve({.absolute = 2, .least_iterations = 4}).iterations, 4);
}

/// As a combustion code would: a solver whose fields are replaced must do what a new one does.
TEST_P(Species, EveryFieldCanBeReplacedBetweenSteps) {
  Vessel vessel({12, 10, 3});
  const species::Settings settings{
      .species = 3, .inert = 1, .enthalpies = true, .turbulent_schmidt = 0.7, .tolerances = {{.absolute = 1e-13}}};
  const auto wave = [&](double mean, double phase) {
    return vessel.field([=](Vec3 p) { return mean * (1 + 0.5 * std::sin(3 * p.x + 2 * p.y + p.z + phase)); });
  };
  const auto supply = [&](Solver& solver, double phase) {
    vessel.stir([=](Vec3 p) { return phase * std::sin(pi * p.x) * std::sin(pi * p.y); });
    solver.set_flux(vessel.flux);
    const Buffer<double> on_device(device, wave(1, phase).cells);
    solver.set_density({on_device.data(), on_device.size()});
    solver.set_thermal_diffusivity(wave(0.02, phase)), solver.set_turbulent_viscosity(wave(0.01, 2 * phase));
    for (int i = 0; i < 3; ++i)
      solver.set_diffusivity(i, wave(0.01 * (i + 1), phase + i)), solver.set_enthalpy(i, wave(1e6, phase - i));
    solver.set_source(2, wave(0.3, phase).cells);
  };
  Solver used(device, vessel.geometry, settings, vessel.flux);
  used.set_values(0, wave(0.2, 0).cells), used.set_values(1, wave(0.5, pi).cells),
      used.set_values(2, wave(0.3, 0).cells);
  supply(used, 0.1);
  for (int step = 0; step < 5; ++step) ASSERT_TRUE(used.advance(0.01).converged());

  Solver fresh(device, vessel.geometry, settings, vessel.flux);
  for (int i = 0; i < 3; ++i) fresh.set_values(i, used.values(i).cells);
  fresh.set_start_density(used.density());
  const auto mass = [&] {
    std::vector<double> partial = used.values(2).cells;
    std::ranges::transform(partial, used.density(), partial.begin(), std::multiplies());
    return vessel.integral(partial);
  };
  const double before = mass();
  for (Solver* solver : {&used, &fresh}) {
    supply(*solver, 0.2);
    ASSERT_TRUE(solver->advance(0.01).converged());
  }
  for (int i = 0; i < 3; ++i) EXPECT_LT(largest_difference(used.values(i).cells, fresh.values(i).cells), 1e-11);
  EXPECT_LT(largest_difference(used.mixture_fluxes().heating.cells, fresh.mixture_fluxes().heating.cells), 1e-6);
  EXPECT_GT(largest_magnitude(used.mixture_fluxes().heating.cells), 1e3);

  // A corrector solves the same step again, so the source acts once.
  ASSERT_TRUE(used.repeat().converged());
  EXPECT_NEAR(mass() - before, 0.01 * vessel.integral(wave(0.3, 0.2).cells), 1e-12);
  EXPECT_THROW(used.set_density(std::vector<double>(7)), std::invalid_argument);
  EXPECT_THROW(used.set_source(1, wave(1, 0).cells), std::invalid_argument);
  EXPECT_THROW(used.set_diffusivity(3, wave(1, 0)), std::invalid_argument);
}

INSTANTIATE_TEST_SUITE_P(, Species, each_device, backend_name);

}  // namespace
}  // namespace tailrace::test
