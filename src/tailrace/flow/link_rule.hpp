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
/// A link that holds a pressure absorbs twice, and gets PressureTerm on top.
///
/// A cell has a rule for each direction. That of rest gives the rest population its `source`, and has the `absorbed`
/// of a pressure link if the cell has one.
template <class T>
struct alignas(4 * sizeof(T)) LinkRule {
  T inward = 0, lagging = 0, absorbed = 0, source = 0;

  static constexpr T twice = 2;
  [[nodiscard]] KERNEL bool holds_pressure() const { return absorbed == twice; }

  /// The mass that interpolation would leak goes to `rest`.
  KERNEL T returned(T out, T in, T before, T& rest) const {
    const T interpolation = inward * (in - out) + lagging * (before - out);
    rest = rest - interpolation;
    return (out + interpolation) + (source - absorbed * out);
  }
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
struct PressureTerm {
  T excess_density = 0;
  T momentum[Lattice::dimensions] = {};

  PressureTerm() = default;
  KERNEL explicit PressureTerm(const Populations<Lattice, T>& after) {
    const Moments m(after);
    excess_density = m.excess_density;
    UNROLLED
    for (int a = 0; a < Lattice::dimensions; ++a) momentum[a] = m.momentum[a];
  }

  template <class Before>
  KERNEL T operator()(int i, const Populations<Lattice, T>& after, const Before& before) const {
    const T now = after[i] + after[opposite(i)], earlier = before[i] + before[opposite(i)];
    return (T(0.5) * (now + earlier) - T(2 * Lattice::weight(i)) * excess_density) +
           along<Lattice>(i, momentum) * (now - earlier);
  }
};

/// For a cell with a cut link: calls `send_back(i, value)` with what returns along each, and returns the new rest
/// population. It touches only those links, and holds few values at a time.
template <class Lattice, class T, class Before, class SendBack>
KERNEL T follow_link_rules(const Populations<Lattice, T>& after, const Before& before, Cuts cuts,
                           const LinkRule<T>* rules, SendBack send_back) {
  T rest = after[0] + rules[0].source;
  const auto pressure = rules[0].holds_pressure() ? PressureTerm(after) : PressureTerm<Lattice, T>();
  UNROLLED
  for (int i = 1; i < Lattice::q; ++i) {
    if (!cuts.has(i)) continue;
    const LinkRule<T> rule = rules[i];
    const T value = rule.returned(after[i], after[opposite(i)], before[i], rest);
    send_back(i, rule.holds_pressure() ? value + pressure(i, after, before) : value);
  }
  return rest;
}

/// The same in place: each population of `f` that is about to cross a cut link gives way to the one that will come
/// back. Other links have the rule of zeros, which changes nothing; without a branch, a GPU fetches all rules at once.
template <class Lattice, class T>
KERNEL void apply_link_rules(Populations<Lattice, T>& f, const Populations<Lattice, T>& before,
                             const LinkRule<T>* rules) {
  const Populations<Lattice, T> after = f;
  const LinkRule<T> rest = rules[0];
  f[0] = f[0] + rest.source;
  UNROLLED
  for (int i = 1; i < Lattice::q; ++i) {
    const LinkRule<T> rule = rules[i];
    f[i] = rule.returned(after[i], after[opposite(i)], before[i], f[0]);
  }
  if (!rest.holds_pressure()) return;
  const PressureTerm pressure(after);
  UNROLLED
  for (int i = 1; i < Lattice::q; ++i) {
    if (rules[i].holds_pressure()) f[i] = f[i] + pressure(i, after, before);
  }
}

}  // namespace tailrace::flow
