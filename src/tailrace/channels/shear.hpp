#pragma once

#include <optional>

#include "tailrace/channels/passages.hpp"

namespace tailrace::channels {

/// The rate of shear on the walls, in 1/s.
struct WallShear {
  double mean = 0, top = 0;     ///< over all ranks
  std::vector<float> of_cells;  ///< the highest on each cell's walls, and 0 without one
};

/// All ranks call it.
/// `velocity` is on the host, component after component. With a `depth` it is the mean over a parabola.
[[nodiscard]] WallShear wall_shear(const Passages& passages, std::span<const float> velocity,
                                   std::optional<double> depth);

/// The true area of a wall's face: a step stands for a slope, whose normal the cells nearby show.
[[nodiscard]] double wall_area(const Passages& passages, int cell, int side);

}  // namespace tailrace::channels
