// Several steps in one pass on a GPU. A tile walks along y (in 3D, z) with each step `reach` slices behind the one
// before, and keeps the slices in flight in registers. Neighbours along x come by shuffle, and in 3D those along y
// through shared memory. The rim of a tile goes wrong by `reach` cells a step, so tiles overlap. Wrapped edges are read
// round; at any other, the cells just beyond are mended at every step, by the threads that hold them.
#pragma once

#include <algorithm>

#include "tailrace/stencil/cuda/packet.cuh"

namespace tailrace::stencil::cuda {

template <class Rule, class T, int Inputs>
struct Plan {
  using R = Reach<Rule>;
  static constexpr bool solid = R::z > 0;
  static constexpr int reach_x = R::x, reach_across = solid ? R::y : 0, reach_ahead = solid ? R::z : R::y;
  static constexpr int farthest = std::max({R::x, R::y, R::z, 1});
  /// A thread's cells, and the threads along x.
  static constexpr int width = widest<T>, height = solid ? 2 : 1, lanes = solid ? 16 : 32;
  static constexpr int most_threads = solid ? 512 : 128;
  /// An axial rule needs the surroundings of the middle slice only, which were shared one round before.
  static constexpr bool late = solid && R::axial;

  /// As many as the registers hold. Beyond these reaches the arithmetic, not the memory, sets the speed.
  static constexpr int depth = R::w > 0 || farthest > (solid ? 1 : 2) ? 1
                               : solid                                ? (late ? 4 : 2) / Inputs
                                                                      : 8 / farthest / Inputs;
  static constexpr int slices = 2 * reach_ahead + 1;
  static constexpr int margin_x = (depth * reach_x + width - 1) / width * width, margin_across = depth * reach_across;

  static constexpr std::size_t shared_bytes(int threads) {
    return solid ? sizeof(T) * 2 * depth * Inputs * threads * width * height : 0;
  }
};

/// The axes of a pass: x, across, and ahead. In 2D the second counts separate planes.
struct Course {
  int size[3];
  Edge edge[3];
  std::int64_t stride[3];
  int chunk;  ///< the slices that a tile delivers
  int tiles[3];
  bool aligned;
};

/// Tiles of `span` cells deliver all but a margin at each end; an edge that does not wrap needs none.
struct Tiling {
  int size, span, margin;
  bool wraps;

  [[nodiscard]] KERNEL int step() const { return span - 2 * margin; }
  [[nodiscard]] KERNEL int count() const {
    return wraps ? (size - 1) / step() + 1 : size <= span ? 1 : (size - span - 1) / step() + 2;
  }
  [[nodiscard]] KERNEL int origin(int tile) const { return tile * step() - (wraps ? margin : 0); }
  [[nodiscard]] KERNEL bool delivers(int tile, int i) const {
    const int place = i - origin(tile);
    return i < size && (place >= margin || (!wraps && tile == 0)) &&
           (place < span - margin || (!wraps && tile == count() - 1));
  }
};

/// Gives the `Reach` places beyond each end of an axis their values, where `at(i)` is cell `first + i` of a run that
/// extends from −Reach to Count + Reach. `each(f)` calls `f(at)` for each such run.
template <int Count, int Reach, class T, class Each>
__device__ INLINE void mend(int first, int size, Edge edge, T beyond, Each each) {
  if (Reach == 0 || edge == Edge::wrap || (first >= Reach && first + Count + Reach <= size)) return;
  const auto fill = [&](int last, int outward) {
    each([&](auto at) {
      UNROLLED
      for (int g = 1; g <= Reach; ++g) {
        const int ghost = last + outward * g;
        if (ghost < -Reach || ghost >= Count + Reach) continue;
        const T mirrored = at(last - outward * g), reflected = at(last - outward * (g - 1)), clamped = at(last);
        at(ghost) = edge == Edge::mirror     ? mirrored
                    : edge == Edge::constant ? beyond
                    : edge == Edge::clamp    ? clamped
                                             : reflected;
      }
    });
  };
  UNROLLED
  for (int k = 0; k < Reach; ++k) {
    if (k % Count == 0 && first == k) fill(-k, -1);
  }
  UNROLLED
  for (int k = 0; k < Count + Reach - 1; ++k) {
    if (first + k == size - 1) fill(k, 1);
  }
}

/// A thread's cells of one slice, with their surroundings.
template <class P, class T>
struct Slice {
  T cells[P::height + 2 * P::reach_across][P::width + 2 * P::reach_x];
  KERNEL T& operator()(int x, int row) { return cells[row + P::reach_across][x + P::reach_x]; }
};

template <class P, class T>
struct Window {
  Slice<P, T>* slices;
  int x, row;

