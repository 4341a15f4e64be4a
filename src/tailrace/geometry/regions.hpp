#pragma once

#include <cstddef>
#include <vector>

#include "tailrace/geometry/voxels.hpp"

namespace tailrace::geometry {

/// The parts of the fluid that no chain of links joins.
class Regions {
 public:
  Regions(const Voxels& voxels, PerAxis<bool> periodic);

  /// A number that the fluid cell `c` shares with all of its region.
  [[nodiscard]] std::size_t at(Cell c);

 private:
  /// Fluid cells side by side along x, with no wall between.
  struct Run {
    int begin, end;
    std::size_t parent;
  };

  [[nodiscard]] std::size_t root(std::size_t run);
  void find_runs(Cell start, bool periodic);
  void join_rows(Cell start, Cell step, std::size_t other);
  [[nodiscard]] bool linked(Cell start, Cell step, const Run& from, const Run& to) const;

  const Voxels& voxels_;
  Extent cells_;
  std::vector<Run> runs_;
  std::vector<std::size_t> row_starts_{0};
};

}  // namespace tailrace::geometry
