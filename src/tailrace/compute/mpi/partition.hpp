#pragma once

#include <span>
#include <vector>

namespace tailrace {

/// Communicator::partition for two or more `parts`, by METIS (Karypis & Kumar 1998).
[[nodiscard]] std::vector<int> partition_graph(std::span<const int> starts, std::span<const int> neighbors, int parts);

}  // namespace tailrace
