#pragma once

#include <vector>

#include "tailrace/geometry/voxels.hpp"

namespace tailrace::geometry {

struct WeightedCell {
  Cell cell;
  double weight;
};

/// Weights that give a field's value at `point` from fluid cells alone: bilinear in open fluid, and from a fitted
/// plane on or beside a wall. Empty if the point lies outside the grid or inside a solid.
[[nodiscard]] std::vector<WeightedCell> interpolation_weights(const Voxels& voxels, Vec2 point);

}  // namespace tailrace::geometry
