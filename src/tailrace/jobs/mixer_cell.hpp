// The size of cell that suits the STL of a chip.
#pragma once

#include <optional>
#include <span>

#include "tailrace/base/vec.hpp"

namespace tailrace::jobs {

/// In the units of the triangles.
struct CellChoice {
  double cell;
  bool moves_walls;  ///< flat ones, by enough to change the pressure drop by a per cent or more
};

/// A whole number of cells spans the thinnest side of `bounds`, and the grid shares their centre.
[[nodiscard]] CellChoice choose_cell(std::span<const Triangle> triangles, const Box3& bounds,
                                     std::optional<double> asked);

}  // namespace tailrace::jobs
