#pragma once

#include <algorithm>
#include <limits>

#include "tailrace/base/portable.hpp"

namespace tailrace {

/// A point or a vector in the plane.
struct Vec2 {
  double x = 0, y = 0;

  KERNEL friend Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
  KERNEL friend Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
  KERNEL friend Vec2 operator*(double s, Vec2 a) { return {s * a.x, s * a.y}; }
  KERNEL friend Vec2 operator/(Vec2 a, double s) { return {a.x / s, a.y / s}; }
  KERNEL friend double dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
  KERNEL friend double cross(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }
};

/// An upright rectangle. It starts empty and grows to hold points.
struct Box {
  static constexpr double far = std::numeric_limits<double>::infinity();
  Vec2 low{far, far}, high{-far, -far};

  void include(Vec2 p) {
    low = {std::min(low.x, p.x), std::min(low.y, p.y)};
    high = {std::max(high.x, p.x), std::max(high.y, p.y)};
  }
  [[nodiscard]] bool contains(Vec2 p) const { return p.x >= low.x && p.x <= high.x && p.y >= low.y && p.y <= high.y; }
  [[nodiscard]] Vec2 size() const { return high - low; }
  [[nodiscard]] Vec2 center() const { return 0.5 * (low + high); }
};

}  // namespace tailrace
