#include <algorithm>
#include <cstdlib>

#include "tailrace/compute/arithmetic.hpp"
#include "tailrace/stencil/stencil.hpp"
#include "tailrace/stencil/taps.hpp"

namespace tailrace::stencil {
namespace {

/// The taps, each with the number of its row among the RowRule's offsets.
template <class T>
struct RowOfTaps {
  std::vector<Tap<T>> taps;
  std::vector<std::size_t> rows;

  INLINE static void run(const void* shared, const T* const* starts, T* const* out, int count) {
    constexpr int stretch = 1024;  // stays in the first cache
    const auto& list = *static_cast<const RowOfTaps*>(shared);
    for (int begin = 0; begin < count; begin += stretch) {
      const int cells = std::min(stretch, count - begin);
      T* sums = out[0] + begin;
      std::fill_n(sums, cells, empty_sum<T>());
      for (std::size_t k = 0; k < list.taps.size(); ++k) {
        const T weight = list.taps[k].weight;
        const T* values = starts[list.rows[k]] + begin + list.taps[k].offset.x;
        INDEPENDENT
        for (int x = 0; x < cells; ++x) sums[x] = mul_add(weight, values[x], sums[x]);
      }
    }
  }
};

#ifdef __CUDACC__
template <class T>
struct PlacedTap : Tap<T> {
  std::int64_t distance;
};

template <class T>
__global__ void list_kernel(const PlacedTap<T>* taps, int count, Offset reach, Correlation<T> pass, Offset first) {
  const Shape n = pass.domain.shape;
  const Offset c{static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x),
                 static_cast<int>((first.y + blockIdx.y) * blockDim.y + threadIdx.y),
                 static_cast<int>(first.z + blockIdx.z), first.w};
  if (!in_range(c, n)) return;
  bool inner = true;
  UNROLLED
  for (int a = 0; a < axes; ++a) inner = inner && c[a] >= reach[a] && c[a] + reach[a] < n[a];
  T sum = empty_sum<T>();
  if (inner) {
    const T* center = pass.in[0] + n.index(c);
    for (int k = 0; k < count; ++k) sum = mul_add(taps[k].weight, center[taps[k].distance], sum);
  }
  for (int k = 0; k < count && !inner; ++k) {
    Offset at;
    UNROLLED
    for (int a = 0; a < axes; ++a) at[a] = cuda::locate(c[a] + taps[k].offset[a], n[a], pass.domain.edges[a]);
    sum = mul_add(taps[k].weight, in_range(at, n) ? pass.in[0][n.index(at)] : static_cast<T>(pass.domain.edges.value),
                  sum);
  }
  pass.out[0][n.index(c)] = sum;
}

template <class T>
void correlate_on_gpu(const Device& device, const std::vector<Tap<T>>& taps, Offset reach, const Correlation<T>& all,
                      T* spare) {
  std::vector<PlacedTap<T>> placed;
  placed.reserve(taps.size());
  for (const Tap<T>& tap : taps) placed.push_back({tap, all.domain.shape.index(tap.offset)});
  const Buffer<PlacedTap<T>> list(device, placed);
  tailrace::cuda::use(device);
  repeat(device, all, reach, 1, spare, [&](const Correlation<T>& pass) {
    cuda::cover(pass.domain.shape, {}, [&](dim3 blocks, dim3 threads, Offset first) {
      list_kernel<<<blocks, threads>>>(list.data(), static_cast<int>(list.size()), reach, pass, first);
    });
  });
}
#endif

}  // namespace

template <class T>
void correlate_by_list(const Device& device, const std::vector<Tap<T>>& taps, const Correlation<T>& all, T* spare) {
  RowOfTaps<T> list{taps, {}};
  cpu::RowRule<T> rule{cpu::choose_build<RowOfTaps<T>, T>(device), &list, {}, {}};
  for (const Tap<T>& tap : taps) {
    for (int a = 0; a < axes; ++a) rule.reach[a] = std::max(rule.reach[a], std::abs(tap.offset[a]));
    const Offset row{0, tap.offset.y, tap.offset.z, tap.offset.w};
    if (rule.offsets.empty() || rule.offsets.back() != row) rule.offsets.push_back(row);
    list.rows.push_back(rule.offsets.size() - 1);
  }
#ifdef __CUDACC__
  if (device.is_gpu()) return correlate_on_gpu(device, taps, rule.reach, all, spare);
#endif
  repeat(device, all, rule.reach, cpu::depth(all.domain.shape, rule.reach), spare, [&](const Correlation<T>& pass) {
    cpu::run_tiles<T>(device, rule, pass.domain, pass.in, pass.out, pass.steps);
  });
}

template void correlate_by_list(const Device&, const std::vector<Tap<float>>&, const Correlation<float>&, float*);
template void correlate_by_list(const Device&, const std::vector<Tap<double>>&, const Correlation<double>&, double*);

}  // namespace tailrace::stencil
