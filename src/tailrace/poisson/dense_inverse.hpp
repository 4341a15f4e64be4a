#pragma once

#include <vector>

#include "tailrace/poisson/graph.hpp"

namespace tailrace::poisson {

/// The inverse of a small graph's matrix, on the host. The last node of each floating region is held at zero.
[[nodiscard]] std::vector<double> dense_inverse(const Graph& graph);

}  // namespace tailrace::poisson
