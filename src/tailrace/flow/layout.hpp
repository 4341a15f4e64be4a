// How the lattice lies in memory, and what a pass over it is given.
#pragma once

#include <cstdint>

#include "tailrace/flow/link_rule.hpp"

namespace tailrace::flow {

/// Rows follow each other, each holding its nine populations one after another. A halo surrounds the box, so that a
/// pass can read as far as it is deep. Beyond a periodic side the halo repeats the box; elsewhere it counts as solid.
struct Layout {
  static constexpr int halo = 16;
  Extent cells;
  bool periodic[2] = {};  ///< for each axis
  bool slip[4] = {};      ///< for each side

  /// Values from one population's row to the next; a whole number of cache lines.
  [[nodiscard]] KERNEL int pitch() const { return (cells.x + halo - 1) / halo * halo + 2 * halo; }
  [[nodiscard]] KERNEL std::int64_t stored_cells() const { return std::int64_t{pitch()} * (cells.y + 2 * halo); }
  [[nodiscard]] KERNEL std::int64_t cell(int x, int y) const { return std::int64_t{y + halo} * pitch() + x + halo; }
  [[nodiscard]] KERNEL std::int64_t population(int i, int x, int y) const {
    return (std::int64_t{y + halo} * D2Q9::q + i) * pitch() + x + halo;
  }

  template <class T>
  KERNEL Populations<D2Q9, T> read(const T* populations, Cell c) const {
    Populations<D2Q9, T> f;
    UNROLLED
    for (int i = 0; i < D2Q9::q; ++i) f[i] = populations[population(i, c.x, c.y)];
    return f;
  }
};

/// `depth` steps from one copy of the populations into the other. A step is: collide, apply the link rules, stream.
/// What is stored has therefore just arrived, and a cell's moments and forces need no other cell.
template <class T>
struct Pass {
  Layout layout;
  const CellLinks* links;    ///< indexed by Layout::cell
  const LinkRule<T>* rules;  ///< indexed by CellLinks::rule
  const T* tau;              ///< for each column, with tau[0] at x = 0 and the halo on both sides
  const T* from;
  T* to;
  int depth;
};

/// The cells that one thread or warp delivers. To do so it also computes a margin as wide as the pass is deep.
struct Tile {
  int x_begin, x_end, y_begin, y_end;
};

}  // namespace tailrace::flow
