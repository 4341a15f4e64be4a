#pragma once

#include <functional>

#include "tailrace/compute/device.hpp"
#include "tailrace/species/voxels/fringe.hpp"

namespace tailrace::species {

struct Settling {
  int iterations = 0;
  double change = 0;  ///< the most by which the last iteration moved a cell, as a share of its species' highest value
  bool converged = false;

  [[nodiscard]] bool diverged() const { return !converged && change > 0.5; }
};

/// Moves the family's values to their steady state. `go_on` hears of each iteration, and may end them.
/// All ranks call it, and their `go_on` must agree.
[[nodiscard]] Settling settle(const Device& device, const Family& family, Fringe& fringe,
                              const std::function<bool(const Settling&)>& go_on);

}  // namespace tailrace::species
