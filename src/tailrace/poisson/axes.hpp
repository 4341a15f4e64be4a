// The widths of cells along each axis, on the finest level and on coarser ones. The least spacing is the unit.
#pragma once

#include <array>
#include <vector>

#include "tailrace/poisson/board.hpp"
#include "tailrace/poisson/problem.hpp"

namespace tailrace::poisson {

/// A ring of an odd number of cells cannot be coloured, so it gets one more: a *seam* of no width. That splits the link
/// which closes the ring into two in series, and changes no value.
struct Axis {
  std::vector<double> widths;
  bool periodic = false;
  /// How far beyond each end u would vanish without sources: 0 for a fixed side, and infinity for a given flux.
  std::array<double, 2> overhang{infinity, infinity};

  [[nodiscard]] int size() const { return static_cast<int>(widths.size()); }
  [[nodiscard]] double length() const;
  /// 1 over the distance between centres j − 1 and j, for j from 0 to size().
  [[nodiscard]] double closeness(int j) const;
};

struct Axes : std::array<Axis, 3> {
  explicit Axes(const Problem& problem);

  [[nodiscard]] Board board() const;
  /// Whether nothing is linked along z.
  [[nodiscard]] bool flat() const;
  /// Whether any side ties u to a value.
  [[nodiscard]] bool anchored() const;
  /// 1 for each axis that the next level halves: those whose cells are narrowest, and so most strongly linked.
  [[nodiscard]] Cell halving() const;
  [[nodiscard]] Axes coarser() const;
};

[[nodiscard]] double unit_length(const Problem& problem);

}  // namespace tailrace::poisson
