// The tuned steppers against the plain loop.
#include <cmath>
#include <random>

#include "flow/plain_loop.hpp"
#include "support/backends.hpp"
#include "support/property.hpp"
#include "tailrace/flow/cuda/tiles.hpp"

namespace tailrace::test {
namespace {

using Type = flow::Boundary::Type;

struct Problem {
  geometry::Voxels voxels;
  flow::Settings settings;
};

/// Discs, slivers thinner than a cell and staircase blocks, any sides, a sponge and an uneven start.
Problem random_problem(Extent n, unsigned seed, int bodies) {
  std::mt19937 random(seed);
  const auto uniform = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  Problem p{geometry::Voxels({n, 1, {}}), {}};
  for (int body = 0; body < bodies; ++body) {
    const Vec2 at{uniform(0, n.x), uniform(0, n.y)}, size{uniform(1, 12), uniform(1, 12)};
    if (body % 3 == 0) p.voxels.add(geometry::circle(at, size.x / 2));
    if (body % 3 == 1) p.voxels.add(geometry::polygon(std::array{at, at + size, at + size + Vec2{0.3, 0}}));
    if (body % 3 == 2) p.voxels.add(geometry::rectangle({at, at + 0.5 * size}), geometry::Walls::staircase);
  }
  constexpr std::array types{Type::wall, Type::slip, Type::slip, Type::velocity, Type::outflow, Type::equilibrium};
  for (int s = 0; s < side::count; s += 2) {
    const bool periodic = random() % 4 == 0;
    for (const int end : {s, s + 1}) {
      p.settings.sides[end] = {periodic ? Type::periodic : types[random() % types.size()],
                               [](Vec2 at) { return Vec2{0.002 * std::cos(at.y), 0.002 * std::sin(at.x)}; }};
    }
  }
  const double sponge = uniform(0, 1.5 * n.x), phase = uniform(0, 6);
  p.settings.viscosity = [=](double x) { return 0.05 + 0.2 * std::max(x - sponge, 0.0) / n.x; };
  p.settings.initial = [=](Vec2 at) {
    return flow::State{0.02 * std::sin(1.3 * at.x + 0.7 * at.y + phase),
                       {0.04 * std::cos(0.9 * at.y + phase), 0.04 * std::sin(0.4 * at.x * at.y)}};
  };
  return p;
}

/// The largest difference over the fluid cells; infinite if either holds a NaN.
double difference(const geometry::Voxels& voxels, const Lattice& a, const Lattice& b) {
  double largest = 0;
  for (std::int64_t index = 0; index < std::ssize(a); ++index) {
    if (voxels.solid(voxels.grid().cells.cell(index))) continue;
    for (int i = 0; i < flow::D2Q9::q; ++i) {
      const double gap = std::abs(a[index][i] - b[index][i]);
      largest = std::isnan(gap) ? INFINITY : std::max(largest, gap);
    }
  }
  return largest;
}

Lattice run(const Device& device, const Problem& p, const std::vector<int>& calls) {
  const auto solver = flow::make_solver(device, p.voxels, p.settings);
  for (const int steps : calls) solver->advance(steps);
  return solver->populations();
}

class Stepper : public OnBackend {
 protected:
  /// With fused multiply-adds and exact division the bits agree. The baseline set and a GPU's single precision
  /// round differently, by a few units in the last place of populations below 0.03.
  [[nodiscard]] double tolerance(Precision precision) const {
    if (!device.is_gpu() && device.instructions != InstructionSet::baseline) return 0;
    return precision == Precision::float32 ? 1e-7 : 1e-15;
  }

  [[nodiscard]] double gap_to_plain_loop(const Problem& p, int steps) const {
    const Lattice plain = p.settings.precision == Precision::float32
                              ? PlainLoop<float>(p.voxels, p.settings).advance(steps)
                              : PlainLoop<double>(p.voxels, p.settings).advance(steps);
    return difference(p.voxels, run(device, p, {steps}), plain);
  }

  static Problem pick_problem() {
    const bool tiny = pick(0, 4) == 0;
    const Extent n{pick(1, tiny ? 6 : 150), pick(1, tiny ? 6 : 90)};
    Problem p = random_problem(n, pick(0, 1 << 30), pick(0, tiny ? 1 : 12));
    p.settings.collision = *rc::gen::elementOf(flow::collision_names());
    p.settings.precision = pick(0, 1) == 0 ? Precision::float32 : Precision::float64;
    return p;
  }
};

TEST_P(Stepper, MatchesThePlainLoopOnRandomProblems) {
  check_property(100, [&] {
    const Problem p = pick_problem();
    RC_ASSERT(gap_to_plain_loop(p, pick(1, 37)) <= tolerance(p.settings.precision));
  });
}

TEST_P(Stepper, MatchesThePlainLoopAcrossManyTiles) {
  unsigned seed = 0;
  for (const std::string_view collision : flow::collision_names()) {
    for (const Precision precision : {Precision::float32, Precision::float64}) {
      Problem p = random_problem({1061, 131}, ++seed, 60);
      p.settings.collision = collision;
      p.settings.precision = precision;
      device.threads = 7;
      EXPECT_LE(gap_to_plain_loop(p, 19), tolerance(precision)) << collision << ", " << name(precision);
    }
  }
}

TEST_P(Stepper, GivesTheSameBitsAtAnyDepthAndThreadCount) {
  check_property(40, [&] {
    const Problem p = pick_problem();
    const int first = pick(1, 20), second = pick(16, 30);
    Device other = device;
    other.threads = pick(1, 5);
    const Lattice whole = run(device, p, {first + second});
    RC_ASSERT(difference(p.voxels, whole, run(other, p, {first, second})) == 0);
    RC_ASSERT(difference(p.voxels, whole, run(other, p, std::vector(first + second, 1))) == 0);
  });
}

TEST_P(Stepper, IsNotDisturbedByReadingTheFields) {
  const Problem p = random_problem({70, 45}, 3, 6);
  const auto solver = flow::make_solver(device, p.voxels, p.settings);
  solver->advance(17);
  static_cast<void>(solver->fields({1e-30, 1e30, 1e30}));
  solver->advance(40);
  EXPECT_EQ(difference(p.voxels, solver->populations(), run(device, p, {57})), 0);
}

INSTANTIATE_TEST_SUITE_P(, Stepper, each_backend, backend_name);

bool boundary_near(const flow::Links& links, Cell c, int reach) {
  const flow::Layout& layout = links.layout;
  const PerSide<int> distances{c.x, layout.cells.x - 1 - c.x, c.y, layout.cells.y - 1 - c.y};
  for (int s = 0; s < side::count; ++s) {
    if (layout.slip[s] && distances[s] <= reach) return true;
  }
  for (int y = c.y - reach; y <= c.y + reach; ++y) {
    for (int x = c.x - reach; x <= c.x + reach; ++x) {
      if (links.cells[layout.cell(x, y)].any_cut()) return true;
    }
  }
  return false;
}

TEST(GpuTiles, CoverTheBoxOnceAndAreClearOnlyAwayFromBoundaries) {
  int clear_cells = 0;
  check_property(20, [&] {
    const Extent n{pick(1, 300), pick(1, 200)};
    const Problem p = random_problem(n, pick(0, 1 << 30), pick(0, 6));
    const flow::Links links = flow::find_links(p.voxels, p.settings.sides);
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
