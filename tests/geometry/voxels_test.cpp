#include "tailrace/geometry/voxels.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "support/files.hpp"
#include "support/property.hpp"
#include "tailrace/geometry/interpolation.hpp"
#include "tailrace/geometry/polyhedron.hpp"
#include "tailrace/geometry/ports.hpp"
#include "tailrace/geometry/regions.hpp"

namespace tailrace::test {
namespace {

constexpr Grid grid{{40, 30}, 0.5, {-10, -7}};

/// Checks every cut link against the shape's signed distance and against its other end, and counts them.
int check_walls(const Grid& g, const geometry::ShapePtr& shape, const std::function<double(Vec3)>& distance) {
  geometry::Voxels voxels(g);
  voxels.add(shape);
  int cut = 0;
  for (std::int64_t i = 0; i < g.cells.count(); ++i) {
    const Cell c = g.cells.cell(i);
    if (std::abs(distance(g.center(c))) > 1e-4) RC_ASSERT(voxels.solid(c) == (distance(g.center(c)) < 0));
    for (int k = 0; k < 27 && !voxels.solid(c); ++k) {
      const Cell step = Extent{3, 3, 3}.cell(k) + Cell{-1, -1, -1};
      if (!g.cells.contains(c + step)) continue;
      const auto hit = voxels.wall(c, step);
      RC_ASSERT(hit.has_value() == (voxels.solid(c + step) || voxels.wall(c + step, -step).has_value()));
      if (!hit) continue;
      RC_ASSERT(std::abs(distance(g.center(c) + hit->distance * g.cell_size * as_vector(step))) < 1e-4);
      ++cut;
    }
  }
  return cut;
}

TEST(Voxels, WallsLieOnTheCircle) {
  check_property(30, [] {
    const Vec3 center{pick(-20, 20) / 8.0, pick(-10, 10) / 8.0};  // often exactly on centres and faces
    const double radius = pick(8, 40) / 8.0;
    for (const auto& shape :
         {prism(geometry::circle({center.x, center.y}, radius)), geometry::sphere(center, radius)}) {
      RC_ASSERT(check_walls(grid, shape, [&](Vec3 p) { return norm(p - center) - radius; }) >
                10 * radius / grid.cell_size);
    }
  });
}

TEST(Voxels, WallsLieOnShapesInSpace) {
  check_property(20, [] {
    geometry::Motion motion =
        geometry::Motion::turning(15 * Vec3{1.0 * pick(0, 6), 1.0 * pick(0, 6), 1.0 * pick(0, 1)});
    motion.shift = as_vector(Cell{pick(-2, 2), pick(-2, 2), pick(-2, 2)}) / 4;
    const Vec3 half = as_vector(Cell{pick(2, 6), pick(2, 6), pick(2, 6)}) / 2;
    const auto block = [&](Vec3 p) { return largest(upper(motion.undone(p), -1 * motion.undone(p)) - half); };
    const auto rod = [&](Vec3 p) {
      const Vec3 q = motion.undone(p);
      return std::max(std::hypot(q.x, q.y) - half.x, std::abs(q.z) - half.z);
    };
    const Grid space{{12, 12, 12}, 1, {-6, -6, -6}, 3};
    const geometry::Outline face = geometry::rectangle({{-half.x, -half.y}, {half.x, half.y}});
    for (const auto& shape : {geometry::box({-1 * half, half}), geometry::prism(face, -half.z, half.z),
                              geometry::polyhedron(box_triangles({-1 * half, half})).shape}) {
      RC_ASSERT(check_walls(space, moved(shape, motion), block) > 100);
    }
    RC_ASSERT(check_walls(space, inverted(moved(geometry::cylinder(half.x, 2 * half.z), motion)),
                          [&](Vec3 p) { return -rod(p); }) > 20);
  });
}

TEST(Voxels, EachOfManyBodiesIsFoundAsIfAlone) {
  check_property(5, [] {
    const Grid space{{30, 20, 17}, 0.5, {-3, -2, 1}, 3};
    std::vector<geometry::ShapePtr> shapes(20);
    for (geometry::ShapePtr& grain : shapes) {
      grain = geometry::sphere(space.center({pick(-2, 32), pick(-2, 22), pick(-2, 19)}), pick(2, 9) / 4.0);
    }
    shapes.insert(shapes.begin() + pick(0, 20), inverted(geometry::sphere(space.center({15, 10, 8}), 4.1)));
    geometry::Voxels all(space);
    std::vector<geometry::Voxels> alone;
    for (const geometry::ShapePtr& shape : shapes) {
      all.add(shape);
      alone.emplace_back(space).add(shape);
    }
    for (std::int64_t i = 0; i < space.cells.count(); ++i) {
      const Cell c = space.cells.cell(i), step = Extent{3, 3, 3}.cell(i % 27) + Cell{-1, -1, -1};
      const auto holder = std::ranges::find_if(alone, [&](const geometry::Voxels& one) { return one.solid(c); });
      if (holder != alone.end()) {
        RC_ASSERT(all.body_at(c) == holder - alone.begin());
        continue;
      }
      const auto distance = [&](const geometry::Voxels& voxels) {
        return voxels.wall(c, step).value_or(geometry::WallHit{0, infinity}).distance;
      };
      RC_ASSERT(distance(all) == distance(*std::ranges::min_element(alone, {}, distance)));
    }
  });
}

TEST(Voxels, APlateThinnerThanACellCutsLinksFromBothSides) {
  geometry::Voxels voxels({{10, 10}, 1, {}});
  voxels.add(prism(geometry::rectangle({{4.7, 2}, {4.8, 8}})));
  EXPECT_EQ(voxels.solid_cells(0), 0);
  EXPECT_NEAR(voxels.wall({4, 5}, {1, 0}).value_or(geometry::WallHit{}).distance, 0.2, 1e-6);
  EXPECT_NEAR(voxels.wall({5, 6}, {-1, -1}).value_or(geometry::WallHit{}).distance, 0.7, 1e-6);
  EXPECT_FALSE(voxels.wall({4, 5}, {0, 1}));
}

TEST(Voxels, PixelEdgesGiveBackThePixels) {
  check_property(20, [] {
    geometry::Drawing drawing{{pick(1, 12), pick(1, 12)}, {}};
    for (std::int64_t i = 0; i < drawing.size.count(); ++i) drawing.grey.push_back(static_cast<float>(pick(0, 1)));
    geometry::Voxels voxels({drawing.size, 1, {}});
    geometry::Outline outline;
    for (const auto& loop : chained(pixel_edges(drawing, 0.5)))
      std::ranges::copy(geometry::polygon(loop), std::back_inserter(outline));
    RC_PRE(!outline.empty());
    voxels.add(prism(outline), geometry::Walls::staircase);
    for (std::int64_t i = 0; i < drawing.size.count(); ++i) {
      RC_ASSERT(voxels.solid(drawing.size.cell(i)) == (drawing.grey[i] == 0));
    }
  });
}

TEST(Voxels, CoverageAddsUpToTheArea) {
  const std::vector<float> shares = geometry::coverage({geometry::sphere({0.1, 0.2}, 5)}, grid);
  EXPECT_NEAR(std::accumulate(shares.begin(), shares.end(), 0.0) * 0.25, 25 * std::numbers::pi, 0.1);
}

TEST(Interpolation, IsExactForAPlaneAndOnAWallForAParabola) {
  geometry::Voxels voxels(grid);
  voxels.add(geometry::sphere({}, 3));
  const auto sample = [&](Vec3 point, const std::function<double(Vec3)>& field) {
    double value = 0;
    for (const auto& [cell, weight] : sampler_at(voxels, point).cells) {
      EXPECT_FALSE(voxels.solid(cell));
      value += weight * field(grid.center(cell));
    }
    return value - field(point);
  };
  for (const Vec3 point : {Vec3{5.1, 4.2}, Vec3{-3, 0}, Vec3{1.8, 2.4}, Vec3{-10, -7}}) {
    EXPECT_NEAR(sample(point, [](Vec3 p) { return 2 + 3 * p.x - 5 * p.y; }), 0, 1e-6);
  }
  EXPECT_NEAR(sample({-3, 0}, [](Vec3 p) { return p.x * p.x - p.y * p.y; }), 0, 2e-3);
  EXPECT_TRUE(sampler_at(voxels, {0, 0}).cells.empty());
  EXPECT_TRUE(sampler_at(voxels, {11, 0}).cells.empty());
}

TEST(Interpolation, DoesNotReachThroughAThinPlate) {
  geometry::Voxels voxels({{10, 10}, 1, {}});
  voxels.add(geometry::box({{4.9, -1, -1}, {5.0, 11, 1}}));
  const geometry::Sampler sampler = sampler_at(voxels, {4.8, 5.2});
  ASSERT_FALSE(sampler.cells.empty());
  for (const auto& [cell, weight] : sampler.cells) EXPECT_LE(cell.x, 4);
}

TEST(Ports, AreNumberedByRisingCoordinate) {
  geometry::Voxels voxels({{10, 12}, 1, {}});
  voxels.add(geometry::box({{-1, 3, -1}, {4, 5, 1}}));
  voxels.add(geometry::box({{-1, 8.9, -1}, {4, 9, 1}}));  // thinner than a cell
  std::vector<std::pair<std::string, std::size_t>> found;
  const geometry::Ports ports(voxels, {false, true, false});
  for (const geometry::Port& port : ports.all()) found.emplace_back(port.name, port.cells.size());
  EXPECT_EQ(found, (decltype(found){{"left1", 6}, {"left2", 4}, {"right1", 12}}));  // left1 wraps round
}

TEST(Ports, ADevelopedProfileInAPipeIsAParaboloid) {
  geometry::Voxels voxels({{24, 24, 2}, 1, {-12, -12, 0}, 3});
  voxels.add(inverted(geometry::cylinder(10.3, 100)));
  const geometry::Ports ports(voxels, {});
  ASSERT_EQ(ports.all().size(), 2);
  const auto profile = developed_profile(voxels, ports.all()[0], {}, {});
  for (const Vec3 p : {Vec3{0.5, 0.5}, Vec3{5, 3.5}, Vec3{-9.5, 0.5}})
    EXPECT_NEAR(profile(p), (10.3 * 10.3 - dot(p, p)) / 4, 0.1);
}

TEST(Regions, FollowTheFluidRoundCornersAndAcrossPeriodicSides) {
  geometry::Voxels voxels({{9, 9, 9}, 1, {}, 3});
  voxels.add(geometry::box({{3, -1, -1}, {4, 10, 10}}));
  voxels.add(geometry::box({{6, -1, -1}, {7, 10, 8}}));
  geometry::Regions closed(voxels, {}), joined(voxels, {true, false, false});
  EXPECT_EQ(closed.at({5, 0, 0}), closed.at({8, 8, 0}));
  EXPECT_NE(closed.at({0, 0, 0}), closed.at({5, 0, 0}));
  EXPECT_EQ(joined.at({0, 0, 0}), joined.at({5, 0, 0}));
}

}  // namespace
}  // namespace tailrace::test
