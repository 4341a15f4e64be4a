#include <algorithm>
#include <cmath>

#include "tailrace/compute/launch.hpp"
#include "tailrace/pores/clusters.hpp"
#include "tailrace/pores/structure.hpp"
#include "tailrace/pores/sum_over.hpp"

namespace tailrace::pores {
namespace {

/// A surface with the normal n has |n_x| + |n_y| + |n_z| faces for each unit of its area. The normal comes from the
/// 3 × 3 voxels on either side of a face, which is exact for walls along the axes and at 45°.
struct MeasureWalls {
  PoreView pores;

  [[nodiscard]] KERNEL double share(Cell c, int side) const {
    const int axis = side / 2;
    double normal = 0, first = 0, second = 0;
    UNROLLED
    for (int u = -1; u <= 1; ++u) {
      UNROLLED
      for (int v = -1; v <= 1; ++v) {
        const Cell step = in_layer({u, v}, axis, 0);
        const int near = pores.beside(c, step).pore >= 0 ? 1 : 0;
        const int far = pores.beside(c, step + side::outward(side)).pore >= 0 ? 1 : 0;
        const int weight = (2 - u * u) * (2 - v * v);
        normal += weight * (near - far), first += weight * u * (near + far), second += weight * v * (near + far);
      }
    }
    // A shallow slope shows only beside its steps, so those faces stand in for the flat ones between. The power of ¾
    // is a fit to spheres.
    const auto steepened = [&](double part) {
      return ::sqrt(::fabs(part) * ::sqrt(::fabs(part) * ::fmax(::fabs(part), ::fabs(normal))));
    };
    first = steepened(first), second = steepened(second);
    const double faces = ::fabs(normal) + first + second;
    return faces > 0 ? ::sqrt(normal * normal + first * first + second * second) / faces : 1;
  }

  KERNEL Surface operator()(Cell each) const {
    const Cell c = pores.cell(each.x);
    Surface surface;
    UNROLLED
    for (int side = 0; side < 6; ++side) {
      if (pores.beside(c, side::outward(side)).pore < 0) surface = surface + Surface{share(c, side), 1};
    }
    return surface;
  }
};

}  // namespace

Surface wall_area(const PoreSpace& space, Edges edges) { return sum_over(space, MeasureWalls{space.view(edges)}); }

double throat_diameter(const PoreSpace& space, const Distances& distances, int axis, bool periodic) {
  int passes = 1, sticks = distances.largest + 1;
  while (sticks > passes + 1) {
    const int trial = std::max(passes + 1, static_cast<int>(std::sqrt(1.0 * passes * sticks)));
    (percolation(space.at_least(distances.squares, trial), periodic).along(axis) ? passes : sticks) = trial;
  }
  return ball_diameter(passes);
}

}  // namespace tailrace::pores
