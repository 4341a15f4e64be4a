#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "tailrace/grid/grid.hpp"

namespace tailrace::geometry {

/// Lists the bodies that reach into each coarse block of a grid, so that a question about one place need not be put to
/// all the grains of a pack. The blocks at the sides extend without end.
class BodyBins {
 public:
  explicit BodyBins(const Grid& grid) : origin_(grid.origin) {
    constexpr double most_bins = 32768;
    const double cells =
        std::max(8.0, std::pow(static_cast<double>(grid.cells.count()) / most_bins, 1.0 / grid.dimensions));
    edge_ = cells * grid.cell_size;
    for (int a = 0; a < 3; ++a) size_[a] = static_cast<int>(std::ceil(grid.cells[a] / cells));
    bins_.resize(size_.count());
  }

  void add(int body, const Box3& reach) {
    const Cell low = bin_of(reach.low), high = bin_of(reach.high);
    for (int z = low.z; z <= high.z; ++z) {
      for (int y = low.y; y <= high.y; ++y) {
        for (int x = low.x; x <= high.x; ++x) bins_[size_.index({x, y, z})].push_back(body);
      }
    }
  }

  /// All that reach `point` and perhaps others, in the order in which they were added.
  [[nodiscard]] std::span<const int> around(Vec3 point) const { return bins_[size_.index(bin_of(point))]; }

 private:
  [[nodiscard]] Cell bin_of(Vec3 point) const {
    Cell bin;
    for (int a = 0; a < 3; ++a)
      bin[a] = static_cast<int>(std::clamp((point[a] - origin_[a]) / edge_, 0.0, size_[a] - 1.0));
    return bin;
  }

  Vec3 origin_;
  double edge_;
  Extent size_;
  std::vector<std::vector<int>> bins_;
};

}  // namespace tailrace::geometry
