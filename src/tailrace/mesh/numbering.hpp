// New numbers for the cells, which keep neighbours close in memory and let triangular solves run in parallel.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tailrace/compute/sweep.hpp"
#include "tailrace/mesh/geometry.hpp"

namespace tailrace::mesh {

enum class Ordering : std::uint8_t {
  /// Compact tiles, each ordered along the flow, so that one sweep carries a value across a whole tile.
  downstream,
  /// Neighbours get different colours, and each colour is a stage. A sweep does less, but keeps a GPU busy.
  colors,
};

/// Of two neighbours, the one in the earlier stage comes first in a sweep, and within a tile the one with the lower
/// number.
struct Numbering {
  std::vector<int> old_cells;  ///< the mesh's cell for each new number
  std::vector<int> stage_starts, level_starts;
  std::vector<Tile> tiles;
  std::vector<int> phase_starts;  ///< the first stage of each, and the end of the last
};

/// `flux` is given for every face. The result does not depend on the number of threads.
/// If each cell is given one of the `phases`, the stages of one come before those of the next.
[[nodiscard]] Numbering renumber(const Geometry& geometry, Ordering ordering, std::span<const double> flux, int threads,
                                 std::span<const int> phases = {});

}  // namespace tailrace::mesh
