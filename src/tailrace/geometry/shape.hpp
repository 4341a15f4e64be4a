// Closed shapes in space, known by what they hold and where a line meets them.
#pragma once

#include <memory>
#include <optional>

#include "tailrace/base/vec.hpp"
#include "tailrace/geometry/outline.hpp"

namespace tailrace::geometry {

/// Where a segment first and last crosses a surface, as shares of its length.
struct Passage {
  double first = infinity, last = -infinity;
  Vec3 normal;  ///< at the first; of any length, and pointing either way

  void include(double at, Vec3 normal_there) {
    if (at < 0 || at > 1) return;
    if (at < first) normal = normal_there;
    first = std::min(first, at);
    last = std::max(last, at);
  }
  explicit operator bool() const { return first <= last; }
};

class Shape {
 public:
  virtual ~Shape() = default;

  /// Of the surface.
  [[nodiscard]] virtual Box3 bounds() const = 0;
  [[nodiscard]] virtual bool contains(Vec3 point) const = 0;
  /// True if the surface comes within `radius` of `point`; it may also be true if it does not.
  [[nodiscard]] virtual bool near(Vec3 point, double radius) const = 0;
  [[nodiscard]] virtual Passage passage(Vec3 from, Vec3 to) const = 0;
};

using ShapePtr = std::shared_ptr<const Shape>;

/// A length along z that stands for no end at all.
inline constexpr double endless = 1e12;

/// Turns about the origin, and then moves.
struct Motion {
  std::array<Vec3, 3> axes{Vec3::unit(0), Vec3::unit(1), Vec3::unit(2)};  ///< what x, y and z become
  Vec3 shift;

  /// Anticlockwise about x, then y, then z.
  [[nodiscard]] static Motion turning(Vec3 degrees);
  /// Any turn that takes z to `direction`.
  [[nodiscard]] static Motion aiming(Vec3 direction);

  [[nodiscard]] Vec3 turned(Vec3 v) const { return v.x * axes[0] + v.y * axes[1] + v.z * axes[2]; }
  [[nodiscard]] Vec3 operator()(Vec3 p) const { return turned(p) + shift; }
  [[nodiscard]] Vec3 undone(Vec3 p) const {
    return {dot(p - shift, axes[0]), dot(p - shift, axes[1]), dot(p - shift, axes[2])};
  }
};

[[nodiscard]] ShapePtr sphere(Vec3 center, double radius);
[[nodiscard]] ShapePtr box(const Box3& extent);
/// About the z axis, and centred on the origin.
[[nodiscard]] ShapePtr cylinder(double radius, double length);
/// A plane shape drawn out along z.
[[nodiscard]] ShapePtr prism(Outline outline, double back = -endless, double front = endless);

[[nodiscard]] ShapePtr moved(ShapePtr shape, const Motion& motion);
/// All that `shape` does not hold.
[[nodiscard]] ShapePtr inverted(ShapePtr shape);

/// The area over which lines along x, inside `window`, meet the surface.
[[nodiscard]] double frontal_area(const Shape& shape, const Box3& window);

}  // namespace tailrace::geometry
