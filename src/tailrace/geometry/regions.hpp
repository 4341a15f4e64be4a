#pragma once

#include <cstddef>
#include <vector>

#include "tailrace/geometry/voxels.hpp"

namespace tailrace::geometry {

/// The parts of the fluid that solid cells keep apart. Cells that touch at a corner are joined, and so are those that
/// only a wall thinner than a cell divides.
class Regions {
 public:
  Regions(const Voxels& voxels, PerAxis<bool> periodic);

  /// A number that the fluid cell `c` shares with all of its region.
  [[nodiscard]] std::size_t at(Cell c);

 private:
  /// Fluid cells side by side along x.
  struct Run {
    int begin, end;
    std::size_t parent;
  };

  [[nodiscard]] std::size_t root(std::size_t run);
  void join_rows(std::size_t first, std::size_t second);

  Extent cells_;
  std::vector<Run> runs_;
  std::vector<std::size_t> row_starts_{0};
};

}  // namespace tailrace::geometry
