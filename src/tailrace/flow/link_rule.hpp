// Walls, inlets and outlets are all one rule on the links that they cut, with different coefficients.
#pragma once

#include <cstdint>

#include "tailrace/flow/lattice.hpp"

namespace tailrace::flow {

/// What comes back along a cut link in place of the population that left along it. With `out` and `in` the cell's
/// post-collision populations towards the boundary and away from it, and `before` the value of `out` before collision:
///
///     returned = out + inward·(in − out) + lagging·(before − out) − absorbed·out + source
///
/// All zeros is half-way bounce-back. The rule needs no other cell, so it fits between any two steps of a pass.
/// A link that holds a pressure absorbs twice, and gets `pressure_term` on top.
///
/// A cell has a rule for each direction. That of rest gives the rest population its `source`, and has the `absorbed`
/// of a pressure link if the cell has one.
template <class T>
struct alignas(4 * sizeof(T)) LinkRule {
  T inward = 0, lagging = 0, absorbed = 0, source = 0;

  static constexpr T twice = 2;
  [[nodiscard]] KERNEL bool holds_pressure() const { return absorbed == twice; }
};

/// A set of directions, without that of rest.
struct Cuts {
  std::uint32_t bits = 0;

  [[nodiscard]] KERNEL bool has(int direction) const { return (bits >> (direction - 1) & 1) != 0; }
  void add(int direction) { bits |= 1U << (direction - 1); }
};

/// A cell's kind in a word: the number of its set of rules, and a byte that is not zero if a link is cut.
/// In 2D that byte is the Cuts themselves.
struct CellLinks {
  static constexpr std::uint32_t low_byte = 0xff, most_rule_sets = 1U << 24;
  std::uint32_t bits = 0;

  KERNEL static CellLinks solid_cell() { return {~low_byte}; }
  KERNEL static CellLinks cut_cell(Cuts cuts, std::uint32_t rule_set) {
    return {rule_set << 8 | (cuts.bits < low_byte ? cuts.bits : low_byte)};
  }

  [[nodiscard]] KERNEL bool solid() const { return bits == ~low_byte; }
  [[nodiscard]] KERNEL bool any_cut() const { return (bits & low_byte) != 0; }
  [[nodiscard]] KERNEL std::uint32_t rule_set() const { return bits >> 8; }
};

/// Twice the even part of a pair of populations, less the share of the cell's density. With it anti-bounce-back sets
/// the pressure and leaves the shear alone (Ginzburg, Verhaeghe & d'Humières 2008). What the collision changed is the
/// slope of e·u, which carries the terms in u² to the middle of the link. A parabola so passes unchanged.
template <class Lattice, class T>
KERNEL T pressure_term(int i, const Populations<Lattice, T>& after, const Populations<Lattice, T>& before,
                       const Moments<Lattice, T>& m) {
  const T now = after[i] + after[opposite(i)], earlier = before[i] + before[opposite(i)];
  return (T(0.5) * (now + earlier) - T(2 * Lattice::weight(i)) * m.excess_density) +
         along<Lattice>(i, m.momentum) * (now - earlier);
}

/// For a cell with a cut link: replaces each population of `f` that is about to cross a cut link by the one that will
/// come back. The mass that interpolation would leak goes to the rest population. Links that are not cut have the rule
/// of zeros, which changes nothing; in 2D they are not skipped, so that a GPU fetches all the rules at once.
template <class Lattice, class T>
KERNEL void apply_link_rules(Populations<Lattice, T>& f, const Populations<Lattice, T>& before, Cuts cuts,
                             const LinkRule<T>* rules) {
  const Populations<Lattice, T> after = f;
  const LinkRule<T> rest = rules[0];
  f[0] = f[0] + rest.source;
  UNROLLED
  for (int i = 1; i < Lattice::q; ++i) {
    if (Lattice::dimensions == 3 && !cuts.has(i)) continue;
    const LinkRule<T> rule = rules[i];
    const T out = after[i];
    const T interpolation = rule.inward * (after[opposite(i)] - out) + rule.lagging * (before[i] - out);
    f[i] = (out + interpolation) + (rule.source - rule.absorbed * out);
    f[0] = f[0] - interpolation;
  }
  if (!rest.holds_pressure()) return;
  const Moments m(before);
  UNROLLED
  for (int i = 1; i < Lattice::q; ++i) {
    if (rules[i].holds_pressure()) f[i] = f[i] + pressure_term(i, after, before, m);
  }
}

}  // namespace tailrace::flow
