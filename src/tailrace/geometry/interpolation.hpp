// Values between the centres, from fluid cells alone.
#pragma once

#include <vector>

#include "tailrace/geometry/voxels.hpp"

namespace tailrace::geometry {

struct WeightedCell {
  Cell cell;
  double weight;
};

/// A point, and the weights that give a field's value there.
struct Sampler {
  Vec3 point;
  std::vector<WeightedCell> cells;
};

/// Linear in open fluid, and from a fitted quadratic on or beside a wall or a side. It has no cells if the point lies
/// outside the grid or inside a solid.
[[nodiscard]] Sampler sampler_at(const Voxels& voxels, Vec3 point);

struct WallPoint {
  Sampler sampler;  ///< extrapolates along the link
  Vec3 normal;      ///< as in WallHit
  double area = 1;  ///< of the wall that it stands for, in faces of a cell; a staircase counts as it is
};

/// For each body, where it cuts the links along the axes, of the cells of this rank's slab.
[[nodiscard]] std::vector<std::vector<WallPoint>> wall_points(const Voxels& voxels);

}  // namespace tailrace::geometry
