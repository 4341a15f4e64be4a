#include "tailrace/compute/sweep.cuh"
#include "tailrace/species/launch.hpp"

namespace tailrace::species {

void launch_on_gpu(const Sweep& sweep, int index, const void* kernel) {
  AllKernels::visit(index, kernel, [&](const auto& typed) { cuda::sweep(sweep, typed); });
}

}  // namespace tailrace::species
