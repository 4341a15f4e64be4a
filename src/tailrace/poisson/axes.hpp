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

/// Of the whole box, with the layers that each rank holds. All slabs but the last have an even number, so that all
/// ranks colour their cells alike; a coarse one gets a seam for that.
struct Axes : std::array<Axis, 3> {
  Slabs slabs;            ///< of the finest level
  std::vector<int> cuts;  ///< where each rank's layers begin, and the last one's end

  explicit Axes(const Problem& problem);

  [[nodiscard]] const Communicator& ranks() const { return slabs.ranks(); }
  /// This rank's cells, and where they begin.
  [[nodiscard]] Board board() const;
  [[nodiscard]] Cell origin() const;
  /// Whether another rank's cells lie beyond a side of this one's.
  [[nodiscard]] bool is_cut(int side) const;
  /// Whether this rank's cells reach that side of the box.
  [[nodiscard]] bool reaches(int side) const;
  /// Whether nothing is linked along z.
  [[nodiscard]] bool flat() const;
  /// Whether any side ties u to a value.
  [[nodiscard]] bool anchored() const;
  /// 1 for each axis that the next level halves: those whose cells are narrowest, and so most strongly linked.
  [[nodiscard]] Cell halving() const;
  /// Once it is small, each rank holds all of it.
  [[nodiscard]] Axes coarser(const Device& device) const;
};

[[nodiscard]] double unit_length(const Problem& problem);

}  // namespace tailrace::poisson
