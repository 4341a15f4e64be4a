// The faces of a voxel, and what passes through them. Lengths are in cells, and times in seconds.
#pragma once

#include <cstddef>

#include "tailrace/base/portable.hpp"

namespace tailrace::species {

/// Fluid cells alone. A rim is a face without a cell beyond it that is more than a wall: it is open, or holds a value.
/// Cells and rims are a rank's own. A neighbour from `cells` on is a ghost: another rank's, whose faces are not here.
struct Voxels {
  static constexpr int wall = -1;
  int cells = 0, sides = 0, rims = 0;
  const int* neighbors = nullptr;  ///< [side][cell]: a cell, `wall`, or below that a rim
  const double* fluxes = nullptr;  ///< likewise: the volume that leaves in a second. It is free of divergence.

  [[nodiscard]] KERNEL std::ptrdiff_t face(int cell, int side) const { return std::ptrdiff_t{side} * cells + cell; }
  [[nodiscard]] KERNEL int neighbor(int cell, int side) const { return neighbors[face(cell, side)]; }
  [[nodiscard]] KERNEL double outflow(int cell, int side) const { return fluxes[face(cell, side)]; }
  [[nodiscard]] KERNEL double inflow(int cell, int side) const {
    return outflow(cell, side) < 0 ? -outflow(cell, side) : 0;
  }
  /// Turns a neighbour below `wall` into the number of its rim, and back.
  [[nodiscard]] KERNEL static int rim(int neighbor) { return wall - 1 - neighbor; }
};

/// From the upwind cell's value to the face's, given the rise `behind` that cell and the one `ahead`. It is of third
/// order where they agree, smooth, and 0 at an extremum (the harmonic limiter of Waterson & Deconinck 2007).
KERNEL double rise_to_face(double behind, double ahead) {
  return behind * ahead > 0 ? 1.5 * behind * ahead / (2 * behind + ahead) : 0;
}
/// The most that this is of `behind`.
inline constexpr double steepest_rise = 1.5;

/// One species' values in the ghosts, and those that `Solute::beyond` finds behind them.
struct Ghosts {
  static constexpr bool exist = true;
  struct Slots {
    int own, behind[2];  ///< on the low and the high side
  };
  const Slots* slots;
  const double* values;  ///< the members of a slot side by side
  int members, member;

  [[nodiscard]] KERNEL Ghosts of(int which) const { return {slots, values, members, which}; }
  [[nodiscard]] KERNEL double own(int ghost) const { return in(slots[ghost].own); }
  [[nodiscard]] KERNEL double behind(int ghost, int side) const { return in(slots[ghost].behind[side & 1]); }
  [[nodiscard]] KERNEL double in(int slot) const { return values[std::ptrdiff_t{slot} * members + member]; }
};
/// For a cell that is too far from any.
struct NoGhosts {
  static constexpr bool exist = false;
  [[nodiscard]] KERNEL NoGhosts of(int /*member*/) const { return *this; }
};

/// One species on the voxels. A cell gains only differences to other values, times factors that are not negative, so
/// no new extremum arises.
struct Solute {
  Voxels faces;
  double diffusivity;
  const double* values;
  /// Of each rim: the value that flows in, and the speed of diffusion towards it. Where that is negative, what flows in
  /// has the cell's own value.
  const double *given, *grips;

  /// How fast a rim pulls its cell to the given value.
  [[nodiscard]] KERNEL double pull(int cell, int side, int rim) const {
    return grips[rim] < 0 ? 0 : faces.inflow(cell, side) + grips[rim];
  }

  /// Of what the cell would hold at first order: Σ of the factors to other cells, and to rims.
  struct Exchange {
    double with_cells = 0, with_rims = 0;
  };
  [[nodiscard]] KERNEL Exchange exchange(int cell) const {
    Exchange sum;
    for (int side = 0; side < faces.sides; ++side) {
      const int next = faces.neighbor(cell, side);
      if (next >= 0) sum.with_cells += faces.inflow(cell, side) + diffusivity;
      if (next < Voxels::wall) sum.with_rims += pull(cell, side, Voxels::rim(next));
    }
    return sum;
  }

  /// In a second, through all its faces.
  template <class Others>
  [[nodiscard]] KERNEL double gain(int cell, const Others& ghosts) const {
    const double own = values[cell];
    double sum = 0;
    for (int side = 0; side < faces.sides; ++side) {
      const int next = faces.neighbor(cell, side);
      if (next < Voxels::wall) sum += pull(cell, side, Voxels::rim(next)) * (given[Voxels::rim(next)] - own);
      if (next < 0) continue;
      const double flux = faces.outflow(cell, side), other = value(next, ghosts), rise = other - own;
      const double on_face = flux > 0 ? rise_to_face(own - beyond(cell, side ^ 1, ghosts), rise)
                                      : rise + rise_to_face(other - beyond(next, side, ghosts), -rise);
      sum += diffusivity * rise - flux * on_face;
    }
    return sum;
  }

  /// What the limiter sees on one side of a cell.
  template <class Others>
  [[nodiscard]] KERNEL double beyond(int cell, int side, const Others& ghosts) const {
    if constexpr (Others::exist) {
      if (cell >= faces.cells) return ghosts.behind(cell - faces.cells, side);
    }
    const int next = faces.neighbor(cell, side);
    if (next >= 0) return value(next, ghosts);
    const bool enters = next < Voxels::wall && faces.outflow(cell, side) < 0 && grips[Voxels::rim(next)] >= 0;
    return enters ? given[Voxels::rim(next)] : values[cell];
  }

 private:
  template <class Others>
  [[nodiscard]] KERNEL double value(int cell, [[maybe_unused]] const Others& ghosts) const {
    if constexpr (Others::exist) {
      if (cell >= faces.cells) return ghosts.own(cell - faces.cells);
    }
    return values[cell];
  }
};

}  // namespace tailrace::species
