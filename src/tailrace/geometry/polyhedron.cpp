#include "tailrace/geometry/polyhedron.hpp"

#include <tuple>
#include <utility>

#include "tailrace/geometry/box_tree.hpp"
#include "tailrace/geometry/mending.hpp"

namespace tailrace::geometry {
namespace {

using Triangles = BoxTree<Triangle>;

Vec3 normal_of(const Triangle& t) { return cross(t[1] - t[0], t[2] - t[0]); }
Box3 box_of(const Triangle& t) { return {lower(t[0], lower(t[1], t[2])), upper(t[0], upper(t[1], t[2]))}; }

class Surface final : public Shape {
 public:
  explicit Surface(Mended mended)
      : triangles_(std::move(mended.triangles), box_of),
        patches_(std::move(mended.patches), box_of),
        oriented_(mended.oriented) {}

  [[nodiscard]] Box3 bounds() const override { return triangles_.bounds(); }

  [[nodiscard]] bool contains(Vec3 point) const override {
    const Box3& all = triangles_.bounds();
    if (!all.contains(point)) return false;
    int winding = 0;
    for (const Triangles* list : {&triangles_, &patches_}) {
      for_each_crossing(*list, point, {all.high.x + norm(all.size()), point.y, point.z},
                        [&](double, Vec3 normal) { winding += normal.x > 0 ? 1 : -1; });
    }
    return oriented_ ? winding != 0 : winding % 2 != 0;
  }

  [[nodiscard]] bool near(Vec3 point, double radius) const override {
    const Box3 reach = Box3{point, point}.grown(radius);
    const auto close = [&](const Triangle& t) {
      const Vec3 normal = normal_of(t);
      return box_of(t).overlaps(reach) && std::abs(dot(point - t[0], normal)) <= radius * norm(normal);
    };
    return triangles_.any_near(reach, close) || patches_.any_near(reach, close);
  }

  [[nodiscard]] Passage passage(Vec3 from, Vec3 to) const override {
    Passage found;
    const auto include = [&](double at, Vec3 normal) { found.include(at, normal); };
    for_each_crossing(triangles_, from, to, include);
    if (found) return found;
    // A patch is a wall only where it parts inside from outside; those of a crack cancel.
    for_each_crossing(patches_, from, to, include);
    return found && contains(from) != contains(to) ? found : Passage{};
  }

 private:
  /// The two triangles of an edge compute exactly opposite volumes for it, so no line slips between them. A line
  /// through the edge itself belongs to one of them.
  template <class Visit>
  static void for_each_crossing(const Triangles& triangles, Vec3 from, Vec3 to, Visit visit) {
    const Vec3 step = to - from;
    const auto passes_left = [&](Vec3 a, Vec3 b) {
      const double volume = dot(step, cross(a - from, b - from));
      return volume != 0 ? volume > 0 : std::tie(a.x, a.y, a.z) < std::tie(b.x, b.y, b.z);
    };
    triangles.along(from, to, [&](const Triangle& t) {
      const bool side = passes_left(t[0], t[1]);
      if (passes_left(t[1], t[2]) != side || passes_left(t[2], t[0]) != side) return;
      const Vec3 normal = normal_of(t);
      const double at = dot(t[0] - from, normal) / dot(step, normal);
      if (at >= 0 && at <= 1) visit(at, normal);
    });
  }

  Triangles triangles_, patches_;
  bool oriented_;
};

}  // namespace

Polyhedron polyhedron(const std::vector<Triangle>& triangles) {
  Mended mended = mend(triangles);
  const std::size_t holes = mended.holes, open_edges = mended.open_edges;
  return {std::make_shared<Surface>(std::move(mended)), holes, open_edges};
}

Box3 bounds(const std::vector<Triangle>& triangles) {
  Box3 all;
  for (const Triangle& triangle : triangles) {
    for (const Vec3 corner : triangle) all.include(corner);
  }
  return all;
}

}  // namespace tailrace::geometry
