#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "tailrace/geometry/voxels.hpp"

namespace tailrace::geometry {

/// The parts of the fluid that no chain of links joins. All ranks make it together, and ask it about the same cells.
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

  /// Rows are counted from the slab's first, and on round a periodic side.
  [[nodiscard]] std::size_t row_of(Cell c) const;
  [[nodiscard]] std::size_t root(std::size_t run);
  /// A number for the run's part of this slab, which no other rank uses.
  [[nodiscard]] std::size_t part(std::size_t run);
  [[nodiscard]] std::size_t region(std::size_t part) const;
  void join_slabs(bool periodic);
  void find_runs(Cell start, bool periodic);
  void join_rows(Cell start, Cell step, std::size_t other);
  [[nodiscard]] bool linked(Cell start, Cell step, const Run& from, const Run& to) const;

  const Voxels& voxels_;
  Extent cells_;
  std::vector<Run> runs_;  ///< of the slab, and of the layer after it
  std::vector<std::size_t> row_starts_{0};
  std::map<std::size_t, std::size_t> joined_;  ///< leads from parts towards their region
};

}  // namespace tailrace::geometry