  KERNEL T operator()(int dx = 0, int dy = 0, int dz = 0, int /*dw*/ = 0) const {
    return slices[P::reach_ahead + (P::solid ? dz : dy)](x + dx, row + (P::solid ? dy : 0));
  }
};

template <class Rule, class T, int Inputs, int Outputs>
class Pipeline {
  using P = Plan<Rule, T, Inputs>;
  using Row = Packet<T, P::width>;
  using Cells = Row[Inputs][P::height];

 public:
  __device__ INLINE Pipeline(const Rule& rule, const Pass<T, Inputs, Outputs>& pass, const Course& course, Row* shared)
      : rule_(rule), pass_(pass), course_(course), shared_(shared) {}

  __device__ INLINE void run() {
    // In 2D each warp has a tile of its own.
    const int tile = static_cast<int>(P::solid ? blockIdx.x : blockIdx.x * blockDim.y + threadIdx.y);
    const int tile_x = tile % course_.tiles[0], rest = tile / course_.tiles[0], tile_across = rest % course_.tiles[1];
    const int begin = rest / course_.tiles[1] * course_.chunk, end = min(begin + course_.chunk, course_.size[2]);
    if (begin >= end) return;
    place(tile_x, tile_across);

    constexpr int lag = P::depth * P::reach_ahead, early = P::solid ? 1 : P::slices;
    Cells coming[early];
    UNROLLED
    for (int k = 0; k < early; ++k) load(coming[k], begin - lag + k);
#pragma unroll 1
    for (int round = begin - lag; round < end + lag; round += P::slices) {
      // Unrolled over a whole turn of the windows, so that they move by renaming.
      UNROLLED
      for (int k = 0; k < P::slices; ++k) {
        Cells cells;
        UNROLLED
        for (int i = 0; i < Inputs * P::height; ++i)
          cells[i / P::height][i % P::height] = coming[k % early][i / P::height][i % P::height];
        load(coming[k % early], round + k + early);
        UNROLLED
        for (int step = 0; step < P::depth; ++step) advance(cells, step, round + k - (step + 1) * P::reach_ahead);
        if (round + k - lag >= begin && round + k - lag < end) store(cells, round + k - lag);
        if constexpr (P::late) __syncthreads();
        turn_ ^= 1;
      }
    }
  }

 private:
  /// Beyond an edge that does not wrap, any cell will do.
  [[nodiscard]] __device__ INLINE int source(int axis, int i) const {
    if (in_range(i, course_.size[axis])) return i;
    return course_.edge[axis] == Edge::wrap ? resolve_far(i, course_.size[axis], Edge::wrap) : 0;
  }

  __device__ INLINE void place(int tile_x, int tile_across) {
    const Tiling along{course_.size[0], P::lanes * P::width, P::margin_x, course_.edge[0] == Edge::wrap};
    const Tiling across{course_.size[1], P::solid ? static_cast<int>(blockDim.y) * P::height : 1, P::margin_across,
                        course_.edge[1] == Edge::wrap};
    x_ = along.origin(tile_x) + static_cast<int>(threadIdx.x) * P::width;
    row_ = across.origin(tile_across) + (P::solid ? static_cast<int>(threadIdx.y) * P::height : 0);
    column_ = source(0, x_);
    UNROLLED
    for (int h = 0; h < P::height; ++h) {
      offsets_[h] = source(1, row_ + h) * course_.stride[1] + column_;
      delivers_[h] = along.delivers(tile_x, x_) && across.delivers(tile_across, row_ + h);
    }
  }

