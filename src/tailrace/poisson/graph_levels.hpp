// Coarse levels that respect walls and contrasts. For files under KERNELS in CMake.
#pragma once

#include <memory>

#include "tailrace/poisson/coarse_levels.hpp"
#include "tailrace/poisson/level.hpp"

namespace tailrace::poisson {

[[nodiscard]] std::unique_ptr<CoarseLevels<float>> graph_levels(const Level<Porous>& finest);
[[nodiscard]] std::unique_ptr<CoarseLevels<double>> graph_levels(const Level<Graded>& finest);

}  // namespace tailrace::poisson
