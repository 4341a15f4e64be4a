// A flow in slabs against the same on one rank.
#include <map>
#include <tuple>

#include "flow/random_problem.hpp"
#include "support/backends.hpp"
#include "support/populations.hpp"
#include "support/property.hpp"
#include "support/thread_ranks.hpp"
#include "tailrace/flow/exact_sums.hpp"
#include "tailrace/geometry/regions.hpp"
#include "tailrace/grid/slab_fields.hpp"

namespace tailrace::test {
namespace {

struct Trial {
  Extent cells;
  int dimensions, bodies;
  unsigned seed;
  std::pair<std::string, std::string> model;
  Precision precision;
  bool in_motion, little_headroom;
  std::vector<int> calls;

  [[nodiscard]] Problem problem(const Device& device) const {
    Problem p = random_problem_in(Slabs(ranks(device), cells, {.thinnest = 2}), dimensions, seed, bodies);
    std::tie(p.settings.lattice, p.settings.collision) = model;
    p.settings.precision = precision;
    p.settings.eased_start = true;
    if (little_headroom) p.settings.slab_cells = 0;
    if (in_motion) set_in_motion(p.settings);
    return p;
  }
};

/// From the thinnest slabs to those that have the deepest halos. Some 3D grids have one layer, and are cut across y.
Trial pick_trial(int count) {
  const int dimensions = pick(2, 3), axis = dimensions == 3 && pick(0, 5) > 0 ? 2 : 1, kind = pick(0, 3);
  Extent cells{pick(1, kind == 3 ? 7 : 22), pick(1, kind == 3 ? 4 : 9)};
  cells[axis] = count * (kind == 0 ? 2 : kind < 3 ? pick(3, 14) : pick(50, dimensions == 2 ? 420 : 80)) + pick(0, 3);
  const bool in_motion = pick(0, 2) == 0;
  return {cells,
          dimensions,
          kind == 0 ? pick(0, 1) : pick(0, 4 * kind),
          static_cast<unsigned>(pick(0, 1 << 30)),
          *rc::gen::elementOf(models(dimensions)),
          *rc::gen::elementOf(precisions),
          in_motion,
          pick(0, 1) == 0,
          {pick(1, 5), in_motion ? pick(45, 100) : pick(1, 40)}};
}

/// What the first rank learns, by name.
using Findings = std::map<std::string, std::vector<double>>;

void add_sums(Findings& found, flow::Solver& solver, const Problem& p) {
  std::vector<double>& sums = found["sums"];
  const auto add = [&](const flow::Exchange& e) {
    sums.insert(sums.end(),
                {e.force.x, e.force.y, e.force.z, e.torque.x, e.torque.y, e.torque.z, e.outflow, e.excess_density});
  };
  for (int body = 0; body < p.voxels.bodies(); ++body) add(solver.body_exchange(body, {1, 2, 3}));
  const geometry::Ports ports(p.voxels, p.settings.periodic());
  for (int port = 0; port < std::ssize(ports.all()); ++port) add(solver.port_exchange(port));
  const flow::Census census = solver.census();
  sums.insert(sums.end(), {census.kinetic_energy, census.momentum.x, census.momentum.y, census.momentum.z,
                           census.top_speed_squared, census.top_excess_squared});
}

Findings run(const Device& device, const Trial& trial) {
  const Problem p = trial.problem(device);
  const auto solver = flow::make_solver(device, p.voxels, p.settings);
  for (const int steps : trial.calls) solver->advance(steps);
  Findings found{{"populations", ranks(device).collected(populations(*solver, trial.precision))}};
  add_sums(found, *solver, p);
  for (const Field& field : solver->fields({})) {
    for (const Scalars& component : field.components) {
      std::vector<float> values(component.size.count());
      copy(device, values, component);
      std::ranges::copy(ranks(device).collected(values), std::back_inserter(found[field.name]));
    }
  }
  std::vector<Cell> cells;
  for (std::int64_t i = trial.cells.count() - 1; i >= 0; i -= 7) cells.push_back(trial.cells.cell(i));
  for (const flow::State& state : solver->states(cells)) found["states"].push_back(state.velocity.x);
  return found;
}

using Rims = OnBackend;

TEST_P(Rims, GiveTheBitsOfOneRankOnRandomProblems) {
  check_property(150, [&] {
    const int count = pick(2, 4);
    const Trial trial = pick_trial(count);
    const Findings alone = run(device, trial);
    RC_PRE(std::ranges::all_of(alone.at("populations"), [](double value) { return std::abs(value) < 1; }));
    const Findings together = on_ranks(count, device, [&](const Device& own) { return run(own, trial); });
    for (const auto& [name, values] : alone) {
      RC_LOG() << name << '\n';
      RC_ASSERT(difference(together.at(name), values) == 0);
    }
  });
}

TEST_P(Rims, LeaveResampledFieldsAsTheyAre) {
  check_property(60, [&] {
    const int count = pick(2, 4);
    const Trial trial = pick_trial(count);
    Grid target{{}, 0.1 * pick(4, 35), {0.3, -1.2, trial.dimensions == 3 ? 0.1 * pick(-9, 40) : 0}, trial.dimensions};
    for (int a = 0; a < trial.dimensions; ++a)
      target.cells[a] = pick(0, 3) == 0 ? 1 : 1 + static_cast<int>(trial.cells[a] / target.cell_size);
    const auto picture = [&](const Device& own) {
      const Problem p = trial.problem(own);
      const auto solver = flow::make_solver(own, p.voxels, p.settings);
      const std::vector<float> values =
          resample(own, solver->fields({})[2].components[0], p.voxels.slabs(), p.voxels.grid(), target);
      return std::vector<double>(values.begin(), values.end());
    };
    RC_ASSERT(difference(on_ranks(count, device, picture), picture(device)) < 1e-7);  // of values near 0.03
  });
}

INSTANTIATE_TEST_SUITE_P(, Rims, each_device, backend_name);

// Each cell's label, and for a fluid cell the first one that shares its region.
TEST(SlabsOfVoxels, AnswerForEveryCellAsTheWholeGridDoes) {
  check_property(60, [] {
    const int count = pick(2, 4);
    Trial trial = pick_trial(count);
    trial.bodies *= 3;
    const auto survey = [&](const Device& own) {
      const Problem p = trial.problem(own);
      geometry::Regions regions(p.voxels, p.settings.periodic());
      std::map<std::size_t, std::int64_t> firsts;
      std::vector<std::int64_t> found{p.voxels.fluid_cells()};
      for (std::int64_t i = 0; i < trial.cells.count(); ++i) {
        const Cell c = trial.cells.cell(i);
        found.push_back(p.voxels.solid(c) ? -1 : p.voxels.near_wall(c) ? -2 : -3);
        if (!p.voxels.solid(c) && i % 23 == 0) found.push_back(firsts.try_emplace(regions.at(c), i).first->second);
      }
      return found;
    };
    RC_ASSERT(on_ranks(count, {}, survey) == survey({}));
  });
}

TEST(ExactSums, KeepSmallTermsBesideLargeOnesAndShowWhatDoesNotFit) {
  const auto sum = [](std::initializer_list<double> terms) {
    flow::ExactSums<1> all;
    for (const double term : terms) all = all + flow::ExactSums<1>({term});
    return all[0];
  };
  EXPECT_EQ(sum({1e8 + 0.1, -0x3p-80, -1e8 - 0.1}), -0x3p-80);
  EXPECT_EQ(sum({0.1, -0.3}), 0.1 - 0.3);
  for (const double wild : {double{NAN}, infinity, -3e9}) EXPECT_TRUE(std::isnan(sum({1, wild, 1})));
}

}  // namespace
}  // namespace tailrace::test
