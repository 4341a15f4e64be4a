// Runs a kernel along the rows of a box, where for_each would spend longer on indices than on memory.
// For files under KERNELS in CMake. The kernel has three functions:
//
//   row(y, z)             what the cells of a row share, with their number as `count`
//   read(row, i)          computes, and writes nothing
//   write(row, i, value)  stores what `read` gave, and returns nothing or Sums
//
// A GPU makes several reads before their writes, to keep enough of them in flight; a CPU vectorises the row.
#pragma once

#include <type_traits>
#include <utility>

#include "tailrace/compute/launch.hpp"
#include "tailrace/compute/sums.hpp"
#include "tailrace/compute/vectorized.hpp"

namespace tailrace {

template <class Kernel>
concept Summing = requires(Kernel k) { Sums{k.write(k.row(0, 0), 0, k.read(k.row(0, 0), 0)).first}; };

/// Rows are cut into stretches of this many cells.
inline constexpr int row_stretch = 256;

}  // namespace tailrace

#ifdef __CUDACC__
#include "tailrace/compute/rows.cuh"
#endif

namespace tailrace {
namespace cpu {

template <class Kernel>
struct RowLoop {
  static constexpr int lanes = 4;

  /// The terms wait in a list and are added in fixed lanes, so that every instruction set gives the same bits.
  template <class Row>
  INLINE static void add_up(const Kernel& kernel, const Row& row, double (&sums)[2][lanes]) {
    for (int begin = 0; begin < row.count; begin += row_stretch) {
      const int count = std::min(row_stretch, row.count - begin);
      double terms[2][row_stretch + lanes];
      INDEPENDENT
      for (int i = 0; i < count; ++i) {
        const Sums term = kernel.write(row, begin + i, kernel.read(row, begin + i));
        terms[0][i] = term.first;
        terms[1][i] = term.second;
      }
      for (int lane = 0; lane < lanes; ++lane) terms[0][count + lane] = terms[1][count + lane] = 0;
      for (int i = 0; i < count; i += lanes) {
        for (int lane = 0; lane < lanes; ++lane) sums[0][lane] += terms[0][i + lane];
        for (int lane = 0; lane < lanes; ++lane) sums[1][lane] += terms[1][i + lane];
      }
    }
  }

  INLINE static Sums run(const Kernel* shared, int height, std::int64_t first, std::int64_t end) {
    const Kernel kernel = *shared;  // a copy that no store can change
    double sums[2][lanes]{};
    int y = static_cast<int>(first % height), z = static_cast<int>(first / height);
    for (; first < end; ++first) {
      const auto row = kernel.row(y, z);
      if constexpr (Summing<Kernel>) {
        add_up(kernel, row, sums);
      } else {
        INDEPENDENT
        for (int i = 0; i < row.count; ++i) kernel.write(row, i, kernel.read(row, i));
      }
      if (++y == height) y = 0, ++z;
    }
    Sums total;
    for (int lane = 0; lane < lanes; ++lane) total = total + Sums{sums[0][lane], sums[1][lane]};
    return total;
  }
};

}  // namespace cpu

/// `box.x` is the longest row. Sums are made in an order that depends only on the box and the kind of device.
/// A kernel without sums may still be running on a GPU when this returns.
template <class Kernel>
Sums for_rows(const Device& device, Extent box, const Kernel& kernel) {
  if (box.count() == 0) return {};
#ifdef __CUDACC__
  if (device.is_gpu()) return cuda::for_rows(device, box, kernel);
#endif
  cpu::require_host(device);
  const auto run =
      cpu::Vectorized<cpu::RowLoop<Kernel>, Sums, const Kernel*, int, std::int64_t, std::int64_t>::choose(device);
  const std::int64_t rows = std::int64_t{box.y} * box.z, each = cpu::chunk / box.x + 1, chunks = (rows - 1) / each + 1;
  if (chunks == 1) return run(&kernel, box.y, 0, rows);
  std::vector<Sums> partial(chunks);
#pragma omp parallel for num_threads(device.threads) schedule(static)
  for (std::int64_t i = 0; i < chunks; ++i) partial[i] = run(&kernel, box.y, i * each, std::min(rows, (i + 1) * each));
  return std::accumulate(partial.begin(), partial.end(), Sums{});
}

}  // namespace tailrace