  __device__ INLINE void load(Cells& cells, int slice) const {
    const std::int64_t start = source(2, slice) * course_.stride[2];
    UNROLLED
    for (int i = 0; i < Inputs * P::height; ++i) {
      const T* from = pass_.in[i / P::height] + start + offsets_[i % P::height];
      Row& row = cells[i / P::height][i % P::height];
      if (course_.aligned) {
        row = *reinterpret_cast<const Row*>(from);
      } else {
        UNROLLED
        for (int j = 0; j < P::width; ++j) row.of[j] = from[column_ + j < course_.size[0] ? j : j - course_.size[0]];
      }
    }
  }

  __device__ INLINE void store(const Cells& cells, int slice) const {
    UNROLLED
    for (int i = 0; i < Outputs * P::height; ++i) {
      if (!delivers_[i % P::height]) continue;
      T* to = pass_.out[i / P::height] + slice * course_.stride[2] + offsets_[i % P::height];
      const Row& row = cells[i / P::height][i % P::height];
      if (course_.aligned) {
        *reinterpret_cast<Row*>(to) = row;
      } else {
        UNROLLED
        for (int j = 0; j < P::width; ++j) {
          if (x_ + j < course_.size[0]) to[j] = row.of[j];
        }
      }
    }
  }

  [[nodiscard]] __device__ INLINE Row& shared(int turn, int step, int input, int row) const {
    const int rows = static_cast<int>(blockDim.y) * P::height;
    return shared_[(min(max(row, 0), rows - 1) * (2 * P::depth * Inputs) + (turn * P::depth + step) * Inputs + input) *
                       P::lanes +
                   threadIdx.x];
  }

  __device__ INLINE void surround(Slice<P, T>& s, int turn, int step, int input) const {
    constexpr int r = P::reach_across, rim = P::late ? 0 : r;
    const auto beyond = static_cast<T>(pass_.domain.edges.value);
    if constexpr (r > 0) {
      const int own = static_cast<int>(threadIdx.y) * P::height;
      const Row below = shared(turn, step, input, own - 1), above = shared(turn, step, input, own + P::height);
      UNROLLED
      for (int j = 0; j < P::width; ++j) s(j, -1) = below.of[j], s(j, P::height) = above.of[j];
      mend<P::height, r>(row_, course_.size[1], course_.edge[1], beyond, [&](auto fix) {
        UNROLLED
        for (int j = 0; j < P::width; ++j) fix([&](int h) -> T& { return s(j, h); });
      });
    }
    UNROLLED
    for (int h = -rim; h < P::height + rim; ++h) {
      UNROLLED
      for (int g = 1; g <= P::reach_x; ++g) {
        s(-g, h) = __shfl_up_sync(~0U, s(P::width - g, h), 1);
        s(P::width - 1 + g, h) = __shfl_down_sync(~0U, s(g - 1, h), 1);
      }
    }
    mend<P::width, P::reach_x>(x_, course_.size[0], course_.edge[0], beyond, [&](auto fix) {
      UNROLLED
      for (int h = -rim; h < P::height + rim; ++h) fix([&](int j) -> T& { return s(j, h); });
    });
  }

