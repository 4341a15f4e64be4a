#pragma once

#include "tailrace/pores/space.hpp"

namespace tailrace::pores {

/// From the centre of each pore to that of the nearest solid voxel, squared and exact.
struct Distances {
  Buffer<int> squares;  ///< of the ghosts too
  int largest = 0;
};

/// There must be a solid voxel, or a solid edge.
[[nodiscard]] Distances wall_distances(const PoreSpace& space, Edges edges);

/// Of the largest ball about a pore's centre, in voxels. That is the width of a slit if it is odd, and else one less.
KERNEL float ball_diameter(int square) { return 2 * ::sqrtf(static_cast<float>(square)) - 1; }

}  // namespace tailrace::pores
