// How the lattice lies in memory.
#pragma once

#include <cstdint>

#include "tailrace/flow/link_rule.hpp"
#include "tailrace/grid/grid.hpp"

namespace tailrace::flow {

/// The most steps that a pass may make in 3D.
inline constexpr int deepest3d = 3;

/// The box, and what becomes of a population that leaves it by a link that is not cut.
struct Topology {
  Extent cells;
  bool periodic[3] = {};        ///< for each axis
  bool slip[side::count] = {};  ///< for each side: it comes back as its mirror image
};

/// In a layer, rows follow each other, each holding its populations one after another.
///
/// In 2D a halo surrounds the box, so that a pass can read as far as it is deep. Beyond a periodic side the halo
/// repeats the box; elsewhere it counts as solid.
///
/// In 3D a population lies at the x that it came from, so that cells side by side write whole cache lines and only
/// their reads are out of line. Those that move along x then stick out by one, into a gap between the two kinds.
template <class Lattice>
struct Layout : Topology {
  static constexpr int halo = Lattice::dimensions == 2 ? 16 : 0, gap = Lattice::dimensions == 2 ? 0 : 32, line = 16;

  /// Values from one population's row to the next.
  [[nodiscard]] KERNEL int pitch() const { return (cells.x + line - 1) / line * line + 2 * halo; }
  [[nodiscard]] KERNEL std::int64_t rows() const { return std::int64_t{cells.y + 2 * halo} * cells.z; }
  [[nodiscard]] KERNEL std::int64_t row(Cell c) const {
    return Lattice::dimensions == 2 ? c.y + halo : std::int64_t{c.z} * cells.y + c.y;
  }
  [[nodiscard]] KERNEL std::int64_t stored_cells() const { return pitch() * rows(); }
  [[nodiscard]] KERNEL std::int64_t cell(Cell c) const { return row(c) * pitch() + c.x + halo; }

  [[nodiscard]] KERNEL std::int64_t row_values() const { return std::int64_t{pitch()} * Lattice::q + gap; }
  [[nodiscard]] KERNEL std::int64_t layer_values() const { return row_values() * (cells.y + 2 * halo); }

  /// The place of a population within its layer.
  [[nodiscard]] KERNEL std::int64_t population(int i, Cell c) const {
    if constexpr (Lattice::dimensions == 2) {
      return (row(c) * Lattice::q + i) * pitch() + c.x + halo;
    } else {
      constexpr Order rows = order();
      return c.y * row_values() + std::int64_t{rows.rank[i]} * pitch() + indent(i) + c.x;
    }
  }

  /// In 3D, how the populations of a row follow each other, and where each starts within its pitch.
  struct Order {
    int rank[Lattice::q], direction[Lattice::q];
  };
  KERNEL static constexpr Order order() {
    Order order{};
    int next = 0;
    for (const int dx : {0, -1, 1}) {
      for (int i = 0; i < Lattice::q; ++i) {
        if (Lattice::velocity(i, 0) == dx) order.direction[next] = i, order.rank[i] = next++;
      }
    }
    return order;
  }
  KERNEL static constexpr int indent(int i) {
    return (Lattice::velocity(i, 0) > 0 ? gap : 0) - Lattice::velocity(i, 0);
  }
};

/// Where the layers of one state of the lattice lie. They follow each other, except that a few at each end may lie
/// apart; store.hpp says why.
template <class T>
struct Layers {
  T* first;
  std::int64_t stride;
  int low_end, high_begin;
  std::int64_t low_jump, high_jump;

  KERNEL T* operator[](int z) const {
    return first + z * stride + (z < low_end ? low_jump : z >= high_begin ? high_jump : 0);
  }
};

/// The CellLinks of all cells. In 3D they come in groups of Layout::line cells, and equal groups are stored once.
template <class Lattice>
struct LinkMap {
  static constexpr int group = Layout<Lattice>::line;
  const CellLinks* words;
  const std::uint32_t* groups;  ///< number 0 is that of plain fluid

  /// `cell` is from Layout::cell.
  KERNEL CellLinks operator[](std::int64_t cell) const {
    if constexpr (Lattice::dimensions == 2) {
      return words[cell];
    } else {
      return words[std::int64_t{groups[cell / group]} * group + cell % group];
    }
  }
};

}  // namespace tailrace::flow
