#pragma once

#include <span>
#include <vector>

#include "tailrace/base/vec.hpp"

namespace tailrace::geometry {

struct Segment {
  Vec2 from, to;
};

/// The edge of a plane shape: segments, in any order, that together form closed loops.
/// A point is inside if a ray from it crosses an odd number of them.
using Outline = std::vector<Segment>;

/// The closed loop through `corners`.
[[nodiscard]] Outline polygon(std::span<const Vec2> corners);
[[nodiscard]] Outline rectangle(const Box2& box);
[[nodiscard]] Outline circle(Vec2 center, double radius);

/// The same edge as chains of corners, without those that lie on a straight run along x or y.
using Loops = std::vector<std::vector<Vec2>>;
[[nodiscard]] Loops chained(const Outline& outline);

[[nodiscard]] Box2 bounds(const Outline& outline);

/// Scales about the origin, turns anticlockwise about it, then moves.
struct Placement {
  double scale = 1;
  double radians = 0;
  Vec2 shift;
};
[[nodiscard]] Outline placed(Outline outline, const Placement& placement);

}  // namespace tailrace::geometry
