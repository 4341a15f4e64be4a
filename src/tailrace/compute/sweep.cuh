// Runs the kernels of sweep.hpp on a GPU. A block's x runs over the packs of a cell, and its y over cells.
#pragma once

#include <algorithm>
#include <bit>

#include "tailrace/compute/cuda.cuh"
#include "tailrace/compute/pack.hpp"
#include "tailrace/compute/sweep.hpp"

namespace tailrace::cuda {

inline constexpr int sweep_threads = 256, sweep_warps = sweep_threads / 32;
static_assert(sizeof(double) * Sweep::most_sums * Sweep::most_stride <= mailbox_bytes);

template <int N, class Kernel>
__global__ void __launch_bounds__(sweep_threads, 3) sweep_across(Sweep s, Kernel kernel) {
  const int across = static_cast<int>(blockDim.x), lane = static_cast<int>(threadIdx.x);
  const int cell = static_cast<int>(blockIdx.x * blockDim.y + threadIdx.y);
  decltype(kernel.template part<N>(0, 0)) total{};
  if (cell < s.cells) {
    for (int first = lane * N; first < s.stride; first += across * N) total.add(kernel.template part<N>(cell, first));
  }
  for (int offset = 1; offset < across; offset *= 2) {
    UNROLLED
    for (double& value : total.values) value += __shfl_xor_sync(~0U, value, offset);
  }
  if (cell < s.cells && lane == 0) kernel.template finish<N>(cell, total);
}

/// Adds one sum of all the block's cells to `row`.
template <int N, class Sum>
__device__ void add_up(const Pack<Sum, N>& sum, int stride, double* row) {
  __shared__ double warps[sweep_warps][32 * N];
  const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
  const int value = static_cast<int>(blockIdx.y * blockDim.x * N + thread);
  UNROLLED
  for (int i = 0; i < N; ++i) {
    Sum total = sum[i];
    for (unsigned offset = 16; offset >= blockDim.x; offset /= 2)
      total += __shfl_xor_sync(~0U, total, static_cast<int>(offset));
    if (thread % 32 < blockDim.x) warps[thread / 32][threadIdx.x * N + i] = total;
  }
  __syncthreads();
  if (thread < blockDim.x * N && value < stride) {
    double total = row[value];
    for (const auto& warp : warps) total += warp[thread];
    row[value] = total;
  }
  __syncthreads();
}

/// The blocks are few enough to run at once, so that they move through the cells together and share the cache.
template <int N, class Kernel>
__global__ void __launch_bounds__(sweep_threads, 2) sweep_along(Sweep s, int first_tile, int end_tile, Kernel kernel) {
  const int first = static_cast<int>(blockIdx.y * blockDim.x + threadIdx.x) * N;
  const int block = static_cast<int>(blockIdx.x), blocks = static_cast<int>(gridDim.x);
  const int row = static_cast<int>(threadIdx.y), rows = static_cast<int>(blockDim.y);
  Pack<typename Kernel::Sum, N> sums[Kernel::sums + 1]{};
  const auto visit = [&](int begin, int end, int step) {
    if (first >= s.stride) return;
    for (int cell = begin + row; cell < end; cell += step) kernel.template run<N>(cell, first, sums);
  };
  if constexpr (Kernel::order == Order::any) {
    visit(block * rows, s.cells, blocks * rows);
  } else {
    for (int t = first_tile + block; t < end_tile; t += blocks) {
      const Tile tile = s.tiles[t];
      const int levels = tile.end_level - tile.first_level;
      for (int k = 0; k < levels; ++k) {
        const int level = Kernel::order == Order::forward ? tile.first_level + k : tile.end_level - 1 - k;
        if (k > 0) __syncthreads();
        visit(levels > 1 ? s.level_starts[level] : tile.begin, levels > 1 ? s.level_starts[level + 1] : tile.end, rows);
      }
    }
  }
  if constexpr (Kernel::sums > 0) {
    UNROLLED
    for (int k = 0; k < Kernel::sums; ++k)
      add_up<N>(sums[k], s.stride, s.partial + (block * Kernel::sums + k) * s.stride);
  }
}

/// A block for each sum. It leaves zeros behind.
template <int Threads>
__global__ void collect(double* partial, int rows, double* sums) {
  __shared__ double totals[Threads];
  double total = 0;
  for (int row = static_cast<int>(threadIdx.x); row < rows; row += Threads) {
    double& value = partial[row * gridDim.x + blockIdx.x];
    total += value, value = 0;
  }
  totals[threadIdx.x] = total;
  for (unsigned half = Threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) totals[threadIdx.x] += totals[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = totals[0];
}

template <class Function>
int resident_blocks(const Device& device, Function function) {
  int each = 0, processors = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, function, sweep_threads, 0));
  check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device.gpu));
  return std::min(each * processors, Sweep::most_blocks);
}

template <int N, class Kernel>
void sweep_in_packs(const Sweep& s, const Kernel& kernel) {
  const unsigned packs = s.stride / N, across = std::min(std::bit_ceil(packs), 32U);
  const dim3 threads(across, sweep_threads / across);
  const int covering = (s.cells - 1) / static_cast<int>(threads.y) + 1;
  if constexpr (RunsInOrder<Kernel>) {
    static const int resident = resident_blocks(s.device, sweep_along<N, Kernel>);
    for (int k = 0; k < (Kernel::order == Order::any ? 1 : s.stages); ++k) {
      const int* tiles = s.stage_starts + (Kernel::order == Order::backward ? s.stages - 1 - k : k);
      const dim3 blocks(std::min(resident, Kernel::order == Order::any ? covering : tiles[1] - tiles[0]),
                        (packs - 1) / across + 1);
      sweep_along<N><<<blocks, threads>>>(s, tiles[0], tiles[1], kernel);
    }
    if constexpr (Kernel::sums > 0) {
      auto* sums = static_cast<double*>(mailbox());
      collect<sweep_threads><<<Kernel::sums * s.stride, sweep_threads>>>(s.partial, resident, sums);
      check(cudaDeviceSynchronize());
      std::copy_n(sums, Kernel::sums * s.stride, s.sums);
    }
  } else {
    sweep_across<N><<<covering, threads>>>(s, kernel);
  }
  check(cudaGetLastError());
}

/// A kernel that holds many values at once says that it is `heavy`, and takes fewer to leave room for more threads.
template <class Kernel>
inline constexpr int pack_width = requires { Kernel::heavy; } ? 2 : 4;

/// A kernel without sums may still be running when this returns.
template <class Kernel>
void sweep(const Sweep& s, const Kernel& kernel) {
  use(s.device);
  s.stride == 1 ? sweep_in_packs<1>(s, kernel) : sweep_in_packs<pack_width<Kernel>>(s, kernel);
}

}  // namespace tailrace::cuda
