#pragma once

#include <span>
#include <string>
#include <vector>

#include "tailrace/compute/device.hpp"
#include "tailrace/compute/view.hpp"
#include "tailrace/grid/grid.hpp"

namespace tailrace {

/// A named scalar or vector in each cell. This is all that output knows of a solver.
struct Field {
  std::string name;
  std::vector<View<const float>> components;
};

/// A host array with a value for each cell of `target`. Where the target is coarser than `source` the values are
/// averaged, and where it is finer they are interpolated. A target of one layer is a slice, which has no thickness.
/// The work is done on `device`.
[[nodiscard]] std::vector<float> resample(const Device& device, View<const float> values, const Grid& source,
                                          const Grid& target);

/// The values in `cells`, on the host.
[[nodiscard]] std::vector<float> gather(const Device& device, View<const float> values, std::span<const Cell> cells);

}  // namespace tailrace
