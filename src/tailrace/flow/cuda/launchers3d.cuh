// Fits each 3D kernel to a grid and a card. A launcher makes a pass; it is empty where its kernel cannot run.
#pragma once

#include <algorithm>
#include <functional>

#include "tailrace/flow/cuda/many_steps.cuh"
#include "tailrace/flow/cuda/slab_queue.cuh"
#include "tailrace/flow/cuda/two_steps.cuh"
#include "tailrace/flow/links.hpp"

namespace tailrace::flow::gpu {

template <class Lattice, class T>
using Launcher = std::function<void(const Pass<Lattice, T>&, SlabQueue&)>;

inline int attribute(const Device& device, cudaDeviceAttr which) {
  int value = 0;
  cuda::check(cudaDeviceGetAttribute(&value, which, device.gpu));
  return value;
}

/// How many blocks of a kernel the card holds at once.
template <class Kernel>
int places_for(const Device& device, Kernel kernel, int threads, int shared_bytes) {
  int each = 0;
  cuda::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, shared_bytes));
  return each * attribute(device, cudaDevAttrMultiProcessorCount);
}

template <class Collision, class T, class Lattice>
Launcher<Lattice, T> single_steps(const Device& device, const Links<Lattice>& links) {
  const Layout<Lattice>& layout = links.layout;
  const std::int64_t fluid = std::ranges::count_if(links.cells, [](CellLinks cell) { return !cell.solid(); });
  const bool sparse = fluid < layout.cells.count() * 9 / 10;
  const int blocks = (layout.pitch() * layout.cells.y - 1) / block_threads + 1;
  // Twice as far was slower than not at all.
  const int lead = 2 * attribute(device, cudaDevAttrMultiProcessorCount);
  const Lookahead ahead{lead % blocks, lead / blocks, sparse ? 0 : static_cast<int>(layout.layer_values() / blocks)};
  return [=, offsets = Offsets<Lattice, T>(layout)](const Pass<Lattice, T>& pass, SlabQueue& queue) {
    queue.run(pass.layout.cells.z, pass.shift, [&](Slab slab, cudaStream_t stream) {
      one_step<Lattice, Collision, T>
          <<<dim3(blocks, slab.end - slab.begin), block_threads, 0, stream>>>(pass, offsets, slab.begin, sparse, ahead);
    });
  };
}

/// For a lattice with two copies, and passes of odd depth.
template <class Collision, class T, class Lattice>
Launcher<Lattice, T> steps_in_one_launch(const Device& device, const Layout<Lattice>& layout) {
  constexpr std::int64_t most_cells = 1 << 20;
  if (layout.stored_cells() > most_cells || attribute(device, cudaDevAttrCooperativeLaunch) == 0) return {};
  const auto kernel = many_steps<Lattice, Collision, T>;
  const int blocks = std::min(static_cast<int>(layout.stored_cells() - 1) / block_threads + 1,
                              places_for(device, kernel, block_threads, 0));
  return [=](const Pass<Lattice, T>& pass, SlabQueue& /*queue*/) {
    RoundTrip<Lattice, T> trip{{pass, pass}};
    std::swap(trip.legs[1].from, trip.legs[1].to);
    Offsets<Lattice, T> offsets(pass.layout);
    void* arguments[]{&trip, &offsets};
    cuda::check(cudaLaunchCooperativeKernel(kernel, blocks, block_threads, arguments));
  };
}

/// The best length for a block's walk. Each walk collides two planes in vain, and at the end of a launch the card's
/// places stand empty until a slow block is done, which takes about twice as long as a plain one.
inline int planes_for(std::int64_t tiles, int layers, int places) {
  const auto cost = [&](int planes) {
    return (tiles * ((layers - 1) / planes + 1) + std::int64_t{2} * places) * (2 * planes + 3);
  };
  int best = 1;
  for (int planes = 2; planes <= longest_walk; ++planes) best = cost(planes) < cost(best) ? planes : best;
  return best;
}

template <class Collision, class T, class Shape, class Lattice>
Launcher<Lattice, T> double_steps(const Device& device, const Layout<Lattice>& layout) {
  constexpr int bytes = Ring<Lattice, T, Shape>::bytes;
  const int across = (layout.cells.x - 1) / Shape::width + 1, up = (layout.cells.y - 1) / Shape::height + 1;
  if (bytes + int{sizeof(Walk<T>)} > attribute(device, cudaDevAttrMaxSharedMemoryPerBlockOptin) || up > most_blocks)
    return {};
  const auto kernel = two_steps<Lattice, Collision, T, Shape>;
  cuda::check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  const int places = places_for(device, kernel, Shape::threads, bytes);
  return [=, offsets = Offsets<Lattice, T>(layout)](const Pass<Lattice, T>& pass, SlabQueue& queue) {
    const int layers = pass.layout.cells.z, thickness = SlabQueue::thickness(layers, pass.shift);
    const int planes = planes_for(std::int64_t{across} * up, thickness, thickness < layers ? 1 : places);
    queue.run(layers, pass.shift, [&](Slab slab, cudaStream_t stream) {
      kernel<<<dim3(across, up, (slab.end - slab.begin - 1) / planes + 1), Shape::threads, bytes, stream>>>(
          pass, offsets, slab, planes);
    });
  };
}

}  // namespace tailrace::flow::gpu
