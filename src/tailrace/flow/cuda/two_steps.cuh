// Two steps of a 3D lattice in one pass over memory. docs/performance.md explains it.
#pragma once

#include "tailrace/flow/cuda/one_step.cuh"

namespace tailrace::flow::gpu {

/// A block's columns of cells, and one thread for each of them and of the rim around them. The tile's own come first.
/// A `Roomy` ring has a plane more, which saves a barrier.
template <int Width, int Height, bool Roomy, int Blocks = 1>
struct TileShape {
  static constexpr int width = Width, height = Height, cells = Width * Height, threads = (Width + 2) * (Height + 2);
  static constexpr bool roomy = Roomy;
  static constexpr int blocks = Blocks;  ///< on a multiprocessor

  __device__ INLINE static Cell place(int thread) {
    if (thread < cells + Width) return {thread % Width, thread / Width};
    if (thread < cells + 2 * Width) return {thread % Width, -1};
    const int rim = thread - cells - 2 * Width;
    return {rim % 2 == 0 ? -1 : Width, rim / 2 - 1};
  }
};

/// The populations between the two steps. Each lies in the plane that it goes to, and in the column that it came
/// from. Those that move up are sent a plane ahead, and so need one more.
template <class Lattice, class T, class Shape>
struct Ring {
  static constexpr int rising = Lattice::complete ? 9 : 5, others = Lattice::q - rising, planes = Shape::roomy ? 3 : 2;
  static constexpr int bytes = (rising * (planes + 1) + others * planes) * Shape::threads * sizeof(T);

  T* column;
  unsigned z;  ///< counted from any start, but positive

  /// Where population i lies that arrives in the cell at `step` from this one.
  [[nodiscard]] __device__ INLINE T& at(int i, Cell step) const {
    const Cell e = Lattice::step(i);
    int rank = 0;
    UNROLLED
    for (int k = 0; k < Lattice::q; ++k) rank += k < i && (Lattice::velocity(k, 2) > 0) == (e.z > 0) ? 1 : 0;
    const int plane = e.z > 0 ? others * planes + (z + step.z) % (planes + 1) * rising : (z + step.z) % planes * others;
    return (column +
            plane * Shape::threads)[rank * Shape::threads + (step.y - e.y) * (Shape::width + 2) + step.x - e.x];
  }
  /// Reads anew, where the compiler would hold the value in a register.
  __device__ INLINE Real<T> operator[](int i) const {
    using Bits = std::conditional_t<sizeof(T) == 2, std::uint16_t, T>;
    const Bits bits = reinterpret_cast<const volatile Bits&>(at(i, {}));
    return __builtin_bit_cast(T, bits);
  }
};

/// Takes what a cell of the tile or of its rim sends into the ring.
template <class Lattice, class T, class Shape>
struct ToRing {
  Ring<Lattice, T, Shape> ring;
  const Topology& box;
  Cell c;
  int thread;

  [[nodiscard]] __device__ INLINE bool keeps() const { return thread < Shape::cells; }
  __device__ INLINE void keep(int slot, T value) const { ring.at(slot, {}) = value; }
  __device__ INLINE void send(int i, T value) const { ring.at(i, Lattice::step(i)) = value; }

  __device__ INLINE void send_at_side(const Populations<Lattice, T>& f, Cuts done) const {
    // What a side mirrors back into the rim is of no use, and has no place.
    const Cell p = Shape::place(thread);
    const int sides =
        slip_sides(box, c) & ~(p.x < 0 || p.x == Shape::width ? 3 : 0) & ~(p.y < 0 || p.y == Shape::height ? 12 : 0);
    UNROLLED
    for (int i = 1; i < Lattice::q; ++i) {
      with_mirrors<Lattice>(i, sides, [&](int axes) {
        const Cell e = Lattice::step(i), step{(axes & 1) != 0 ? 0 : e.x, (axes & 2) != 0 ? 0 : e.y, axes > 3 ? 0 : e.z};
        if (!done.has(i)) ring.at(Lattice::mirrored(i, axes), step) = f[i];
      });
    }
  }
};

/// The coordinate of the box that one at most a cell beyond it stands for; negative if there is none.
__device__ INLINE int stands_for(const Topology& box, int axis, int at) {
  const int size = box.cells[axis];
  if (at >= 0 && at < size) return at;
  return at > size || !box.periodic[axis] ? -1 : at < 0 ? size - 1 : 0;
}

/// The most planes that a block delivers. On much longer walks, blocks drift apart and lose each other's rims in L2.
inline constexpr int longest_walk = 26;

/// What a block needs to know of a plane. Looking it up costs a tenth of the instructions that working it out does.
template <class T>
struct alignas(16) Plane {
  const T* from;
  T* to;
  const std::uint32_t* groups;
  int z;  ///< negative if it is beyond the box
  bool first_at_side, second_at_side, last;
};

/// The planes of a walk, from the one below it on. Those that are fetched in vain after its end repeat the last.
template <class T>
using Walk = Plane<T>[longest_walk + 4];

template <class Lattice, class T>
__device__ INLINE void plan_walk(const Pass<Lattice, T>& pass, Slab slab, Walk<T>& walk) {
  const Layout<Lattice>& layout = pass.layout;
  if (const int k = static_cast<int>(threadIdx.x); k < longest_walk + 4) {
    const int z = stands_for(layout, 2, min(slab.begin - 1 + k, slab.end)), held = z < 0 ? slab.begin : z;
    walk[k] = {pass.from[held],
               pass.to[held],
               pass.links.groups + layout.cell({0, 0, held}) / LinkMap<Lattice>::group,
               z,
               z == 0 || z == layout.cells.z - 1,
               ToMemory<Lattice, T>::at_side(pass, z),
               slab.begin - 1 + k == slab.end};
  }
  __syncthreads();
}

/// Reads anew, where the compiler would hold all that it derives from the number in registers.
__device__ INLINE int thread_number() {
  int thread = 0;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(thread));
  return thread;
}

