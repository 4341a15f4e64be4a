#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "tailrace/base/vec.hpp"
#include "tailrace/compute/view.hpp"

namespace tailrace {

/// The sides of a box. Side 2a is the low end of axis a and side 2a + 1 the high end.
namespace side {
enum Index : std::uint8_t { left, right, bottom, top, count };
}

template <class T>
using PerSide = std::array<T, side::count>;

/// Square cells placed in the plane.
struct Grid {
  Extent cells;
  double cell_size = 1;
  Vec2 origin;  ///< the bottom left corner of the first cell

  [[nodiscard]] KERNEL Vec2 center(Cell c) const { return origin + cell_size * Vec2{c.x + 0.5, c.y + 0.5}; }
  /// The inverse of `center`: whole numbers are cell centres.
  [[nodiscard]] KERNEL Vec2 locate(Vec2 point) const { return (point - origin) / cell_size - Vec2{0.5, 0.5}; }
  [[nodiscard]] Box bounds() const { return {origin, origin + cell_size * Vec2{1.0 * cells.x, 1.0 * cells.y}}; }
};

}  // namespace tailrace
