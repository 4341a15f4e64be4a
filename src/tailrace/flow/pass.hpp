// What a pass over the lattice is given.
#pragma once

#include "tailrace/flow/layout.hpp"
#include "tailrace/flow/state.hpp"

namespace tailrace::flow {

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

/// `depth` steps from one state of the populations to the next. A step is: collide, add the force, apply the link
/// rules, stream. What is stored has therefore just arrived, and a cell's moments and forces need no other cell.
/// Values are rounded to `T` before and after the link rules of every step, so that the depth changes no bit.
template <class Lattice, class T>
struct Pass {
  Layout<Lattice> layout;
  LinkMap<Lattice> links;
  const LinkRule<Real<T>>* rules;
  const Cuts* cuts;    ///< for each set of rules
  const Real<T>* tau;  ///< for each column, with tau[0] at x = 0 and the halo on both sides
  BodyForce<Lattice, Real<T>> force;
  Layers<T> from, to;
  /// Layer z of `to` lies where layer z + shift of `from` does, so the pass must work against this direction.
  int shift;
  int depth;

  [[nodiscard]] KERNEL const T* source(int i, Cell c) const { return layer(from, c) + layout.population(i, c); }
  [[nodiscard]] KERNEL T* target(int i, Cell c) const { return layer(to, c) + layout.population(i, c); }

  [[nodiscard]] KERNEL Populations<Lattice, Real<T>> read(Cell c) const {
    Populations<Lattice, Real<T>> f;
    UNROLLED
    for (int i = 0; i < Lattice::q; ++i) f[i] = *source(i, c);
    return f;
  }

  /// These two are for a cell with a cut link; in 2D the first takes any cell.
  [[nodiscard]] KERNEL Cuts cuts_of(CellLinks cell) const {
    return Lattice::dimensions == 2 ? Cuts{cell.bits & CellLinks::low_byte} : cuts[cell.rule_set()];
  }
  [[nodiscard]] KERNEL const LinkRule<Real<T>>* rules_of(CellLinks cell) const {
    return rules + std::size_t{cell.rule_set() * Lattice::q};
  }

 private:
  KERNEL static T* layer(const Layers<T>& layers, Cell c) {
    return Lattice::dimensions == 2 ? layers.first : layers[c.z];
  }
};

/// The cells that one thread or warp delivers. To do so it also computes a margin as wide as the pass is deep.
struct Tile {
  int x_begin, x_end, y_begin, y_end;
};

}  // namespace tailrace::flow
