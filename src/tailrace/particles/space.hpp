// The vessel as kernels see it. Positions are whole numbers of a small quantum, so the cell that holds one is beyond
// doubt, and no rounding can carry a molecule through a wall.
#pragma once

#include <array>
#include <cstdint>

#include "tailrace/compute/view.hpp"

namespace tailrace::particles {

using Point = std::array<std::int32_t, 3>;
/// Where a molecule began, moved by a period whenever it crosses a periodic side.
using Origin = std::array<float, 3>;

/// Of one cell: a bit for each side that is closed, one for a solid, and above those an index of `Space::linings`.
struct Walls {
  static constexpr std::uint32_t solid_bit = 1U << 6;
  static constexpr int lining_shift = 7;
  std::uint32_t bits = 0;

  [[nodiscard]] KERNEL bool closed(int side) const { return (bits >> side & 1) != 0; }
  [[nodiscard]] KERNEL bool solid() const { return (bits & solid_bit) != 0; }
};

/// The surface at each closed side of a cell, and its true area over that of the steps which stand for it.
struct Lining {
  std::array<int, 6> surfaces{};
  std::array<float, 6> shares{};
};

/// In cells a step, on each side of a cell and towards higher coordinates. It fills one sector of a GPU's memory.
struct alignas(32) CellFlow {
  std::array<float, 6> velocity{};
  Walls walls;
};

struct Space {
  int dimensions = 3;
  int shift = 30;  ///< a cell is 2^shift quanta long
  Point length{};  ///< up to 2³⁰; a plain box ends within its one cell
  Extent cells;
  std::array<bool, 3> periodic{};
  const Walls* walls = nullptr;
  const Lining* linings = nullptr;
  const CellFlow* flow = nullptr;
  /// `walls` and `flow` start at this cell of the grid, and go on from its last cell to its first.
  int first_cell = 0, cell_count = 0;

  [[nodiscard]] KERNEL int cell_of(const Point& p) const {
    const int place = ((p[2] >> shift) * cells.y + (p[1] >> shift)) * cells.x + (p[0] >> shift) - first_cell;
    return place < 0 ? place + cell_count : place;
  }
  [[nodiscard]] KERNEL const Lining& lining(Walls w) const { return linings[w.bits >> Walls::lining_shift]; }

  /// The first or the last coordinate of the cell that holds `x`.
  [[nodiscard]] KERNEL std::int32_t edge(std::int32_t x, int axis, bool high) const {
    const std::int32_t mask = (1 << shift) - 1;
    if (!high) return x & ~mask;
    return (x | mask) < length[axis] ? x | mask : length[axis] - 1;
  }

  /// From the edge of a cell through an open side. `origin` may be null.
  KERNEL void cross(Point& p, int axis, bool upwards, Origin* origin) const {
    p[axis] += upwards ? 1 : -1;
    if (p[axis] >= 0 && p[axis] < length[axis]) return;
    const std::int32_t period = upwards ? -length[axis] : length[axis];
    p[axis] += period;
    if (origin != nullptr) (*origin)[axis] += static_cast<float>(period);
  }

  /// Goes `distance` along one axis, turning back at each closed side, unless `stops(walls, side)` there.
  /// Returns whether it ends heading upwards.
  template <class Stops>
  KERNEL bool walk(Point& p, int axis, std::int64_t distance, Origin* origin, Stops stops) const {
    bool upwards = distance > 0;
    for (std::int64_t left = upwards ? distance : -distance;;) {
      const std::int32_t end = edge(p[axis], axis, upwards), room = upwards ? end - p[axis] : p[axis] - end;
      if (left <= room) {
        p[axis] += static_cast<std::int32_t>(upwards ? left : -left);
        return upwards;
      }
      left -= room + 1;
      p[axis] = end;
      const Walls here = walls[cell_of(p)];
      const int side = 2 * axis + (upwards ? 1 : 0);
      if (!here.closed(side)) {
        cross(p, axis, upwards, origin);
      } else if (stops(here, side)) {
        return upwards;
      } else {
        upwards = !upwards;
      }
    }
  }

  /// Moves by `factor` times a vector, reflected at walls. Returns whether it met one.
  KERNEL bool shove(Point& p, const std::array<float, 3>& vector, float factor) const {
    bool met = false;
    UNROLLED
    for (int axis = 0; axis < 3; ++axis) {
      walk(p, axis, static_cast<std::int64_t>(factor * vector[axis]), nullptr, [&](Walls, int) {
        met = true;
        return false;
      });
    }
    return met;
  }

  /// To the nearest periodic image of `to`.
  [[nodiscard]] KERNEL std::array<float, 3> offset(const Point& from, const Point& to) const {
    std::array<float, 3> vector{};
    UNROLLED
    for (int axis = 0; axis < 3; ++axis) {
      std::int32_t d = to[axis] - from[axis];
      if (periodic[axis]) d += 2 * d > length[axis] ? -length[axis] : 2 * d < -length[axis] ? length[axis] : 0;
      vector[axis] = static_cast<float>(d);
    }
    return vector;
  }
};

}  // namespace tailrace::particles
