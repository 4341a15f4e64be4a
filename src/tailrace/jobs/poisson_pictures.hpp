#pragma once

#include <span>
#include <string>
#include <vector>

#include "tailrace/io/picture.hpp"
#include "tailrace/poisson/problem.hpp"

namespace tailrace::jobs {

/// Draws a value for each cell, with NaN as solid. A 3D box is cut through its middle.
struct CellPainter {
  Extent cells;
  Vec3 spacing;
  int dimensions;
  bool first_row_on_top;  ///< as in the picture that the cells came from

  /// The plane across `axis`, with a colour scale for `quantity`; without one, the values are from −1 to 1.
  [[nodiscard]] io::Image paint(std::span<const double> values, int axis, const std::string& title,
                                const std::string& quantity) const;
};

}  // namespace tailrace::jobs
