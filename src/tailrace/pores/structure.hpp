// The shape of the pore space, in voxels. The sides of the box are no walls here.
#pragma once

#include <vector>

#include "tailrace/pores/distance.hpp"

namespace tailrace::pores {

/// The area of the walls: of the smooth surface that the voxels stand for, and of their own faces.
struct Surface {
  double smooth = 0, faces = 0;
  KERNEL friend Surface operator+(Surface a, Surface b) { return {a.smooth + b.smooth, a.faces + b.faces}; }
};
[[nodiscard]] Surface wall_area(const PoreSpace& space, Edges edges);

/// For an even sample of the pores, in rising order: the diameter of the largest ball in the pore space that holds
/// each. Only the first rank gets them.
[[nodiscard]] std::vector<float> pore_diameters(const PoreSpace& space, Edges edges, const Distances& distances);

/// Of the largest ball that can pass through a space which percolates along `axis`.
[[nodiscard]] double throat_diameter(const PoreSpace& space, const Distances& distances, int axis, bool periodic);

}  // namespace tailrace::pores