/// A block walks up through `planes` of its tile. The first step goes from memory into the ring, and the second, a
/// plane behind it, from there to memory. The next plane is on its way into registers meanwhile.
template <class Lattice, class Collision, class T, class Shape>
__global__ void __launch_bounds__(Shape::threads, Shape::blocks)
    two_steps(const __grid_constant__ Pass<Lattice, T> pass, const __grid_constant__ Offsets<Lattice, T> offsets,
              Slab slab, int planes) {
  extern __shared__ __align__(16) unsigned char shared[];
  __shared__ Walk<T> walk;
  const int begin = slab.begin + static_cast<int>(blockIdx.z) * planes;
  plan_walk(pass, {begin, min(begin + planes, slab.end)}, walk);

  const Layout<Lattice>& layout = pass.layout;
  const Cell p = Shape::place(thread_number()), column = p + Cell{static_cast<int>(blockIdx.x) * Shape::width,
                                                                  static_cast<int>(blockIdx.y) * Shape::height};
  Cell source{stands_for(layout, 0, column.x), stands_for(layout, 1, column.y)};
  const bool exists = source.x >= 0 && source.y >= 0,
             delivers = source == column && exists && thread_number() < Shape::cells;
  if (!exists) source = {};
  const bool at_side = at_open_side(layout, 0, source.x) || at_open_side(layout, 1, source.y);
  T* const slot = reinterpret_cast<T*>(shared) + (p.y + 1) * (Shape::width + 2) + p.x + 1;
  auto in_layer = static_cast<unsigned>(layout.population(0, source)),
       in_cells = static_cast<unsigned>(layout.cell(source));
  const Real<T> tau = pass.tau[source.x];

  Populations<Lattice, T> fetched = fetch(walk[0].from + in_layer, offsets);
  std::uint32_t below = 0;
  for (int k = 0;; ++k) {
    // Whatever the compiler derived from these before the loop would take registers, and spill.
    asm volatile("" : "+r"(in_layer), "+r"(in_cells));
    const int thread = thread_number(), pitch = layout.pitch();
    const int y = static_cast<int>(in_cells / pitch), x = static_cast<int>(in_cells) - y * pitch;
    const std::uint32_t links = __ldg(walk[k].groups + in_cells / LinkMap<Lattice>::group);
    ask_l2_for(walk[k + 1].groups + in_cells / LinkMap<Lattice>::group);
    // A warp lies in one row, and each lane asks for the line of another population. With 16 bits it costs more than it
    // gains.
    if (const int lane = thread % 32; sizeof(T) > 2 && lane < Lattice::q && thread < Shape::cells)
      ask_l2_for(walk[k + 2].from + (in_layer + lane * (pitch - 1)));
    if (const Plane<T>& here = walk[k]; exists && here.z >= 0) {
      const ToRing<Lattice, T, Shape> to{{slot, k + 1U}, layout, {x, y, here.z}, thread};
      update_cell<Collision>(pass, converted<Real<T>>(fetched), tau, {links, in_cells}, at_side || here.first_at_side,
                             InMemory<Lattice, T>{here.from + in_layer, offsets}, to);
    }
    fetched = fetch(walk[k + 1].from + in_layer, offsets);
    __syncthreads();
    if (k > 1 && delivers) {
      const Plane<T>& behind = walk[k - 1];
      const Ring<Lattice, T, Shape> from{slot, static_cast<unsigned>(k)};
      const ToMemory<Lattice, T> to{pass, offsets, {x, y, behind.z}, behind.to + in_layer};
      __builtin_assume(__isGlobal(to.rest));
      Populations<Lattice, Real<T>> f;
      UNROLLED
      for (int i = 0; i < Lattice::q; ++i) f[i] = from.at(i, {});
      // Fetching again frees the registers of the next plane for the boundary's code, which would spill them.
      if (!update_cell<Collision>(pass, f, tau, {below, in_cells}, at_side || behind.second_at_side, from, to))
        fetched = fetch(walk[k + 1].from + in_layer, offsets);
    }
    if (walk[k].last) return;
    if (!Shape::roomy) __syncthreads();
    below = links;
  }
}

}  // namespace tailrace::flow::gpu
