// The GPU half of launch.hpp.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "tailrace/compute/cuda.cuh"
#include "tailrace/compute/view.hpp"

namespace tailrace::cuda {

inline constexpr int block_threads = 256;

/// Blocks that cover a row, and as many rows as `most` blocks allow; they stride over the rest.
inline dim3 blocks_for(Extent box, std::int64_t most) {
  const std::int64_t across = std::min<std::int64_t>((box.x - 1) / block_threads + 1, most);
  const std::int64_t rows = std::min({std::int64_t{box.y} * box.z, most / across, std::int64_t{65535}});
  return {static_cast<unsigned>(across), static_cast<unsigned>(rows)};
}

template <class Visit>
__device__ void walk(Extent box, Visit visit) {
  for (std::int64_t row = blockIdx.y; row < std::int64_t{box.y} * box.z; row += gridDim.y) {
    const int z = box.z == 1 ? 0 : static_cast<int>(row / box.y);
    const int y = static_cast<int>(row - std::int64_t{z} * box.y);
    const std::int64_t stride = std::int64_t{gridDim.x} * block_threads;
    for (std::int64_t x = blockIdx.x * block_threads + threadIdx.x; x < box.x; x += stride) {
      visit(Cell{static_cast<int>(x), y, z});
    }
  }
}

template <class Kernel>
__global__ void for_each_kernel(Extent box, Kernel kernel) {
  walk(box, kernel);
}

template <class Sum, class Kernel>
__global__ void reduce_kernel(Extent box, Kernel kernel, Sum* partial) {
  // Raw bytes, because shared memory cannot hold a type with default member values.
  __shared__ __align__(16) unsigned char storage[block_threads * sizeof(Sum)];
  Sum* sums = reinterpret_cast<Sum*>(storage);
  Sum sum{};
  walk(box, [&](Cell c) { sum = sum + kernel(c); });
  sums[threadIdx.x] = sum;
  for (unsigned half = block_threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] = sums[threadIdx.x] + sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) partial[blockIdx.y * gridDim.x + blockIdx.x] = sums[0];
}

template <class Kernel>
void for_each(const Device& device, Extent box, const Kernel& kernel) {
  use(device);
  for_each_kernel<<<blocks_for(box, 1 << 20), block_threads>>>(box, kernel);
  check(cudaGetLastError());
}

template <class Sum, class Kernel>
Sum reduce(const Device& device, Extent box, const Kernel& kernel) {
  use(device);
  const dim3 blocks = blocks_for(box, std::min<std::int64_t>(1024, mailbox_bytes / sizeof(Sum)));
  Sum* partial = static_cast<Sum*>(mailbox());
  reduce_kernel<<<blocks, block_threads>>>(box, kernel, partial);
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  return std::accumulate(partial, partial + std::size_t{blocks.x} * blocks.y, Sum{});
}

}  // namespace tailrace::cuda
