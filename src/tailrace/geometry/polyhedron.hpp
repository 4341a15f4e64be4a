#pragma once

#include <cstddef>
#include <vector>

#include "tailrace/geometry/shape.hpp"

namespace tailrace::geometry {

struct Polyhedron {
  ShapePtr shape;
  std::size_t holes = 0, open_edges = 0;  ///< that had to be closed
};

/// The shape that `triangles` enclose, in any order and facing either way. Each hole is spanned by a fan, and a point
/// is inside where the surface winds round it, so bodies that overlap are joined. A sheet holds nothing, but is a wall.
[[nodiscard]] Polyhedron polyhedron(const std::vector<Triangle>& triangles);

[[nodiscard]] Box3 bounds(const std::vector<Triangle>& triangles);

}  // namespace tailrace::geometry
