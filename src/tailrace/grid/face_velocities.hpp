#pragma once

#include <vector>

#include "tailrace/grid/grid.hpp"

namespace tailrace {

/// The mean velocity through each face of a box of cells, on the host. This is all that transport knows of a flow.
struct FaceVelocities {
  Extent cells;
  PerAxis<std::vector<float>> along;

  explicit FaceVelocities(Extent size) : cells(size) {
    for (int axis = 0; axis < 3; ++axis) along[axis].resize(faces(axis).count());
  }

  /// Towards higher coordinates, on one side of the cell `c`.
  [[nodiscard]] float& at(Cell c, int side) { return along[side / 2][index(c, side)]; }
  [[nodiscard]] float at(Cell c, int side) const { return along[side / 2][index(c, side)]; }
  [[nodiscard]] float outward(Cell c, int side) const { return side % 2 == 0 ? -at(c, side) : at(c, side); }

 private:
  [[nodiscard]] Extent faces(int axis) const {
    Extent size = cells;
    ++size[axis];
    return size;
  }
  [[nodiscard]] std::int64_t index(Cell c, int side) const {
    c[side / 2] += side % 2;
    return faces(side / 2).index(c);
  }
};

}  // namespace tailrace
