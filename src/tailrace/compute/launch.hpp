// Runs a kernel, a struct with `KERNEL operator()(Cell) const`, over a box on any device.
// A file that includes this goes under KERNELS in CMake, so that nvcc builds it if there is one.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "tailrace/compute/device.hpp"
#include "tailrace/compute/view.hpp"

#ifdef __CUDACC__
#include "tailrace/compute/launch.cuh"
#endif

namespace tailrace {
namespace cpu {

/// Cells that one thread takes at a time. It is fixed so that sums do not depend on the number of threads.
inline constexpr std::int64_t chunk = 1 << 14;

inline std::int64_t chunks(Extent box) { return (box.count() + chunk - 1) / chunk; }

template <class Visit>
void walk_chunk(Extent box, std::int64_t index, Visit visit) {
  const std::int64_t end = std::min(box.count(), (index + 1) * chunk);
  for (std::int64_t at = index * chunk; at < end;) {
    Cell c = box.cell(at);
    const int stop = static_cast<int>(std::min<std::int64_t>(box.x, c.x + end - at));
    at += stop - c.x;
    for (; c.x < stop; ++c.x) visit(c);
  }
}

inline void require_host(const Device& device) {
  if (device.is_gpu()) throw std::logic_error("a kernel that nvcc did not build was sent to a GPU");
}

}  // namespace cpu

/// Calls `kernel` once for each cell, in no particular order. On a GPU it returns before the work is done.
template <class Kernel>
void for_each(const Device& device, Extent box, const Kernel& kernel) {
  if (box.count() == 0) return;
#ifdef __CUDACC__
  if (device.is_gpu()) return cuda::for_each(device, box, kernel);
#endif
  cpu::require_host(device);
  const std::int64_t chunks = cpu::chunks(box);
#pragma omp parallel for num_threads(device.threads) schedule(static) if (chunks > 1)
  for (std::int64_t i = 0; i < chunks; ++i) cpu::walk_chunk(box, i, kernel);
}

/// The sum of what `kernel` returns, in an order that depends only on the box and the kind of device.
template <class Kernel, class Sum = std::invoke_result_t<Kernel, Cell>>
[[nodiscard]] Sum reduce(const Device& device, Extent box, const Kernel& kernel) {
  if (box.count() == 0) return Sum{};
#ifdef __CUDACC__
  if (device.is_gpu()) return cuda::reduce<Sum>(device, box, kernel);
#endif
  cpu::require_host(device);
  const std::int64_t chunks = cpu::chunks(box);
  std::vector<Sum> partial(chunks);
#pragma omp parallel for num_threads(device.threads) schedule(static) if (chunks > 1)
  for (std::int64_t i = 0; i < chunks; ++i) {
    Sum sum{};
    cpu::walk_chunk(box, i, [&](Cell c) { sum = sum + kernel(c); });
    partial[i] = sum;
  }
  return std::accumulate(partial.begin(), partial.end(), Sum{});
}

}  // namespace tailrace
