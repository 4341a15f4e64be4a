// Finds the links that bodies and sides cut, and gives each its rule.
#pragma once

#include <cstdint>
#include <vector>

#include "tailrace/flow/boundary.hpp"
#include "tailrace/flow/layout.hpp"
#include "tailrace/geometry/voxels.hpp"

namespace tailrace::flow {

/// The links of one cell that end on one surface. Surfaces are the four sides, then the bodies.
struct Contact {
  Cell cell;
  int surface;
  std::uint32_t directions;  ///< a CellLinks::bit for each
};

/// A cell of a row that has a cut link.
struct CutCell {
  int x;
  CellLinks links;
};

struct Links {
  Layout layout;
  std::vector<CellLinks> cells;         ///< indexed by Layout::cell
  std::vector<LinkRule<double>> rules;  ///< cells with the same rules share them
  std::vector<Contact> contacts;
  /// The cut cells, halo included, by row and then by x. Row y starts at row_starts[y + Layout::halo].
  std::vector<CutCell> cut_cells;
  std::vector<std::int64_t> row_starts;
};

/// Positions given to a side's velocity are in cells, from the bottom left corner of the box.
[[nodiscard]] Links find_links(const geometry::Voxels& voxels, const PerSide<Boundary>& sides);

}  // namespace tailrace::flow
