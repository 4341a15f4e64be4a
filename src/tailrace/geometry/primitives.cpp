// The sphere, the box and the cylinder, each exact.
#include "tailrace/geometry/shape.hpp"

namespace tailrace::geometry {
namespace {

/// The stretch of the line from + t·step that lies inside a convex shape. It starts as the whole line.
class Chord {
 public:
  Chord(Vec3 from, Vec3 to) : from_(from), step_(to - from) {}

  /// Keeps the part within `half` of zero along an axis.
  void clip_to_slab(int axis, double half) {
    if (step_[axis] == 0) return keep_if(std::abs(from_[axis]) < half);
    const double a = (-half - from_[axis]) / step_[axis], b = (half - from_[axis]) / step_[axis];
    keep(std::min(a, b), std::max(a, b), Vec3::unit(axis), Vec3::unit(axis));
  }

  /// Keeps the part within `radius` of the origin, or of the z axis.
  void clip_to_ball(double radius, bool round_in_z) {
    const Vec3 p{from_.x, from_.y, round_in_z ? from_.z : 0}, d{step_.x, step_.y, round_in_z ? step_.z : 0};
    if (dot(d, d) == 0) return keep_if(norm(p) < radius);
    const double middle = -dot(p, d) / dot(d, d);
    const Vec3 closest = p + middle * d;
    const double squared = (radius * radius - dot(closest, closest)) / dot(d, d);
    if (squared < 0) return keep_if(false);
    const double half = std::sqrt(squared);
    keep(middle - half, middle + half, closest - half * d, closest + half * d);
  }

  [[nodiscard]] Passage passage() const {
    Passage found;
    if (enter_ > leave_) return found;
    found.include(enter_, enter_normal_);
    found.include(leave_, leave_normal_);
    return found;
  }

 private:
  void keep_if(bool inside) {
    if (!inside) keep(infinity, -infinity, {}, {});
  }
  void keep(double enter, double leave, Vec3 enter_normal, Vec3 leave_normal) {
    if (enter > enter_) enter_normal_ = enter_normal;
    if (leave < leave_) leave_normal_ = leave_normal;
    enter_ = std::max(enter_, enter);
    leave_ = std::min(leave_, leave);
  }

  Vec3 from_, step_, enter_normal_, leave_normal_;
  double enter_ = -infinity, leave_ = infinity;
};

/// A shape about the origin that fits within ±`half`. `Form` gives the signed distance to its surface, or less in size.
template <class Form>
class Convex final : public Shape {
 public:
  Convex(Vec3 center, Vec3 half) : center_(center), half_(half) {}

  [[nodiscard]] Box3 bounds() const override { return {center_ - half_, center_ + half_}; }
  [[nodiscard]] bool contains(Vec3 point) const override { return Form::distance(point - center_, half_) < 0; }
  [[nodiscard]] bool near(Vec3 point, double radius) const override {
    return std::abs(Form::distance(point - center_, half_)) <= radius;
  }
  [[nodiscard]] Passage passage(Vec3 from, Vec3 to) const override {
    Chord chord(from - center_, to - center_);
    Form::clip(chord, half_);
    return chord.passage();
  }

 private:
  Vec3 center_, half_;
};

struct Sphere {
  static double distance(Vec3 p, Vec3 half) { return norm(p) - half.x; }
  static void clip(Chord& chord, Vec3 half) { chord.clip_to_ball(half.x, true); }
};

struct Cuboid {
  static double distance(Vec3 p, Vec3 half) { return largest(upper(p, -1 * p) - half); }
  static void clip(Chord& chord, Vec3 half) {
    for (int axis = 0; axis < 3; ++axis) chord.clip_to_slab(axis, half[axis]);
  }
};

struct Cylinder {
  static double distance(Vec3 p, Vec3 half) {
    return std::max(norm(Vec3{p.x, p.y, 0}) - half.x, std::abs(p.z) - half.z);
  }
  static void clip(Chord& chord, Vec3 half) {
    chord.clip_to_ball(half.x, false);
    chord.clip_to_slab(2, half.z);
  }
};

}  // namespace

ShapePtr sphere(Vec3 center, double radius) { return std::make_shared<Convex<Sphere>>(center, Vec3::all(radius)); }

ShapePtr box(const Box3& extent) { return std::make_shared<Convex<Cuboid>>(extent.center(), 0.5 * extent.size()); }

ShapePtr cylinder(double radius, double length) {
  return std::make_shared<Convex<Cylinder>>(Vec3{}, Vec3{radius, radius, length / 2});
}

}  // namespace tailrace::geometry
