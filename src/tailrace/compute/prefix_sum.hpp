#pragma once

#include "tailrace/compute/buffer.hpp"

namespace tailrace {

/// Replaces each value by the sum of those before it, which must fit an int.
void prefix_sum(const Device& device, Buffer<int>& values);

}  // namespace tailrace
