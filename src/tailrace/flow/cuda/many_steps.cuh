// Single steps of a small 3D lattice, many in one launch, since a launch would take longer than a step.
#pragma once

#include <cooperative_groups.h>

#include "tailrace/flow/cuda/one_step.cuh"

namespace tailrace::flow::gpu {

/// A pass between two copies of the lattice, and the one that goes back.
template <class Lattice, class T>
struct RoundTrip {
  Pass<Lattice, T> legs[2];
};

/// All blocks are on the card at once, and wait for each other after each step. An odd depth ends in `legs[0].to`.
template <class Lattice, class Collision, class T>
__global__ void __launch_bounds__(block_threads, sizeof(T) == 8 ? 1 : 2)
    many_steps(const __grid_constant__ RoundTrip<Lattice, T> trip,
               const __grid_constant__ Offsets<Lattice, T> offsets) {
  const Extent n = trip.legs[0].layout.cells;
  const unsigned pitch = trip.legs[0].layout.pitch(), cells = pitch * n.y * n.z;
  for (int step = 0; step < trip.legs[0].depth; ++step) {
    if (step > 0) cooperative_groups::this_grid().sync();
    for (unsigned k = blockIdx.x * block_threads + threadIdx.x; k < cells; k += gridDim.x * block_threads) {
      const int row = static_cast<int>(k / pitch);
      step_cell<Collision>(trip.legs[step % 2], offsets, {static_cast<int>(k % pitch), row % n.y, row / n.y}, false);
    }
  }
}

}  // namespace tailrace::flow::gpu
