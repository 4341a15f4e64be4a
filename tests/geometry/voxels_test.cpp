#include "tailrace/geometry/voxels.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "support/files.hpp"
#include "support/property.hpp"
#include "tailrace/geometry/interpolation.hpp"

namespace tailrace::test {
namespace {

constexpr Grid grid{{40, 30}, 0.5, {-10, -7}};

TEST(Voxels, WallsLieOnTheCircle) {
  check_property(30, [] {
    const Vec2 center{pick(-20, 20) / 8.0, pick(-10, 10) / 8.0};  // often exactly on centres and faces
    const double radius = pick(8, 40) / 8.0;
    geometry::Voxels voxels(grid);
    voxels.add(geometry::circle(center, radius));
    int cut = 0;
    for (std::int64_t i = 0; i < grid.cells.count(); ++i) {
      const Cell c = grid.cells.cell(i);
      for (int k = 0; k < 9 && !voxels.solid(c); ++k) {
        const Cell step{k % 3 - 1, k / 3 - 1};
        const auto hit = grid.cells.contains(c + step) ? voxels.wall(c, step, c + step) : std::nullopt;
        if (!hit) continue;
        const Vec2 d = grid.center(c) + hit->distance * (grid.center(c + step) - grid.center(c)) - center;
        RC_ASSERT(std::abs(std::hypot(d.x, d.y) - radius) < 1e-4);
        RC_ASSERT(voxels.near_wall(c));
        ++cut;
      }
    }
    RC_ASSERT(cut > 10 * radius / grid.cell_size);
  });
}

TEST(Voxels, APlateThinnerThanACellCutsLinksFromBothSides) {
  geometry::Voxels voxels({{10, 10}, 1, {}});
  voxels.add(geometry::rectangle({{4.7, 2}, {4.8, 8}}));
  EXPECT_EQ(voxels.solid_cells(0), 0);
  EXPECT_NEAR(voxels.wall({4, 5}, {1, 0}, {5, 5}).value_or(geometry::WallHit{}).distance, 0.2, 1e-6);
  EXPECT_NEAR(voxels.wall({5, 6}, {-1, -1}, {4, 5}).value_or(geometry::WallHit{}).distance, 0.7, 1e-6);
  EXPECT_FALSE(voxels.wall({4, 5}, {0, 1}, {4, 6}));
}

TEST(Voxels, PixelEdgesGiveBackThePixels) {
  check_property(20, [] {
    geometry::Drawing drawing{{pick(1, 12), pick(1, 12)}, {}};
    for (std::int64_t i = 0; i < drawing.size.count(); ++i) drawing.grey.push_back(static_cast<float>(pick(0, 1)));
    geometry::Voxels voxels({drawing.size, 1, {}});
    voxels.add(pixel_edges(drawing, 0.5), geometry::Walls::staircase);
    for (std::int64_t i = 0; i < drawing.size.count(); ++i) {
      RC_ASSERT(voxels.solid(drawing.size.cell(i)) == (drawing.grey[i] == 0));
    }
  });
}

TEST(Voxels, CoverageAddsUpToTheArea) {
  const std::vector<float> shares = geometry::coverage(geometry::circle({0.1, 0.2}, 5), grid);
  EXPECT_NEAR(std::accumulate(shares.begin(), shares.end(), 0.0) * 0.25, 25 * std::numbers::pi, 0.1);
}

TEST(Interpolation, IsExactForAPlaneAlsoOnAWall) {
  geometry::Voxels voxels(grid);
  voxels.add(geometry::circle({}, 3));
  const auto plane = [](Vec2 p) { return 2 + 3 * p.x - 5 * p.y; };
  for (const Vec2 point : {Vec2{5.1, 4.2}, Vec2{-3, 0}, Vec2{1.8, 2.4}, Vec2{-10, -7}}) {
    double value = 0;
    for (const auto& [cell, weight] : interpolation_weights(voxels, point)) {
      EXPECT_FALSE(voxels.solid(cell));
      value += weight * plane(grid.center(cell));
    }
    EXPECT_NEAR(value, plane(point), 1e-6);
  }
  EXPECT_TRUE(interpolation_weights(voxels, {0, 0}).empty());
  EXPECT_TRUE(interpolation_weights(voxels, {11, 0}).empty());
}

}  // namespace
}  // namespace tailrace::test
