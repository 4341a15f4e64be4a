// The cut links of a grid, or of some of its layers, and their rules, in the forms that the steppers and the
// measurements read.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "tailrace/flow/boundary.hpp"
#include "tailrace/flow/pass.hpp"

namespace tailrace::flow {

/// The links of one cell that end on one surface.
struct Contact {
  Cell cell;
  Cuts directions;
};

/// A cell of a row that has a cut link.
struct CutCell {
  int x;
  CellLinks links;
  Cuts cuts;
};

/// A cell whose rules change during the run, and so are its own.
struct DrivenCell {
  Cell cell;
  std::uint32_t rule_set;
  std::vector<Cut> cuts;
};

/// Layers across the axis of the slabs. They may reach round a periodic side.
struct Band {
  int first, count;
};

/// Its cells are counted from `origin`. Links that lead to other layers of the grid are not cut, and what comes back
/// along them means nothing.
template <class Lattice>
struct Links {
  Cell origin;
  Layout<Lattice> layout;
  std::vector<CellLinks> cells;         ///< indexed by Layout::cell
  std::vector<LinkRule<double>> rules;  ///< in sets of Lattice::q, which cells with the same rules share
  std::vector<Cuts> cuts;               ///< for each set
  /// The cut cells, halo included, by row and then by x. Row r of the layout starts at row_starts[r].
  std::vector<CutCell> cut_cells;
  std::vector<std::int64_t> row_starts;

  RuleMaker maker;
  int ports = 0;
  std::vector<std::vector<Contact>> contacts;  ///< for each surface
  std::vector<DrivenCell> driven;
};

/// Throws InputError, which blames the walls, unless `where` has `bytes` free.
void require_room_for_walls(const Device& where, double bytes);

/// Those of each band.
template <class Lattice>
[[nodiscard]] std::vector<Links<Lattice>> find_links(const geometry::Voxels& voxels, const Settings& settings,
                                                     std::span<const Band> bands);

/// Those of this rank's slab.
template <class Lattice>
[[nodiscard]] Links<Lattice> find_links(const geometry::Voxels& voxels, const Settings& settings) {
  const Band slab{voxels.slabs().begin(), voxels.slabs().end() - voxels.slabs().begin()};
  return std::move(find_links<Lattice>(voxels, settings, {&slab, 1}).front());
}

}  // namespace tailrace::flow
