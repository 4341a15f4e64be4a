// For files under KERNELS in CMake.
#pragma once

#include "tailrace/compute/launch.hpp"
#include "tailrace/pores/space.hpp"

namespace tailrace::pores {

/// `reduce` over the pores of all ranks.
template <class Kernel>
[[nodiscard]] auto sum_over(const PoreSpace& space, const Kernel& kernel) {
  return space.ranks().total(reduce(space.device(), {space.count()}, kernel));
}

}  // namespace tailrace::pores
