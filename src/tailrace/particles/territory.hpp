// Which rank keeps the molecules at which positions.
#pragma once

#include "tailrace/particles/space.hpp"

namespace tailrace::particles {

/// Space is cut across one axis. Coordinates along it are in quanta.
struct Territory {
  int axis = 0, ranks = 1, own = 0;
  std::int32_t low = 0, high = 0;      ///< this rank's part; `high` lies beyond it
  std::int32_t period = 0;             ///< 0 unless the axis is periodic
  const std::int32_t* cuts = nullptr;  ///< where each rank's part starts, and the last one ends

  [[nodiscard]] KERNEL std::int32_t along(const Point& p) const { return axis == 0 ? p[0] : axis == 1 ? p[1] : p[2]; }
  /// Whether this rank's part holds `p`, and all that lies within `depth` of it.
  [[nodiscard]] KERNEL bool holds(const Point& p, std::int32_t depth = 0) const {
    return along(p) - low >= depth && high - along(p) > depth;
  }
  /// From `p` to the nearest position of a rank's part.
  [[nodiscard]] KERNEL std::int32_t gap(const Point& p, int rank) const {
    const std::int32_t below = cuts[rank] - along(p), above = along(p) - (cuts[rank + 1] - 1);
    if (below <= 0 && above <= 0) return 0;
    const std::int32_t straight = below > 0 ? below : above, around = period + (below > 0 ? above : below);
    return period > 0 && around < straight ? around : straight;
  }
};

}  // namespace tailrace::particles
