#include "tailrace/geometry/outline.hpp"

#include <array>
#include <cmath>
#include <map>
#include <numbers>

namespace tailrace::geometry {

Outline polygon(std::span<const Vec2> corners) {
  Outline outline;
  for (std::size_t i = 0; i < corners.size(); ++i) outline.push_back({corners[i], corners[(i + 1) % corners.size()]});
  return outline;
}

Outline rectangle(const Box2& box) {
  return polygon(std::array{box.low, Vec2{box.high.x, box.low.y}, box.high, Vec2{box.low.x, box.high.y}});
}

Outline circle(Vec2 center, double radius) {
  constexpr int sides = 1024;  // within 5 millionths of the radius
  std::vector<Vec2> corners;
  for (int i = 0; i < sides; ++i) {
    const double angle = 2 * std::numbers::pi * i / sides;
    corners.push_back(center + radius * Vec2{std::cos(angle), std::sin(angle)});
  }
  return polygon(corners);
}

Loops chained(const Outline& outline) {
  using Key = std::pair<double, double>;
  std::multimap<Key, Key> joins;
  for (const Segment& s : outline) {
    if (s.from == s.to) continue;
    joins.emplace(Key{s.from.x, s.from.y}, Key{s.to.x, s.to.y});
    joins.emplace(Key{s.to.x, s.to.y}, Key{s.from.x, s.from.y});
  }
  Loops loops;
  while (!joins.empty()) {
    std::vector<Vec2>& loop = loops.emplace_back();
    for (auto join = joins.begin(); join != joins.end();) {
      const auto [from, to] = *join;
      const bool straight = !loop.empty() && ((loop.back().x == from.first && from.first == to.first) ||
                                              (loop.back().y == from.second && from.second == to.second));
      if (!straight) loop.push_back({from.first, from.second});
      joins.erase(join);
      auto back = joins.lower_bound(to);
      while (back->second != from) ++back;
      joins.erase(back);
      join = joins.find(to);
    }
  }
  return loops;
}

Box2 bounds(const Outline& outline) {
  Box2 box;
  for (const Segment& segment : outline) {
    box.include(segment.from);
    box.include(segment.to);
  }
  return box;
}

Outline placed(Outline outline, const Placement& placement) {
  const double c = placement.scale * std::cos(placement.radians), s = placement.scale * std::sin(placement.radians);
  const auto place = [&](Vec2 p) { return Vec2{c * p.x - s * p.y, s * p.x + c * p.y} + placement.shift; };
  for (Segment& segment : outline) segment = {place(segment.from), place(segment.to)};
  return outline;
}

}  // namespace tailrace::geometry
