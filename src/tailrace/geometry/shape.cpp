#include "tailrace/geometry/shape.hpp"

#include <numbers>
#include <utility>

namespace tailrace::geometry {
namespace {

class Moved final : public Shape {
 public:
  Moved(ShapePtr shape, const Motion& motion) : shape_(std::move(shape)), motion_(motion) {}

  [[nodiscard]] Box3 bounds() const override {
    const Box3 own = shape_->bounds();
    Box3 all;
    for (int corner = 0; corner < 8; ++corner) {
      Vec3 p;
      for (int a = 0; a < 3; ++a) p[a] = (corner >> a & 1) == 0 ? own.low[a] : own.high[a];
      all.include(motion_(p));
    }
    return all;
  }
  [[nodiscard]] bool contains(Vec3 point) const override { return shape_->contains(motion_.undone(point)); }
  [[nodiscard]] bool near(Vec3 point, double radius) const override {
    return shape_->near(motion_.undone(point), radius);
  }
  [[nodiscard]] Passage passage(Vec3 from, Vec3 to) const override {
    Passage found = shape_->passage(motion_.undone(from), motion_.undone(to));
    found.normal = motion_.turned(found.normal);
    return found;
  }

 private:
  ShapePtr shape_;
  Motion motion_;
};

class Inverted final : public Shape {
 public:
  explicit Inverted(ShapePtr shape) : shape_(std::move(shape)) {}

  [[nodiscard]] Box3 bounds() const override { return shape_->bounds(); }
  [[nodiscard]] bool contains(Vec3 point) const override { return !shape_->contains(point); }
  [[nodiscard]] bool near(Vec3 point, double radius) const override { return shape_->near(point, radius); }
  [[nodiscard]] Passage passage(Vec3 from, Vec3 to) const override { return shape_->passage(from, to); }

 private:
  ShapePtr shape_;
};

/// Exact at right angles, so that a shape without an end stays along its axis.
Vec2 on_circle(double degrees) {
  const double radians = degrees * std::numbers::pi / 180;
  const Vec2 p{std::cos(radians), std::sin(radians)};
  return std::fmod(degrees, 90) == 0 ? Vec2{std::round(p.x), std::round(p.y)} : p;
}

}  // namespace

Motion Motion::turning(Vec3 degrees) {
  Motion motion;
  for (int a = 0; a < 3; ++a) {
    const Vec2 turn = on_circle(degrees[a]);
    const int b = (a + 1) % 3, c = (a + 2) % 3;
    for (Vec3& axis : motion.axes) {
      const Vec3 old = axis;
      axis[b] = turn.x * old[b] - turn.y * old[c];
      axis[c] = turn.y * old[b] + turn.x * old[c];
    }
  }
  return motion;
}

Motion Motion::aiming(Vec3 direction) {
  const Vec3 z = direction / norm(direction);
  const Vec3 across = cross(Vec3::unit(std::abs(z.y) < 0.9 ? 1 : 0), z), x = across / norm(across);
  return {{x, cross(z, x), z}, {}};
}

ShapePtr moved(ShapePtr shape, const Motion& motion) { return std::make_shared<Moved>(std::move(shape), motion); }

ShapePtr inverted(ShapePtr shape) { return std::make_shared<Inverted>(std::move(shape)); }

// A Fibonacci lattice of lines, whose error does not depend on how the edges lie.
double frontal_area(const Shape& shape, const Box3& window) {
  constexpr int lines = 121393, stride = 75025;
  const Box3 own = shape.bounds();
  if (!own.overlaps(window)) return 0;
  const Box3 part = own.within(window);
  const Vec3 size = part.size();
  const double margin = 0.01 * largest(size);
  const double begin = std::max(window.low.x, own.low.x - margin), end = std::min(window.high.x, own.high.x + margin);
  int hits = 0;
#pragma omp parallel for reduction(+ : hits) schedule(dynamic, 1024)
  for (std::int64_t i = 0; i < lines; ++i) {
    const double y = part.low.y + size.y * (static_cast<double>(i) + 0.5) / lines;
    const double z = part.low.z + size.z * (static_cast<double>(i * stride % lines) + 0.5) / lines;
    hits += shape.passage({begin, y, z}, {end, y, z}) ? 1 : 0;
  }
  return size.y * size.z * hits / lines;
}

}  // namespace tailrace::geometry
