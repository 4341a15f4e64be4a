#pragma once

#include <algorithm>
#include <cstdint>

#include "tailrace/compute/view.hpp"

namespace tailrace {

/// A box of a scan's voxels.
struct ScanPart {
  Cell origin;
  Extent size;

  [[nodiscard]] std::int64_t rows() const { return std::int64_t{size.y} * size.z; }

  /// Where one of its rows begins among the voxels of `whole`.
  [[nodiscard]] std::int64_t row_start(std::int64_t row, Extent whole) const {
    return whole.index(origin + Cell{0, static_cast<int>(row % size.y), static_cast<int>(row / size.y)});
  }

  /// With a margin, as far as `whole` has one. An empty part stays so.
  [[nodiscard]] ScanPart grown(int margin, Extent whole) const {
    if (size.count() == 0) return *this;
    ScanPart part;
    for (int a = 0; a < 3; ++a) {
      part.origin[a] = std::max(origin[a] - margin, 0);
      part.size[a] = std::min(origin[a] + size[a] + margin, whole[a]) - part.origin[a];
    }
    return part;
  }

  /// What it has in common with another, which may be nothing.
  [[nodiscard]] ScanPart cut_to(const ScanPart& other) const {
    ScanPart part;
    for (int a = 0; a < 3; ++a) {
      part.origin[a] = std::max(origin[a], other.origin[a]);
      part.size[a] = std::max(std::min(origin[a] + size[a], other.origin[a] + other.size[a]) - part.origin[a], 0);
    }
    return part;
  }

  /// The same voxels, counted from the corner of `outer`.
  [[nodiscard]] ScanPart within(const ScanPart& outer) const { return {origin + -outer.origin, size}; }
};

}  // namespace tailrace
