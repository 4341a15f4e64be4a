// How the lattice lies in memory, and what a pass over it is given.
#pragma once

#include <cstdint>

#include "tailrace/flow/link_rule.hpp"
#include "tailrace/flow/state.hpp"

namespace tailrace::flow {

/// The box, and what becomes of a population that leaves it by a link that is not cut.
struct Topology {
  Extent cells;
  bool periodic[3] = {};        ///< for each axis
  bool slip[side::count] = {};  ///< for each side: it comes back as its mirror image
};

/// A cell's populations where they lie, for reading a few.
template <class T>
struct Strided {
  const T* first;
  std::int64_t stride;
  KERNEL T operator[](int i) const { return first[i * stride]; }
};

/// Rows follow each other, each holding its populations one after another. In 2D a halo surrounds the box, so that a
/// pass can read as far as it is deep. Beyond a periodic side the halo repeats the box; elsewhere it counts as solid.
template <class Lattice>
struct Layout : Topology {
  static constexpr int halo = Lattice::dimensions == 2 ? 16 : 0, line = 16;

  /// Values from one population's row to the next; a whole number of cache lines.
  [[nodiscard]] KERNEL int pitch() const { return (cells.x + line - 1) / line * line + 2 * halo; }
  [[nodiscard]] KERNEL std::int64_t rows() const { return std::int64_t{cells.y + 2 * halo} * cells.z; }
  [[nodiscard]] KERNEL std::int64_t row(Cell c) const {
    return Lattice::dimensions == 2 ? c.y + halo : std::int64_t{c.z} * cells.y + c.y;
  }
  [[nodiscard]] KERNEL std::int64_t stored_cells() const { return pitch() * rows(); }
  [[nodiscard]] KERNEL std::int64_t cell(Cell c) const { return row(c) * pitch() + c.x + halo; }
  [[nodiscard]] KERNEL std::int64_t population(int i, Cell c) const {
    return (row(c) * Lattice::q + i) * pitch() + c.x + halo;
  }

  template <class T>
  KERNEL Populations<Lattice, T> read(const T* populations, Cell c) const {
    const T* first = populations + population(0, c);
    Populations<Lattice, T> f;
    UNROLLED
    for (int i = 0; i < Lattice::q; ++i) f[i] = first[std::int64_t{i} * pitch()];
    return f;
  }
};

/// A force on every cell alike. It is added after the collision, whichever that is; with half of it counted in the
/// velocity, this is of second order.
template <class Lattice, class T>
struct BodyForce {
  bool acts = false;
  Vec3 vector;
  T shares[Lattice::q / 2] = {};  ///< for the first direction of each pair

  BodyForce() = default;
  explicit BodyForce(Vec3 force) : acts(force != Vec3{}), vector(force) {
    for (int p = 0; p < Lattice::q / 2; ++p) shares[p] = static_cast<T>(Direction::of<Lattice>(2 * p + 1).share(force));
  }

  template <class Value>
  KERNEL void push(Populations<Lattice, Value>& f) const {
    UNROLLED
    for (int p = 0; p < Lattice::q / 2; ++p) {
      f[2 * p + 1] = f[2 * p + 1] + Value(shares[p]);
      f[2 * p + 2] = f[2 * p + 2] - Value(shares[p]);
    }
  }
};

/// `depth` steps from one copy of the populations into the other. A step is: collide, add the force, apply the link
/// rules, stream. What is stored has therefore just arrived, and a cell's moments and forces need no other cell.
template <class Lattice, class T>
struct Pass {
  Layout<Lattice> layout;
  const CellLinks* links;  ///< indexed by Layout::cell
  const LinkRule<T>* rules;
  const Cuts* cuts;  ///< for each set of rules
  const T* tau;      ///< for each column, with tau[0] at x = 0 and the halo on both sides
  BodyForce<Lattice, T> force;
  const T* from;
  T* to;
  int depth;

  /// These two are for a cell with a cut link; in 2D the first takes any cell.
  [[nodiscard]] KERNEL Cuts cuts_of(CellLinks cell) const {
    return Lattice::dimensions == 2 ? Cuts{cell.bits & CellLinks::low_byte} : cuts[cell.rule_set()];
  }
  [[nodiscard]] KERNEL const LinkRule<T>* rules_of(CellLinks cell) const {
    return rules + std::size_t{cell.rule_set() * Lattice::q};
  }
};

/// The cells that one thread or warp delivers. To do so it also computes a margin as wide as the pass is deep.
struct Tile {
  int x_begin, x_end, y_begin, y_end;
};

}  // namespace tailrace::flow
