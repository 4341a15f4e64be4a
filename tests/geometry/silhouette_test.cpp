#include "tailrace/geometry/silhouette.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "support/files.hpp"
#include "tailrace/geometry/voxels.hpp"

namespace tailrace::test {
namespace {

constexpr Extent page{100, 90};
constexpr Vec2 middle{50.3, 44.8};

double radius(Vec2 p) { return std::sqrt(dot(p - middle, p - middle)); }

/// How far the outline strays from a circle, in pixels.
double roundness_error(const geometry::Outline& outline, double expected) {
  double worst = outline.empty() ? INFINITY : 0;
  for (const geometry::Segment& s : outline) worst = std::max(worst, std::abs(radius(s.from) - expected));
  return worst;
}

TEST(Silhouette, FollowsTheGreyEdgeToATenthOfAPixel) {
  const geometry::Silhouette found = trace(draw(page, [](Vec2 p) { return radius(p) < 30.4; }, 16), 127.5);
  EXPECT_LT(roundness_error(found.outline, 30.4), 0.1);
  EXPECT_EQ(found.parts, 1);
  EXPECT_FALSE(found.filled);
}

TEST(Silhouette, FillsAnOutline) {
  const geometry::Silhouette found =
      trace(draw(page, [](Vec2 p) { return std::abs(radius(p) - 29) < 1.4; }, 16), 127.5);
  EXPECT_LT(roundness_error(found.outline, 30.4), 0.1);
  EXPECT_TRUE(found.filled);
  EXPECT_FALSE(found.gap_closed);
}

TEST(Silhouette, BridgesASmallGapButKeepsAnOpenCup) {
  const auto ring_with_gap = [](double gap) {
    const auto inside = [=](Vec2 p) {
      return std::abs(radius(p) - 29) < 1.4 && (p.x < 50 || std::abs(p.y - 45) > gap / 2);
    };
    return trace(draw(page, inside), 127.5);
  };
  const auto center_is_solid = [](const geometry::Silhouette& found) {
    geometry::Voxels voxels({page, 1, {}});
    voxels.add(prism(found.outline));
    return voxels.solid({50, 45});
  };
  EXPECT_TRUE(ring_with_gap(2).gap_closed);
  EXPECT_TRUE(center_is_solid(ring_with_gap(2)));
  EXPECT_FALSE(center_is_solid(ring_with_gap(20)));
}

TEST(Silhouette, KeepsPartsAndDropsSpecks) {
  const auto inside = [](Vec2 p) {
    return radius(p) < 40 || Box2{{120, 20}, {130, 30}}.contains(p) || Box2{{190, 80}, {191, 81}}.contains(p);
  };
  const geometry::Silhouette found = trace(draw({200, 90}, inside), 127.5);
  EXPECT_EQ(found.parts, 2);
  EXPECT_EQ(found.specks, 1);
  EXPECT_NEAR(geometry::bounds(found.outline).high.x, 130, 1e-9);
}

TEST(Silhouette, ClosesABodyThatTouchesTheBorder) {
  geometry::Voxels voxels({page, 1, {}});
  voxels.add(prism(trace(draw(page, [](Vec2 p) { return p.x < 20 && p.y < 10; }), 127.5).outline));
  EXPECT_EQ(voxels.solid_cells(0), 200);
}

TEST(EdgeLevel, LiesBetweenInkAndPaper) {
  geometry::Drawing drawing = draw(page, [](Vec2 p) { return radius(p) < 30; });
  for (float& grey : drawing.grey) grey = 150 + grey * 80 / 255;
  EXPECT_NEAR(edge_level(drawing).value_or(0), 190, 1);
  for (float& grey : drawing.grey) grey = 230 + grey / 20;
  EXPECT_FALSE(edge_level(drawing));
}

}  // namespace
}  // namespace tailrace::test
