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
template <class T>
struct alignas(4 * sizeof(T)) LinkRule {
  T inward = 0, lagging = 0, absorbed = 0, source = 0;
};

/// Which of a cell's links are cut, and where their rules are.
struct CellLinks {
  static constexpr int link_bits = D2Q9::q - 1;
  static constexpr std::uint32_t link_mask = (1U << link_bits) - 1, most_rule_sets = 1U << (32 - link_bits);
  std::uint32_t bits = 0;

  KERNEL static CellLinks solid_cell() { return {~link_mask}; }
  KERNEL static CellLinks fluid_cell(std::uint32_t cuts, std::uint32_t rule_set) {
    return {rule_set << link_bits | cuts};
  }
  KERNEL static std::uint32_t bit(int direction) { return 1U << (direction - 1); }

  [[nodiscard]] KERNEL bool solid() const { return bits == ~link_mask; }
  [[nodiscard]] KERNEL bool any_cut() const { return (bits & link_mask) != 0; }
  [[nodiscard]] KERNEL bool cut(int direction) const { return (bits & bit(direction)) != 0; }
  /// The index of a direction's rule, in a cell with any cut link.
  [[nodiscard]] KERNEL std::uint32_t rule(int direction) const {
    return (bits >> link_bits) * link_bits + direction - 1;
  }
};

/// For a cell with a cut link: replaces each population of `f` that is about to cross a cut link by the one that will
/// come back. The mass that interpolation would leak goes to the rest population. Links that are not cut have the rule
/// of zeros, which changes nothing; without a branch, a GPU fetches all the rules at once.
template <class T>
KERNEL void apply_link_rules(Populations<D2Q9, T>& f, const Populations<D2Q9, T>& before, CellLinks links,
                             const LinkRule<T>* rules) {
  const Populations<D2Q9, T> after = f;
  rules += links.rule(1);
  UNROLLED
  for (int i = 1; i < D2Q9::q; ++i) {
    const LinkRule<T> rule = rules[i - 1];
    const T out = after[i];
    const T interpolation = rule.inward * (after[opposite(i)] - out) + rule.lagging * (before[i] - out);
    f[i] = (out + interpolation) + (rule.source - rule.absorbed * out);
    f[0] = f[0] - interpolation;
  }
}

}  // namespace tailrace::flow
