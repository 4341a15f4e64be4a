#include <utility>

#include "tailrace/geometry/box_tree.hpp"
#include "tailrace/geometry/shape.hpp"

namespace tailrace::geometry {
namespace {

Vec3 in_space(Vec2 p) { return {p.x, p.y, 0}; }
Vec2 in_plane(Vec3 p) { return {p.x, p.y}; }

class Prism final : public Shape {
 public:
  Prism(Outline outline, double back, double front)
      : edges_(std::move(outline),
               [](const Segment& s) { return Box3{in_space(lower(s.from, s.to)), in_space(upper(s.from, s.to))}; }),
        back_(back),
        front_(front) {}

  [[nodiscard]] Box3 bounds() const override {
    return {edges_.bounds().low + Vec3{0, 0, back_}, edges_.bounds().high + Vec3{0, 0, front_}};
  }

  [[nodiscard]] bool contains(Vec3 point) const override {
    return point.z > back_ && point.z < front_ && covers(in_plane(point));
  }

  [[nodiscard]] bool near(Vec3 point, double radius) const override {
    if (point.z < back_ - radius || point.z > front_ + radius) return false;
    const Vec2 p = in_plane(point);
    const bool by_edge = edges_.any_near(Box3{in_space(p), in_space(p)}.grown(radius), [&](const Segment& s) {
      const Vec2 d = s.to - s.from;
      const Vec2 gap = s.from - p + (dot(d, d) > 0 ? std::clamp(dot(p - s.from, d) / dot(d, d), 0.0, 1.0) : 0) * d;
      return dot(gap, gap) <= radius * radius;
    });
    return by_edge || ((point.z <= back_ + radius || point.z >= front_ - radius) && covers(p));
  }

  [[nodiscard]] Passage passage(Vec3 from, Vec3 to) const override {
    Passage found;
    for_each_crossing(in_plane(from), in_plane(to), [&](double at, Vec2 along) {
      const double z = from.z + at * (to.z - from.z);
      if (z >= back_ && z <= front_) found.include(at, {along.y, -along.x, 0});
    });
    for (const double end : {back_, front_}) {
      if ((from.z < end) == (to.z < end)) continue;
      const double at = (end - from.z) / (to.z - from.z);
      if (covers(in_plane(from + at * (to - from)))) found.include(at, Vec3::unit(2));
    }
    return found;
  }

 private:
  /// Each corner lies on one side of the line for both its edges, so none is counted twice or missed.
  template <class Visit>
  void for_each_crossing(Vec2 from, Vec2 to, Visit visit) const {
    edges_.along(in_space(from), in_space(to), [&](const Segment& s) {
      const double a = cross(to - from, s.from - from), b = cross(to - from, s.to - from);
      if ((a < 0) == (b < 0)) return;
      const double at = cross(s.from - from, s.to - s.from) / (b - a);
      if (at >= 0 && at <= 1) visit(at, s.to - s.from);
    });
  }

  [[nodiscard]] bool covers(Vec2 p) const {
    const Box3& all = edges_.bounds();
    if (!all.contains(in_space(p))) return false;
    bool inside = false;
    const double beyond = p.x < all.center().x ? all.low.x - all.size().x : all.high.x + all.size().x;
    for_each_crossing(p, {beyond, p.y}, [&](double, Vec2) { inside = !inside; });
    return inside;
  }

  BoxTree<Segment> edges_;
  double back_, front_;
};

}  // namespace

ShapePtr prism(Outline outline, double back, double front) {
  return std::make_shared<Prism>(std::move(outline), back, front);
}

}  // namespace tailrace::geometry
