// One step of a 3D lattice: a thread reads its cell, collides it, and writes each population where it streams to.
#pragma once

#include "tailrace/flow/cuda/streaming3d.cuh"

namespace tailrace::flow::gpu {

inline constexpr int block_threads = 256;

/// A cell's populations where they lie, for reading a few.
template <class Lattice, class T>
struct InMemory {
  const T* rest;
  const Offsets<Lattice, T>& offsets;
  __device__ INLINE Real<T> operator[](int i) const { return displaced(rest, offsets.own[i]); }
};

__device__ INLINE void ask_l2_for(const void* line) { asm volatile("prefetch.global.L2 [%0];" ::"l"(line)); }

/// The block whose cells an earlier one asks the L2 cache for, so that its loads do not wait for memory.
struct Lookahead {
  int blocks = 0, layers = 0;
  int values = 0;  ///< of a block; none turns it off
};

template <class Lattice, class T>
__device__ INLINE void prefetch(const Pass<Lattice, T>& pass, int z, Lookahead ahead) {
  unsigned block = blockIdx.x + ahead.blocks;
  z += ahead.layers;
  if (block >= gridDim.x) block -= gridDim.x, ++z;
  const int at = static_cast<int>(threadIdx.x * (128 / sizeof(T)));
  if (at < ahead.values && z < pass.layout.cells.z) ask_l2_for(pass.from[z] + (block * ahead.values + at));
}

/// Where few cells are solid, the populations are fetched without waiting to learn whether this one is.
template <class Collision, class Lattice, class T>
__device__ INLINE void step_cell(const Pass<Lattice, T>& pass, const Offsets<Lattice, T>& offsets, Cell c,
                                 bool sparse) {
  const Layout<Lattice>& layout = pass.layout;
  if (c.x >= layout.cells.x || c.y >= layout.cells.y || (sparse && pass.links[layout.cell(c)].solid())) return;
  const InMemory<Lattice, T> from{pass.source(0, c), offsets};
  const Populations<Lattice, T> f = fetch(from.rest, offsets);
  const ToMemory<Lattice, T> to{pass, offsets, c, pass.target(0, c)};
  const LinkEntry entry{pass.links.groups[layout.cell(c) / LinkMap<Lattice>::group], static_cast<unsigned>(c.x)};
  const bool at_side = at_open_side(layout, 0, c.x) || at_open_side(layout, 1, c.y) || to.at_side(pass, c.z);
  update_cell<Collision>(pass, converted<Real<T>>(f), pass.tau[c.x], entry, at_side, from, to);
}

template <class Lattice, class Collision, class T>
__global__ void __launch_bounds__(block_threads, sizeof(T) == 8      ? 1
                                                 : Lattice::complete ? 2
                                                                     : 3)
    one_step(const __grid_constant__ Pass<Lattice, T> pass, const __grid_constant__ Offsets<Lattice, T> offsets,
             int first_layer, bool sparse, Lookahead ahead) {
  const unsigned in_layer = blockIdx.x * block_threads + threadIdx.x, pitch = pass.layout.pitch();
  const Cell c{static_cast<int>(in_layer % pitch), static_cast<int>(in_layer / pitch),
               first_layer + static_cast<int>(blockIdx.y)};
  prefetch(pass, c.z, ahead);
  step_cell<Collision>(pass, offsets, c, sparse);
}

}  // namespace tailrace::flow::gpu
