#pragma once

#include <cmath>

#include "tailrace/base/vec.hpp"

namespace tailrace::mesh {

struct Rotation {
  Vec3 rows[3]{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

  KERNEL Vec3 operator()(Vec3 v) const { return {dot(rows[0], v), dot(rows[1], v), dot(rows[2], v)}; }
  [[nodiscard]] KERNEL Vec3 undo(Vec3 v) const { return v.x * rows[0] + v.y * rows[1] + v.z * rows[2]; }

  /// About the unit vector `axis`, until the part of `from` that is normal to it points as that of `to` does.
  static Rotation about(Vec3 axis, Vec3 from, Vec3 to) {
    const double angle = std::atan2(dot(axis, cross(from, to)), dot(from, to) - dot(from, axis) * dot(to, axis));
    Rotation rotation;
    for (int a = 0; a < 3; ++a) {
      rotation.rows[a] = std::cos(angle) * Vec3::unit(a) + std::sin(angle) * cross(Vec3::unit(a), axis) +
                         (1 - std::cos(angle)) * axis[a] * axis;
    }
    return rotation;
  }
};

}  // namespace tailrace::mesh
