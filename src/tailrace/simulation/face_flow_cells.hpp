#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tailrace/simulation/domain.hpp"

namespace tailrace::simulation {

/// The cells through whose faces fluid flows, and the regions that those faces join.
/// Cells are counted from the corner of this rank's slab. Arrays have a layer more at each end, and `index` is for
/// them.
class FlowCells {
 public:
  static constexpr int still = -1;

  /// All ranks call it. `domain` must outlive it.
  explicit FlowCells(const Domain& domain);

  [[nodiscard]] Extent size() const { return size_; }
  [[nodiscard]] std::int64_t index(Cell c) const { return size_.index(c) + layer_; }
  /// A number that is the same on all ranks, or `still`.
  [[nodiscard]] int region(std::int64_t index) const { return regions_[index]; }
  [[nodiscard]] int regions() const { return region_count_; }
  /// Of a cell that fluid flows through, beyond one side; `still` if that face carries nothing or is a port.
  [[nodiscard]] std::int64_t neighbor(Cell c, int side) const;

  /// The values of the slab, with the layers at its ends. All ranks call it.
  template <class T>
  [[nodiscard]] std::vector<T> with_ends(std::span<const T> own) const {
    return slabs_.fetch(own, slabs_.begin() - 1, slabs_.end() + 1);
  }

 private:
  void find_still_cells();
  /// Numbers those of the slab alone, from 1, and returns how many they are.
  int fill_regions();
  void join_regions(int own_count);
  void share_regions();
  [[nodiscard]] std::span<int> own_regions() { return std::span(regions_).subspan(layer_, size_.count()); }

  const Domain& domain_;
  const Slabs& slabs_;
  Extent size_;
  std::int64_t layer_;  ///< its cells
  std::vector<int> regions_;
  int region_count_ = 0;
};

}  // namespace tailrace::simulation
