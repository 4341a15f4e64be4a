// Kernels over a list of cells that each hold `stride` values side by side, N of which are worked on as a Pack.
// sweep_cpu.hpp and sweep.cuh run them. A kernel takes one of two forms:
//
//   run<N>(cell, first, sums)   treats the values from `first` on, and adds to Kernel::sums Packs of Kernel::Sum. Cells
//                               are visited in Kernel::order, and each sum comes back for each of the `stride` values.
//   part<N>(cell, first)        returns a Share of those values, and then
//   finish<N>(cell, total)      is given the cell's shares added up. Cells are visited in any order.
//
// One that gathers from other cells may also have expect(cell, first), which a CPU calls a few cells ahead to prefetch
// them.
#pragma once

#include <cstdint>

#include "tailrace/base/portable.hpp"
#include "tailrace/compute/device.hpp"

namespace tailrace {

enum class Order : std::uint8_t { any, forward, backward };

/// Consecutive cells that one thread of a CPU, or one block of a GPU, takes level by level.
/// The cells of a level do not depend on each other.
struct Tile {
  int begin, end;
  int first_level, end_level;
};

/// Where and in which order a kernel runs. Stages follow each other; the tiles of a stage do not depend on each other.
struct Sweep {
  static constexpr int most_sums = 5, most_stride = 1024;
  /// Cells that a CPU thread takes at a time if the order is free, and the most blocks that a GPU starts.
  static constexpr int chunk = 2048, most_blocks = 2048;

  Device device;
  int cells, stride, stages;
  const int* stage_starts;  ///< into `tiles`; on the host
  const Tile* tiles;
  const int* level_starts;  ///< the first cell of each level
  double* partial;          ///< zeros at the start: most_sums × stride for each tile, chunk or block
  double* sums;             ///< the result, [sum][value]; on the host
};

template <int Count>
struct Share {
  double values[Count];

  KERNEL void add(const Share& other) {
    UNROLLED
    for (int i = 0; i < Count; ++i) values[i] += other.values[i];
  }
};

template <class Kernel>
concept RunsInOrder = requires { Kernel::order; };

/// Asks a CPU to fetch the values from `first` on of one cell.
template <class T>
KERNEL void prefetch([[maybe_unused]] const T* array, [[maybe_unused]] int cell, [[maybe_unused]] int stride = 1,
                     [[maybe_unused]] int first = 0) {
#ifndef __CUDA_ARCH__
  __builtin_prefetch(array + (std::int64_t{cell} * stride + first));
#endif
}

/// A stride that holds `count` values: 1, or a multiple of 4.
constexpr int stride_for(int count) { return count == 1 ? 1 : (count + 3) / 4 * 4; }

}  // namespace tailrace