  /// Takes the newest slice of the step before, and replaces it by this step's slice `middle`.
  __device__ INLINE void advance(Cells& cells, int step, int middle) {
    UNROLLED
    for (int k = 0; k < Inputs; ++k) {
      Slice<P, T>* window = windows_[step][k];
      UNROLLED
      for (int s = 1; s < P::slices; ++s) window[s - 1] = window[s];
      UNROLLED
      for (int h = 0; h < P::height; ++h) {
        UNROLLED
        for (int j = 0; j < P::width; ++j) window[P::slices - 1](j, h) = cells[k][h].of[j];
        if constexpr (P::reach_across > 0)
          shared(turn_, step, k, static_cast<int>(threadIdx.y) * P::height + h) = cells[k][h];
      }
    }
    if constexpr (P::reach_across > 0 && !P::late) __syncthreads();
    UNROLLED
    for (int k = 0; k < Inputs; ++k) {
      Slice<P, T>* window = windows_[step][k];
      surround(window[P::late ? P::reach_ahead : P::slices - 1], P::late ? turn_ ^ 1 : turn_, step, k);
      mend<1, P::reach_ahead>(middle, course_.size[2], course_.edge[2], static_cast<T>(pass_.domain.edges.value),
                              [&](auto fix) {
                                constexpr int rim_x = P::late ? 0 : P::reach_x, rim = P::late ? 0 : P::reach_across;
                                UNROLLED
                                for (int h = -rim; h < P::height + rim; ++h) {
                                  UNROLLED
                                  for (int j = -rim_x; j < P::width + rim_x; ++j)
                                    fix([&](int s) -> T& { return window[P::reach_ahead + s](j, h); });
                                }
                              });
    }
    // A pass of fewer steps hands the slices on as they are.
    step < 2 || step < pass_.steps ? compute<Outputs>(cells, step) : compute<0>(cells, step);
  }

  template <int Changing>
  __device__ INLINE void compute(Cells& cells, int step) {
    UNROLLED
    for (int i = 0; i < P::height * P::width; ++i) {
      const int h = i / P::width, j = i % P::width;
      const auto around = [&](int k) { return Window<P, T>{windows_[step][k], j, h}; };
      if constexpr (Changing > 0) {
        const auto values = evaluate<T, Inputs, Outputs>(rule_, around);
        UNROLLED
        for (int k = 0; k < Changing; ++k) cells[k][h].of[j] = values[k];
      }
      UNROLLED
      for (int k = Changing; k < Inputs; ++k) cells[k][h].of[j] = around(k)();
    }
  }

  const Rule& rule_;
  const Pass<T, Inputs, Outputs>& pass_;
  const Course& course_;
  Row* shared_;
  int x_ = 0, row_ = 0, column_ = 0, turn_ = 0;
  std::int64_t offsets_[P::height]{};
  bool delivers_[P::height]{};
  Slice<P, T> windows_[P::depth][Inputs][P::slices]{};
};

template <class Rule, class T, int Inputs, int Outputs>
__global__ void __launch_bounds__(Plan<Rule, T, Inputs>::most_threads)
    pipeline_kernel(const __grid_constant__ Rule rule, const __grid_constant__ Pass<T, Inputs, Outputs> pass,
                    const __grid_constant__ Course course) {
  extern __shared__ __align__(16) unsigned char shared_bytes[];
  Pipeline<Rule, T, Inputs, Outputs>(rule, pass, course, reinterpret_cast<Packet<T, widest<T>>*>(shared_bytes)).run();
}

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
    const auto kernel = pipeline_kernel<Rule, T, Inputs, Outputs>;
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
    Course course =
        P::solid
            ? Course{{n.x, n.y, n.z}, {edges.x, edges.y, edges.z}, {1, n.x, plane}, 0, {}, aligned(pass)}
            : Course{{n.x, n.z * n.w, n.y}, {edges.x, Edge::clamp, edges.y}, {1, plane, n.x}, 0, {}, aligned(pass)};
    const int rows = threads / P::lanes, per_block = P::solid ? 1 : rows;
    course.tiles[0] = Tiling{n.x, P::lanes * P::width, P::margin_x, edges.x == Edge::wrap}.count();
    course.tiles[1] =
        Tiling{course.size[1], P::solid ? rows * P::height : 1, P::margin_across, course.edge[1] == Edge::wrap}.count();
    const std::int64_t per_chunk = std::int64_t{course.tiles[0]} * course.tiles[1];
    course.chunk =
        best_chunk(course.size[2], per_chunk, processors * resident * per_block, 2 * P::depth * P::reach_ahead);
    course.tiles[2] = (course.size[2] - 1) / course.chunk + 1;
    const auto blocks = static_cast<unsigned>((per_chunk * course.tiles[2] - 1) / per_block + 1);
    kernel<<<blocks, dim3(P::lanes, rows), shared>>>(rule, pass, course);
    check(cudaGetLastError());
  }
}

}  // namespace tailrace::stencil::cuda
