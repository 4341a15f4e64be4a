// The GPU half of rows.hpp, which includes it. Half a warp takes a stretch of a row, and a block neighbouring rows.
#pragma once

namespace tailrace::cuda {

/// Fewer threads to a row would waste sectors of memory, and more would repeat its set-up too often.
inline constexpr int row_threads = 16, block_rows = block_threads / row_threads;

template <class Kernel>
__device__ INLINE void run_stretch(const Kernel& kernel, int begin, int y, int z, Sums& sums) {
  constexpr int batch = 4;
  const auto row = kernel.row(y, z);
  const auto write = [&](int i, const auto& value) {
    if constexpr (Summing<Kernel>) {
      sums = sums + kernel.write(row, i, value);
    } else {
      kernel.write(row, i, value);
    }
  };
  const int end = min(row.count, begin + row_stretch);
  int i = begin + static_cast<int>(threadIdx.x);
#pragma unroll 1
  for (; i + (batch - 1) * row_threads < end; i += batch * row_threads) {
    decltype(kernel.read(row, i)) values[batch];
    UNROLLED
    for (int k = 0; k < batch; ++k) values[k] = kernel.read(row, i + k * row_threads);
    UNROLLED
    for (int k = 0; k < batch; ++k) write(i + k * row_threads, values[k]);
  }
#pragma unroll 1
  for (; i < end; i += row_threads) write(i, kernel.read(row, i));
}

template <class Kernel>
__global__ void __launch_bounds__(block_threads)
    rows_kernel(unsigned stretches, unsigned height, unsigned rows, unsigned tasks, Kernel kernel, Sums* partial) {
  Sums sums;
  for (unsigned task = blockIdx.x; task < tasks; task += gridDim.x) {
    const unsigned row = task / stretches * block_rows + threadIdx.y;
    if (row < rows) run_stretch(kernel, task % stretches * row_stretch, row % height, row / height, sums);
  }
  if constexpr (Summing<Kernel>) {
    __shared__ double of_row[block_rows][2];
    for (int gap = row_threads / 2; gap > 0; gap /= 2)
      sums = sums + Sums{__shfl_down_sync(~0U, sums.first, gap, row_threads),
                         __shfl_down_sync(~0U, sums.second, gap, row_threads)};
    if (threadIdx.x == 0) of_row[threadIdx.y][0] = sums.first, of_row[threadIdx.y][1] = sums.second;
    __syncthreads();
    if (threadIdx.x + threadIdx.y > 0) return;
    for (int row = 1; row < block_rows; ++row) sums = sums + Sums{of_row[row][0], of_row[row][1]};
    partial[blockIdx.x] = sums;
  }
}

template <class Kernel>
Sums for_rows(const Device& device, Extent box, const Kernel& kernel) {
  use(device);
  const unsigned stretches = (box.x - 1) / row_stretch + 1, rows = static_cast<unsigned>(box.y) * box.z;
  const unsigned tasks = stretches * ((rows - 1) / block_rows + 1);
  const unsigned blocks = Summing<Kernel> ? std::min<unsigned>(tasks, mailbox_bytes / sizeof(Sums)) : tasks;
  Sums* partial = Summing<Kernel> ? static_cast<Sums*>(mailbox()) : nullptr;
  rows_kernel<<<blocks, dim3(row_threads, block_rows)>>>(stretches, box.y, rows, tasks, kernel, partial);
  check(cudaGetLastError());
  if (partial == nullptr) return {};
  check(cudaDeviceSynchronize());
  return std::accumulate(partial, partial + blocks, Sums{});
}

}  // namespace tailrace::cuda
