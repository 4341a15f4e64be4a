// How many iterations the multigrid needs, and how much memory.
#include <zlib.h>

#include "poisson/host_problem.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"
#include "tailrace/io/npy.hpp"

namespace tailrace::test {
namespace {

using poisson::Side;
using Multigrid = OnBackend;

Solved expect_at_most(int iterations, const HostProblem& p, const Device& device) {
  Solved s = p.solve(device);
  EXPECT_EQ(s.end, poisson::Solution::End::converged);
  EXPECT_LE(s.iterations, iterations) << p.cells.x << " x " << p.cells.y << " x " << p.cells.z;
  return s;
}

HostProblem between_plates(Extent n) {
  HostProblem p(n);
  p.sides[side::left] = Side::fixed(1), p.sides[side::right] = Side::fixed(0);
  return p;
}

TEST_P(Multigrid, IterationsOnABoxDoNotGrowWithItsSize) {
  std::vector<Extent> boxes{{32, 32, 32},    {64, 64, 64}, {65, 65, 65}, {97, 61, 43},
                            {128, 128, 128}, {1000, 777},  {3000, 3, 2}};
  if (device.is_gpu()) boxes.insert(boxes.end(), {{256, 256, 256}, {512, 512, 512}});
  for (const Extent n : boxes) {
    HostProblem p(n, Side::fixed(0));
    p.source = {1};
    const Solved s = expect_at_most(9, p, device);
    if (n.count() > 1 << 21) continue;
    EXPECT_LT(p.plain_residual(s.u), 1.01e-8);
  }
}

TEST_P(Multigrid, NorDoTheyWithOtherSidesOrSpacings) {
  for (const Side rule :
       {Side::fixed(0), Side::flux(0), Side{Side::Kind::periodic}, Side{Side::Kind::robin, 1e-9, 1, 0}}) {
    for (const Vec3 spacing : {Vec3{1, 1, 1}, Vec3{3, 1, 1.5}, Vec3{1, 4, 20}}) {
      HostProblem p({97, 61, 43}, rule);
      p.spacing = spacing;
      p.f = p.sample([](Cell c) { return (c.x - 48) * (1 + (c.y + c.z) % 5); });
      EXPECT_LT(p.plain_residual(expect_at_most(20, p, device).u), 1.1e-8);
    }
  }
}

TEST_P(Multigrid, CopesWithAMillionfoldContrastInAnyPattern) {
  const std::vector<double (*)(Cell)> patterns{
      [](Cell c) { return std::pow(1e6, noise(c)); }, [](Cell c) { return noise(c) < 0.4 ? 1e6 : 1; },
      [](Cell c) { return c.x % 2 == 0 ? 1e6 : 1; },
      [](Cell c) { return (c.x / 7 + c.y / 7 + c.z / 7) % 2 == 0 ? 1e6 : 1; },
      [](Cell c) { return c.x % 11 < 7 && c.y % 11 < 7 && c.z % 11 < 7 ? 1e6 : 1; }};
  for (const Extent n : {Extent{200, 151}, Extent{40, 33, 37}}) {
    for (const auto pattern : patterns) {
      HostProblem p = between_plates(n);
      p.k = p.sample(pattern);
      // The solver goes on past the tolerance here, for the inflows, so count to where it is met.
      const Solved s = p.solve(device);
      EXPECT_EQ(s.end, poisson::Solution::End::converged);
      EXPECT_LE(std::ranges::count_if(s.history, [](const auto& sample) { return sample.residual > 1e-8; }), 45);
      EXPECT_LT(p.plain_residual(s.u), 1.01e-8);
      EXPECT_NEAR(s.inflow[side::left] / s.inflow[side::right], -1, 1e-5);
    }
  }
}

TEST_P(Multigrid, DoesNotJoinWhatAWallSeparates) {
  // One channel winds to and fro, a single cell from itself.
  HostProblem p({200, 203});
  p.k = p.sample([](Cell c) { return c.y % 3 != 2 || c.x == (c.y % 2 == 0 ? 199 : 0) ? 1 : 0; });
  p.held = p.sample([](Cell c) { return c == Cell{} ? 1 : c == Cell{0, 202} ? 0 : poisson::no_value; });
  EXPECT_LT(p.plain_residual(expect_at_most(30, p, device).u), 1.01e-8);
}

TEST_P(Multigrid, NeedsAtMostEightyBytesACell) {
  for (const Extent n : {Extent{1000, 500}, Extent{250, 60, 60}}) {
    HostProblem p = between_plates(n);
    EXPECT_LT(p.solve(device).bytes_per_cell, 45);
    p.k = p.sample([](Cell c) { return c.x % 11 < 7 && c.y % 11 < 7 ? 1e6 : 1; });
    EXPECT_LT(p.solve(device).bytes_per_cell, 80);
  }
}

TEST_P(Multigrid, RocksHaveTheirFormationFactors) {
  const fs::path berea = outside_path("inputs/volumes/berea_200.npy.gz");
  if (!fs::exists(berea)) GTEST_SKIP() << berea << " is missing";
  HostProblem p = between_plates({200, 200, 200});
  p.k = io::read_npy(berea).values;
  EXPECT_NEAR(200 / expect_at_most(20, p, device).inflow[side::left], 24.76304, 1e-4);

  std::string voxels(p.k.size(), 0);
  gzFile file = gzopen(outside_path("inputs/volumes/fontainebleau_crop_200x200x200.raw.gz").c_str(), "rb");
  ASSERT_EQ(gzread(file, voxels.data(), voxels.size()), std::ssize(voxels));
  gzclose(file);
  p.k = p.sample([&](Cell c) { return voxels[p.cells.index(c)] == 0 ? 1 : 0; });
  EXPECT_NEAR(200 / expect_at_most(20, p, device).inflow[side::left], 337.1316, 2e-3);
}

INSTANTIATE_TEST_SUITE_P(, Multigrid, each_device, backend_name);

}  // namespace
}  // namespace tailrace::test
