// The tuned steppers against the plain loop.
#include <cmath>
#include <random>

#include "flow/plain_loop.hpp"
#include "flow/random_problem.hpp"
#include "support/backends.hpp"
#include "support/populations.hpp"
#include "support/property.hpp"
#include "tailrace/flow/cuda/tiles.hpp"
#include "tailrace/flow/kernel_trial.hpp"

namespace tailrace::test {
namespace {

std::vector<double> run(const Device& device, const Problem& p, const std::vector<int>& calls) {
  const auto solver = flow::make_solver(device, p.voxels, p.settings);
  for (const int steps : calls) solver->advance(steps);
  return populations(*solver, p.settings.precision);
}

/// All values of all fields, read in pieces of `piece` cells.
std::vector<double> read_fields(const Device& device, flow::Solver& solver, const flow::Scales& scales,
                                std::int64_t piece = 1 << 20) {
  std::vector<double> all;
  for (const Field& field : solver.fields(scales)) {
    for (const Scalars& component : field.components) {
      for (std::int64_t first = 0; first < component.size.count(); first += piece) {
        std::vector<float> values(std::min(piece, component.size.count() - first));
        copy(device, values, component, first);
        all.insert(all.end(), values.begin(), values.end());
      }
    }
  }
  return all;
}

class Stepper : public OnBackend {
 protected:
  /// With fused multiply-adds and exact division the bits agree. The baseline set and a GPU's single precision
  /// round differently, by a few units in the last place of populations below 0.03.
  [[nodiscard]] double tolerance(Precision precision) const {
    if (!device.is_gpu() && device.instructions != InstructionSet::baseline) return 0;
    if (precision == Precision::float16) return 6e-5;
    return precision == Precision::float32 ? 1e-7 : 1e-15;
  }

  [[nodiscard]] double gap_to_plain_loop(const Problem& p, int steps) const {
    std::vector<double> plain;
    flow::Lattices::visit(p.settings.lattice, [&]<class Lattice>(Lattice) {
      const auto loop = [&]<class T>(T) { return PlainLoop<Lattice, T>(p.voxels, p.settings).advance(steps); };
      const Precision precision = p.settings.precision;
      plain = precision == Precision::float16 ? loop(Half{}) : precision == Precision::float32 ? loop(0.0F) : loop(0.0);
    });
    return difference(run(device, p, {steps}), plain);
  }

