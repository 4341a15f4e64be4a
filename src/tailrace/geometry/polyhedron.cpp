#include "tailrace/geometry/polyhedron.hpp"

#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "tailrace/geometry/box_tree.hpp"

namespace tailrace::geometry {
namespace {

Vec3 normal_of(const Triangle& t) { return cross(t[1] - t[0], t[2] - t[0]); }
Box3 box_of(const Triangle& t) { return {lower(t[0], lower(t[1], t[2])), upper(t[0], upper(t[1], t[2]))}; }

class Surface final : public Shape {
 public:
  Surface(std::vector<Triangle> triangles, bool oriented)
      : triangles_(std::move(triangles), box_of), oriented_(oriented) {}

  [[nodiscard]] Box3 bounds() const override { return triangles_.bounds(); }

  [[nodiscard]] bool contains(Vec3 point) const override {
    const Box3& all = triangles_.bounds();
    if (!all.contains(point)) return false;
    int winding = 0;
    for_each_crossing(point, {all.high.x + norm(all.size()), point.y, point.z},
                      [&](double, Vec3 normal) { winding += normal.x > 0 ? 1 : -1; });
    return oriented_ ? winding != 0 : winding % 2 != 0;
  }

  [[nodiscard]] bool near(Vec3 point, double radius) const override {
    const Box3 reach = Box3{point, point}.grown(radius);
    return triangles_.any_near(reach, [&](const Triangle& t) {
      const Vec3 normal = normal_of(t);
      return box_of(t).overlaps(reach) && std::abs(dot(point - t[0], normal)) <= radius * norm(normal);
    });
  }

  [[nodiscard]] Passage passage(Vec3 from, Vec3 to) const override {
    Passage found;
    for_each_crossing(from, to, [&](double at, Vec3 normal) { found.include(at, normal); });
    return found;
  }

 private:
  /// The two triangles of an edge compute exactly opposite volumes for it, so no line slips between them. A line
  /// through the edge itself belongs to one of them.
  template <class Visit>
  void for_each_crossing(Vec3 from, Vec3 to, Visit visit) const {
    const Vec3 step = to - from;
    const auto passes_left = [&](Vec3 a, Vec3 b) {
      const double volume = dot(step, cross(a - from, b - from));
      return volume != 0 ? volume > 0 : std::tie(a.x, a.y, a.z) < std::tie(b.x, b.y, b.z);
    };
    triangles_.along(from, to, [&](const Triangle& t) {
      const bool side = passes_left(t[0], t[1]);
      if (passes_left(t[1], t[2]) != side || passes_left(t[2], t[0]) != side) return;
      const Vec3 normal = normal_of(t);
      const double at = dot(t[0] - from, normal) / dot(step, normal);
      if (at >= 0 && at <= 1) visit(at, normal);
    });
  }

  BoxTree<Triangle> triangles_;
  bool oriented_;
};

/// Corners that are the same point, numbered alike.
struct Welded {
  std::vector<Vec3> points;
  std::vector<std::size_t> numbers;  ///< three for each triangle
};

Welded weld(const std::vector<Triangle>& triangles) {
  std::vector<std::size_t> order(3 * triangles.size());
  std::iota(order.begin(), order.end(), 0);
  const auto corner = [&](std::size_t i) { return triangles[i / 3][i % 3]; };
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::tuple(corner(i).x, corner(i).y, corner(i).z); });
  Welded welded{{}, std::vector<std::size_t>(order.size())};
  for (const std::size_t i : order) {
    if (welded.points.empty() || welded.points.back() != corner(i)) welded.points.push_back(corner(i));
    welded.numbers[i] = welded.points.size() - 1;
  }
  return welded;
}

/// An edge that triangles run along more often from `low` to `high` than back, by `excess`.
struct LooseEdge {
  std::size_t low, high;
  int excess;
};

std::vector<LooseEdge> loose_edges(const std::vector<std::size_t>& numbers) {
  std::vector<LooseEdge> all, loose;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const std::size_t from = numbers[i], to = numbers[i % 3 == 2 ? i - 2 : i + 1];
    if (from != to) all.push_back({std::min(from, to), std::max(from, to), from < to ? 1 : -1});
  }
  std::ranges::sort(all, {}, [](const LooseEdge& e) { return std::pair(e.low, e.high); });
  for (const LooseEdge& edge : all) {
    const bool same = !loose.empty() && loose.back().low == edge.low && loose.back().high == edge.high;
    same ? void(loose.back().excess += edge.excess) : loose.push_back(edge);
  }
  std::erase_if(loose, [](const LooseEdge& e) { return e.excess == 0; });
  return loose;
}

/// The edges of each hole.
std::map<std::size_t, std::vector<LooseEdge>> rims(const std::vector<LooseEdge>& edges, std::size_t points) {
  std::vector<std::size_t> parent(points);
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](std::size_t i) {
    while (parent[i] != i) i = parent[i] = parent[parent[i]];
    return i;
  };
  for (const LooseEdge& edge : edges) parent[root(edge.low)] = root(edge.high);
  std::map<std::size_t, std::vector<LooseEdge>> found;
  for (const LooseEdge& edge : edges) found[root(edge.low)].push_back(edge);
  return found;
}

}  // namespace

Polyhedron polyhedron(std::vector<Triangle> triangles) {
  const auto [points, numbers] = weld(triangles);
  std::vector<LooseEdge> loose = loose_edges(numbers);
  // An even excess is no hole, but triangles that face the wrong way. Then only the parity of the winding counts.
  const bool oriented = std::erase_if(loose, [](const LooseEdge& e) { return e.excess % 2 == 0; }) == 0;
  const auto holes = rims(loose, points.size());
  for (const auto& [root, rim] : holes) {
    // Summing offsets keeps the hub of a flat, upright hole exactly in its plane.
    Vec3 sum;
    for (const LooseEdge& edge : rim) sum += (points[edge.low] - points[root]) + (points[edge.high] - points[root]);
    const Vec3 hub = points[root] + sum / (2.0 * static_cast<double>(rim.size()));
    for (const auto& [low, high, excess] : rim) {
      const Triangle patch{points[excess > 0 ? high : low], points[excess > 0 ? low : high], hub};
      triangles.insert(triangles.end(), std::abs(excess), patch);
    }
  }
  return {std::make_shared<Surface>(std::move(triangles), oriented), holes.size(), loose.size()};
}

Box3 bounds(const std::vector<Triangle>& triangles) {
  Box3 all;
  for (const Triangle& triangle : triangles) {
    for (const Vec3 corner : triangle) all.include(corner);
  }
  return all;
}

}  // namespace tailrace::geometry
