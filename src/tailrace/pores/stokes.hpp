// Steady Stokes flow through a sample, in voxels, for a viscosity of 1 and a pressure that falls by 1 in each voxel.
#pragma once

#include "tailrace/pores/convergence.hpp"
#include "tailrace/pores/space.hpp"

namespace tailrace::pores {

struct Flow {
  /// The mean velocity over the whole box: a column of the permeability.
  Vec3 flux;
  Convergence convergence;
  /// Of each pore and ghost. The pressure is 0 at the far end unless that wraps.
  Buffer<float> pressure;
  PerAxis<Buffer<float>> velocity;
};

/// `space` percolates along `axis`, and the flow meets a wall.
[[nodiscard]] Flow solve_stokes(const PoreSpace& space, int axis, bool periodic, const Limits& limits);

}  // namespace tailrace::pores
