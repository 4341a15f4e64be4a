// For files that nvcc builds.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

#include "tailrace/compute/device.hpp"

namespace tailrace::cuda {

/// Throws if a CUDA call failed.
void check(cudaError_t status);

/// Directs this thread's next CUDA calls at `device`.
inline void use(const Device& device) { check(cudaSetDevice(device.gpu)); }

/// Host memory, one block for each thread, that kernels write their partial sums into.
inline constexpr std::size_t mailbox_bytes = 1 << 16;
[[nodiscard]] void* mailbox();

}  // namespace tailrace::cuda