  static Problem pick_problem(int dimensions) {
    const bool tiny = pick(0, 4) == 0;
    const Extent most = tiny ? Extent{6, 6, 4} : dimensions == 2 ? Extent{150, 90} : Extent{40, 20, 28};
    const Extent n{pick(1, most.x), pick(1, most.y), dimensions == 2 ? 1 : pick(1, most.z)};
    Problem p = random_problem(n, dimensions, pick(0, 1 << 30), pick(0, tiny ? 1 : 12));
    std::tie(p.settings.lattice, p.settings.collision) = *rc::gen::elementOf(models(dimensions));
    p.settings.precision = *rc::gen::elementOf(precisions);
    if (pick(0, 2) > 0) p.settings.slab_cells = 0;
    return p;
  }
};

TEST_P(Stepper, MatchesThePlainLoopOnRandomProblems) {
  for (const int dimensions : {2, 3}) {
    check_property(100, [&] {
      const Problem p = pick_problem(dimensions);
      RC_ASSERT(gap_to_plain_loop(p, pick(1, dimensions == 2 ? 37 : 7)) <= tolerance(p.settings.precision));
    });
  }
}

TEST_P(Stepper, MatchesThePlainLoopAcrossManyTiles) {
  unsigned seed = 0;
  device.threads = 7;
  for (const auto& [lattice, collision] : models(2)) {
    for (const Precision precision : precisions) {
      Problem p = random_problem({1061, 131}, 2, ++seed, 60);
      p.settings.collision = collision;
      p.settings.precision = precision;
      EXPECT_LE(gap_to_plain_loop(p, 19), tolerance(precision)) << collision << ", " << name(precision);
    }
  }
}

TEST_P(Stepper, MatchesThePlainLoopOnAGridLargerThanTheCaches) {
  Problem p = random_problem({219, 73, 55}, 3, 5, 40);
  p.settings.lattice = "D3Q19";
  for (const Precision precision : precisions) {
    p.settings.precision = precision;
    EXPECT_LE(gap_to_plain_loop(p, 3), tolerance(precision)) << name(precision);
  }
}

// A GPU's kernels take turns at the first passes, whatever the grid.
TEST_P(Stepper, MakesDeepPassesIn3dAsItMakesSingleSteps) {
  check_property(device.is_gpu() ? 150 : 20, [&] {
    const Extent n{pick(0, 3) == 0 ? 64 * pick(1, 2) : pick(1, 200), pick(1, 60), pick(1, 40)};
    Problem p = random_problem(n, 3, pick(0, 1 << 30), pick(0, 40));
    std::tie(p.settings.lattice, p.settings.collision) = *rc::gen::elementOf(models(3));
    p.settings.precision = *rc::gen::elementOf(precisions);
    const int steps = pick(2, 13);
    const std::vector<double> singly = run(device, p, std::vector(steps, 1));
    if (pick(0, 1) == 0) p.settings.slab_cells = 0;
    device.threads = pick(1, 7);
    RC_ASSERT(difference(run(device, p, {steps}), singly) == 0);
  });
}

// Small enough for compute-sanitizer, and long enough for each kernel to have its turn in both directions.
TEST_P(Stepper, MakesEveryKindOfPassIn3d) {
  unsigned seed = 0;
  for (const auto& [lattice, collision] : {std::pair{"D3Q19", "trt"}, {"D3Q27", "cumulant"}}) {
    for (const Precision precision : {Precision::float16, Precision::float32}) {
      for (const double slab_cells : {0.0, 1e9}) {
        Problem p = random_problem({seed % 3 == 0 ? 96 : 71, 19, 23}, 3, seed + 1, 9);
        if (++seed % 3 == 1)
          p.settings.sides = {
              {{Type::velocity}, {Type::outflow}, {Type::slip}, {Type::slip}, {Type::slip}, {Type::wall}}};
        p.settings.lattice = lattice, p.settings.collision = collision;
        p.settings.precision = precision, p.settings.slab_cells = slab_cells;
        EXPECT_EQ(difference(run(device, p, {2, 2, 3, 2, 3, 3, 1, 3}), run(device, p, std::vector(19, 1))), 0) << seed;
      }
    }
  }
}

TEST(KernelTrial, KeepsTheFastestDespiteASlowFirstPass) {
  for (const auto& [seconds, winner] : {std::pair{std::array{1, 2, 3}, 0U}, {{2, 1, 3}, 1U}, {{3, 2, 1}, 2U}}) {
    flow::KernelTrial trial(3);
    std::vector<std::size_t> turns;
    while (trial.open()) {
      turns.push_back(trial.choice());
      trial.note(turns.size() == winner + 1 ? 100 : seconds.at(turns.back()));
    }
    EXPECT_EQ(turns, (std::vector<std::size_t>{0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2}));
    EXPECT_EQ(trial.choice(), winner);
  }
}

TEST_P(Stepper, GivesTheSameBitsAtAnyDepthAndThreadCount) {
  check_property(60, [&] {
    Problem p = pick_problem(pick(0, 2) == 0 ? 3 : 2);
    if (pick(0, 1) == 0) set_in_motion(p.settings);
    const int first = pick(1, 60), second = pick(16, 60);
    Device other = device;
    other.threads = pick(1, 5);
    const std::vector<double> whole = run(device, p, {first + second});
    RC_ASSERT(difference(whole, run(other, p, {first, second})) == 0);
    RC_ASSERT(difference(whole, run(other, p, std::vector(first + second, 1))) == 0);
  });
}

TEST_P(Stepper, GoesOnFromItsStateBitForBit) {
  check_property(40, [&] {
    Problem p = pick_problem(pick(2, 3));
    set_in_motion(p.settings);
    const int first = pick(1, 110), second = pick(1, 60);
    const auto stopped = flow::make_solver(device, p.voxels, p.settings),
               resumed = flow::make_solver(device, p.voxels, p.settings);
    stopped->advance(first);
    const std::vector<NamedState> from = stopped->state(), to = resumed->state();
    for (std::size_t i = 0; i < from.size(); ++i) {
      std::vector<std::byte> record(from[i].record_bytes * from[i].records);
      from[i].save(0, record);
      to[i].load(0, record);
    }
    resumed->advance(second);
    RC_ASSERT(difference(populations(*resumed, p.settings.precision), run(device, p, {first + second})) == 0);
  });
}

TEST_P(Stepper, IsNotDisturbedByReadingTheFields) {
  for (const int dimensions : {2, 3}) {
    Problem p = random_problem({70, 45, dimensions == 2 ? 1 : 5}, dimensions, 3, 6);
    p.settings.lattice = flow::lattice_names(dimensions)[0];
    const auto solver = flow::make_solver(device, p.voxels, p.settings);
    solver->advance(17);
    static_cast<void>(read_fields(device, *solver, {1e-30, 1e30, 1e30}));
    solver->advance(40);
    EXPECT_EQ(difference(populations(*solver, p.settings.precision), run(device, p, {57})), 0);
  }
}

TEST_P(Stepper, GivesTheSameFieldsAFewLayersAtATime) {
  check_property(20, [&] {
    Problem p = random_problem({pick(2, 20), pick(2, 9), pick(50, 130)}, 3, pick(0, 1 << 30), pick(0, 12));
    p.settings.lattice = "D3Q19", p.settings.precision = *rc::gen::elementOf(precisions);
    const int steps = pick(0, 5);
    const auto fields = [&](double slab_cells, std::int64_t piece) {
      p.settings.slab_cells = slab_cells;
      const auto solver = flow::make_solver(device, p.voxels, p.settings);
      solver->advance(steps);
      return read_fields(device, *solver, {}, piece);
    };
    RC_ASSERT(difference(fields(0, pick(50, 5000)), fields(1e9, 1 << 20)) == 0);
  });
}

TEST_P(Stepper, HoldsLittleMoreThanOneCopyOfALargeLattice) {
  const Extent n{256, 32, 256};
  for (const auto& [precision, most] : {std::pair{Precision::float32, 84}, {Precision::float16, 43}}) {
    Problem p = random_problem(n, 3, 1, 0);
    p.settings.sides.fill({Type::slip});
    p.settings.lattice = "D3Q19", p.settings.precision = precision, p.settings.slab_cells = 0;
    const std::size_t before = buffer_bytes();
    const auto solver = flow::make_solver(device, p.voxels, p.settings);
    const double caches = device.is_gpu() ? 0 : 8e6;  // the rings of a CPU's strips
    EXPECT_LT((static_cast<double>(buffer_bytes() - before) - caches) / static_cast<double>(n.count()), most);
  }
}

// 512 × 512 × 448 cells hold 2.2 billion populations.
TEST_P(Stepper, AGridPast2To31PopulationsMatchesOneOfItsTiles) {
  constexpr Extent tile{32, 16, 28}, whole{512, 512, 448};
  static_assert(19.0 * whole.x * whole.y * whole.z > 2147483648.0);
  if (!device.is_gpu() || free_memory(device) < 20'000'000'000) GTEST_SKIP() << "this needs a GPU with 20 GB";
  flow::Settings s{.lattice = "D3Q19"};
  s.sides.fill({Type::periodic});
  s.viscosity = [](double) { return 0.02; };
  s.force = [](double) { return Vec3{1e-5, 0, 2e-5}; };
  s.initial = [=](Vec3 p) {
    const Vec3 q{std::fmod(p.x, tile.x), std::fmod(p.y, tile.y), std::fmod(p.z, tile.z)};
    return flow::State{0.01 * std::sin(q.x + q.y * q.z), 0.03 * Vec3{std::sin(q.y), std::cos(q.z), std::sin(q.x)}};
  };
  const auto start = [&](Extent n) {
    geometry::Voxels voxels({n, 1, {}, 3}, cpu_device().threads);
    // Bars along x, so that the last rows have walls too.
    geometry::Outline bars;
    for (int i = 0; i < n.y / tile.y * (n.z / tile.z); ++i) {
      const Vec2 corner{5.25 + tile.z * (i % (n.z / tile.z)), 4.75 + tile.y * std::floor(1.0 * i * tile.z / n.z)};
      std::ranges::copy(geometry::rectangle({corner, corner + Vec2{6, 3}}), std::back_inserter(bars));
    }
    voxels.add(moved(geometry::prism(bars), geometry::Motion::turning({0, -90, 0})), geometry::Walls::staircase);
    Device wide = device;
    wide.threads = voxels.threads();
    auto solver = flow::make_solver(wide, voxels, s);
    solver->advance(25);
    return solver;
  };
  const std::vector<double> small = populations(*start(tile), s.precision);
  const auto large = start(whole);
  for (const int z : {0, 215, 216, 431, 432, 439, 447}) {  // layer 431 holds the 2³¹st
    const std::vector<double> layer = populations(*large, s.precision, std::size_t{1} * z * whole.y, whole.y);
    std::vector<double> expected(layer.size());
    for (std::int64_t i = 0; i < std::ssize(layer); ++i) {
      const Cell c = Extent{whole.x, 19, whole.y}.cell(i);
      expected[i] =
          small[Extent{tile.x, 19, tile.y * tile.z}.index({c.x % tile.x, c.y, z % tile.z * tile.y + c.z % tile.y})];
    }
    EXPECT_EQ(difference(layer, expected), 0) << z;
    EXPECT_GT(std::ranges::max(layer), 1e-4);
  }
}

INSTANTIATE_TEST_SUITE_P(, Stepper, each_backend, backend_name);

bool boundary_near(const flow::Links<flow::D2Q9>& links, Cell c, int reach) {
  const auto& layout = links.layout;
  const std::array distances{c.x, layout.cells.x - 1 - c.x, c.y, layout.cells.y - 1 - c.y};
  for (int s = 0; s < 4; ++s) {
    if (layout.slip[s] && distances[s] <= reach) return true;
  }
  for (int y = c.y - reach; y <= c.y + reach; ++y) {
    for (int x = c.x - reach; x <= c.x + reach; ++x) {
      if (links.cells[layout.cell({x, y})].any_cut()) return true;
    }
  }
  return false;
}

TEST(GpuTiles, CoverTheBoxOnceAndAreClearOnlyAwayFromBoundaries) {
  int clear_cells = 0;
  check_property(20, [&] {
    const Extent n{pick(1, 300), pick(1, 200)};
    const Problem p = random_problem(n, 2, pick(0, 1 << 30), pick(0, 6));
    const auto links = flow::find_links<flow::D2Q9>(p.voxels, p.settings);
    std::vector<int> visits(n.count());
    for (const auto& [tile, clear] : flow::cuda::plan_tiles(links, {.depth = 8, .width = 48}, pick(1, 100))) {
      for (int y = tile.y_begin; y < tile.y_end; ++y) {
        for (int x = tile.x_begin; x < tile.x_end; ++x) {
          ++visits.at(n.index({x, y}));
          clear_cells += clear ? 1 : 0;
          if (clear && boundary_near(links, {x, y}, 8)) RC_FAIL("a clear tile meets a boundary");
        }
      }
    }
    RC_ASSERT(std::ranges::count(visits, 1) == n.count());
  });
  EXPECT_GT(clear_cells, 10000);
}

}  // namespace
}  // namespace tailrace::test
