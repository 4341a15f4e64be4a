// Runs the kernels of sweep.hpp on a CPU. For files under SIMD in CMake.
#pragma once

#include <cstddef>

#include "tailrace/compute/pack.hpp"
#include "tailrace/compute/sweep.hpp"

namespace tailrace::cpu {

inline constexpr int cells_ahead = 12;

template <class Kernel>
INLINE void look_ahead(const Kernel& kernel, int cell, int first, int begin, int end) {
  if constexpr (requires { kernel.expect(cell, first); }) {
    if (cell >= begin && cell < end) kernel.expect(cell, first);
  }
}

template <int N, class Kernel>
INLINE void sweep_across(const Kernel& kernel, int stride, int begin, int end) {
  for (int cell = begin; cell < end; ++cell) {
    for (int first = 0; first < stride; first += 8) look_ahead(kernel, cell + cells_ahead, first, begin, end);
    auto total = kernel.template part<N>(cell, 0);
    for (int first = N; first < stride; first += N) total.add(kernel.template part<N>(cell, first));
    kernel.template finish<N>(cell, total);
  }
}

/// A stretch is short enough to stay in the first cache while one pack after another is taken through it.
template <int N, class Kernel>
INLINE void sweep_along(const Kernel& kernel, int stride, int begin, int end, double* partial) {
  constexpr int stretch = 64;
  for (int done = 0; done < end - begin; done += stretch) {
    const int stop = done + stretch < end - begin ? done + stretch : end - begin;
    for (int first = 0; first < stride; first += N) {
      Pack<typename Kernel::Sum, N> sums[Kernel::sums + 1]{};
      for (int i = done; i < stop; ++i) {
        const auto cell = [&](int k) { return Kernel::order == Order::backward ? end - 1 - k : begin + k; };
        look_ahead(kernel, cell(i + cells_ahead), first, begin, end);
        kernel.template run<N>(cell(i), first, sums);
      }
      UNROLLED
      for (int k = 0; k < Kernel::sums; ++k) {
        typename Kernel::Sum lanes[N];
        sums[k].store(lanes);
        double* total = partial + (k * stride + first);
        (Pack<double, N>::load(total) + Pack<double, N>::load(lanes)).store(total);
      }
    }
  }
}

template <int N, class Kernel>
[[gnu::flatten]] static void sweep_cells(const Kernel& shared, int stride, int begin, int end, double* partial) {
  [[maybe_unused]] const FlushSubnormals flush;
  const Kernel kernel = shared;  // a copy that no store can change
  if constexpr (RunsInOrder<Kernel>) {
    sweep_along<N>(kernel, stride, begin, end, partial);
  } else {
    sweep_across<N>(kernel, stride, begin, end);
  }
}

/// Sums do not depend on the number of threads.
template <class Kernel>
static void sweep(const Sweep& s, const Kernel& kernel) {
  const auto run = s.stride % 8 == 0 ? sweep_cells<8, Kernel>
                   : s.stride > 1    ? sweep_cells<4, Kernel>
                                     : sweep_cells<1, Kernel>;
  Order order = Order::any;
  std::ptrdiff_t width = 0;
  if constexpr (RunsInOrder<Kernel>) order = Kernel::order, width = Kernel::sums * s.stride;

  const int pieces = order == Order::any ? (s.cells - 1) / Sweep::chunk + 1 : s.stage_starts[s.stages];
#pragma omp parallel num_threads(s.device.threads) if (s.cells > 2 * Sweep::chunk)
  if (order == Order::any) {
#pragma omp for schedule(static) nowait
    for (int i = 0; i < pieces; ++i)
      run(kernel, s.stride, i * Sweep::chunk, i + 1 < pieces ? (i + 1) * Sweep::chunk : s.cells, s.partial + i * width);
  } else {
    for (int k = 0; k < s.stages; ++k) {
      const int stage = order == Order::forward ? k : s.stages - 1 - k;
#pragma omp for schedule(static)
      for (int i = s.stage_starts[stage]; i < s.stage_starts[stage + 1]; ++i)
        run(kernel, s.stride, s.tiles[i].begin, s.tiles[i].end, s.partial + i * width);
    }
  }
  for (int k = 0; k < width; ++k) s.sums[k] = 0;
  for (double* row = s.partial; row < s.partial + pieces * width; row += width) {
    for (int k = 0; k < width; ++k) s.sums[k] += row[k], row[k] = 0;
  }
}

}  // namespace tailrace::cpu
