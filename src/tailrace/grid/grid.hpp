#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "tailrace/base/vec.hpp"
#include "tailrace/compute/view.hpp"

namespace tailrace {

/// The sides of a box. Side 2a is the low end of axis a and side 2a + 1 the high end.
namespace side {
enum Index : std::uint8_t { left, right, bottom, top, back, front, count };
inline constexpr std::array<std::string_view, count> names{"left", "right", "bottom", "top", "back", "front"};

/// The step that leaves the box through a side.
constexpr Cell outward(int side) {
  Cell step;
  step[side / 2] = side % 2 == 0 ? -1 : 1;
  return step;
}
}  // namespace side

template <class T>
using PerSide = std::array<T, side::count>;
template <class T>
using PerAxis = std::array<T, 3>;

KERNEL Vec3 as_vector(Cell c) { return {1.0 * c.x, 1.0 * c.y, 1.0 * c.z}; }
KERNEL Vec3 as_vector(Extent n) { return {1.0 * n.x, 1.0 * n.y, 1.0 * n.z}; }

/// Cubic cells placed in space. A 2D grid is one layer without thickness, at z = 0.
struct Grid {
  Extent cells;
  double cell_size = 1;
  Vec3 origin;  ///< the low corner of the first cell
  int dimensions = 2;

  [[nodiscard]] KERNEL Vec3 half_cell() const { return {0.5, 0.5, dimensions == 3 ? 0.5 : 0}; }
  [[nodiscard]] KERNEL Vec3 center(Cell c) const { return origin + cell_size * (as_vector(c) + half_cell()); }
  /// The inverse of `center`: whole numbers are cell centres.
  [[nodiscard]] KERNEL Vec3 locate(Vec3 point) const { return (point - origin) / cell_size - half_cell(); }
  [[nodiscard]] Box3 bounds() const {
    return {origin, origin + cell_size * Vec3{1.0 * cells.x, 1.0 * cells.y, dimensions == 3 ? 1.0 * cells.z : 0}};
  }
};

}  // namespace tailrace
