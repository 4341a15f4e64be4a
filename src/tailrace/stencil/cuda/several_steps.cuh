// Fits the pipeline to an array and a card, and launches it.
#pragma once

#include <utility>

#include "tailrace/stencil/cuda/pipeline.cuh"

namespace tailrace::stencil::cuda {

/// The steps in a pass. Mending needs an axis to be longer than the reach, and the pass has no fourth axis.
template <class Rule, class T, int Inputs>
int depth(const Domain& domain) {
  using P = Plan<Rule, T, Inputs>;
  const Shape n = domain.shape;
  const bool fits = n.x >= 8 && n.y > Reach<Rule>::y && n.z > Reach<Rule>::z && (!P::solid || n.w == 1);
  return fits ? std::max(P::depth, 1) : 1;
}

/// The chunk that ends soonest, given that tiles run in rounds of `slots` and each takes `overlap` slices to fill.
inline int best_chunk(int slices, std::int64_t tiles, int slots, int overlap) {
  const auto time = [&](int chunk) {
    return ((tiles * ((slices - 1) / chunk + 1) - 1) / slots + 1) * (chunk + overlap);
  };
  int best = std::min(slices, 128);
  for (int chunk = best; chunk >= std::max(overlap, 1); --chunk) best = time(chunk) < time(best) ? chunk : best;
  return best;
}

template <class Rule, class T, int Inputs, int Outputs>
void several_steps([[maybe_unused]] const Device& device, [[maybe_unused]] const Rule& rule,
                   [[maybe_unused]] const Pass<T, Inputs, Outputs>& pass) {
  using P = Plan<Rule, T, Inputs>;
  if constexpr (P::depth > 1) {
    tailrace::cuda::use(device);
    const bool regular = aligned(pass) && pass.steps == P::depth && pass.domain.shape.y % P::height == 0;
    const auto kernel =
        regular ? pipeline_kernel<Rule, T, Inputs, Outputs, true> : pipeline_kernel<Rule, T, Inputs, Outputs, false>;
    int most_shared = 0, processors = 0, resident = 0, threads = P::most_threads;
    check(cudaDeviceGetAttribute(&most_shared, cudaDevAttrMaxSharedMemoryPerBlockOptin, device.gpu));
    check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device.gpu));
    while (std::cmp_greater(P::shared_bytes(threads), most_shared)) threads /= 2;
    const std::size_t shared = P::shared_bytes(threads);
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(shared)));
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, threads, shared));

    const Shape n = pass.domain.shape;
    const Edges edges = pass.domain.edges;
    const std::int64_t plane = std::int64_t{n.x} * n.y;
    Course course = P::solid ? Course{{n.x, n.y, n.z}, {edges.x, edges.y, edges.z}, {1, n.x, plane}, 0, {}}
                             : Course{{n.x, n.z * n.w, n.y}, {edges.x, Edge::clamp, edges.y}, {1, plane, n.x}, 0, {}};
    const int rows = threads / P::lanes;
    course.tiles[0] = Tiling{n.x, P::lanes * P::width, P::margin_x, edges.x == Edge::wrap}.count();
    course.tiles[1] =
        Tiling{course.size[1], P::solid ? rows * P::height : 1, P::margin_across, course.edge[1] == Edge::wrap}.count();
    const std::int64_t per_chunk = std::int64_t{course.tiles[0]} * course.tiles[1];
    course.chunk = best_chunk(course.size[2], per_chunk, processors * resident, 2 * P::depth * P::reach_ahead);
    course.tiles[2] = (course.size[2] - 1) / course.chunk + 1;
    const auto blocks = static_cast<unsigned>(per_chunk * course.tiles[2]);
    kernel<<<blocks, dim3(P::lanes, rows), shared>>>(rule, pass, course);
    check(cudaGetLastError());
  }
}

}  // namespace tailrace::stencil::cuda
