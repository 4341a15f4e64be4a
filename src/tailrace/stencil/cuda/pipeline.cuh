// Several steps in one pass on a GPU. A tile walks along y (in 3D, z) with each step `reach` slices behind the one
// before, and keeps the slices in flight in registers. Neighbours along x come by shuffle, and in 3D those along y
// through shared memory. The rim of a tile goes wrong by `reach` cells a step, so tiles overlap. Wrapped edges are read
// round; at any other, the cells just beyond are mended at every step, by the threads that hold them.
#pragma once

#include "tailrace/stencil/cuda/mend.cuh"
#include "tailrace/stencil/cuda/plan.cuh"

namespace tailrace::stencil::cuda {

/// What a stretch of a tile's walk has to allow for. Each has its own code, so that the inside pays nothing for the
/// edges.
enum class Care : std::uint8_t {
  none,
  sides,  ///< an edge along x that lies where a thread's cells end; such an edge across costs nothing
  ends,   ///< that, and an end of the walk
  all     ///< any edge, and a pass of fewer steps
};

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

/// A `Regular` pass has all its steps, aligned rows, and in 3D an even number of them.
template <class Rule, class T, int Inputs, int Outputs, bool Regular>
class Pipeline {
  using P = Plan<Rule, T, Inputs>;
  using Row = Packet<T, P::width>;
  struct Cells {
    Row rows[Inputs][P::height];
    KERNEL Row* operator[](int input) { return rows[input]; }
  };

 public:
  __device__ INLINE Pipeline(const Rule& rule, const Pass<T, Inputs, Outputs>& pass, const Course& course, Row* shared)
      : rule_(rule), pass_(pass), course_(course), shared_(shared) {}

  __device__ INLINE void run() {
    const int tile = static_cast<int>(blockIdx.x), rest = tile / course_.tiles[0];
    begin_ = rest / course_.tiles[1] * course_.chunk, end_ = min(begin_ + course_.chunk, course_.size[2]);
    const Care care = place(tile % course_.tiles[0], rest % course_.tiles[1]);
    int round = begin_ - lag;
    const bool wraps = course_.edge[2] == Edge::wrap;
    next_ = wraps ? source(2, round) : round;
    UNROLLED
    for (int k = 0; k < early; ++k) load(coming_[k]);

    // Between these rounds, no step sees beyond an end of the walk.
    const int first = wraps ? round : lag + P::reach_ahead,
              last = min(end_ + lag, wraps ? end_ + lag : course_.size[2] - P::slices + 1);
    while (round < end_ + lag) {
      if (care == Care::all || round < first || round >= last) {
        walk<Regular ? Care::ends : Care::all>(round, round + 1);
      } else if (Regular && care == Care::sides) {
        walk<Care::sides>(round, last);
      } else {
        walk<Care::none>(round, last);
      }
    }
  }

 private:
  static constexpr int lag = P::depth * P::reach_ahead, early = P::solid ? 1 : P::slices;

  /// The usual kinds are unrolled over a whole turn of the windows, so that those move by renaming.
  template <Care Level>
  __device__ INLINE void walk(int& round, int end) {
#pragma unroll 1
    do {
      UNROLLED
      for (int k = 0; k < (Level >= Care::ends ? 1 : P::slices); ++k, ++round) {
        Cells cells = coming_[0];
        UNROLLED
        for (int i = 1; i < early; ++i) coming_[i - 1] = coming_[i];
        load(coming_[early - 1]);
        UNROLLED
        for (int step = 0; step < P::depth; ++step) advance<Level>(cells, step, round - (step + 1) * P::reach_ahead);
        if (round - lag >= begin_ && round - lag < end_) store(cells, round - lag);
        if constexpr (P::solid && P::late) __syncthreads();
        turn_ ^= 1;
      }
    } while (round < end);
  }

  /// Beyond an edge that does not wrap, any cell will do.
  [[nodiscard]] __device__ INLINE int source(int axis, int i) const {
    if (in_range(i, course_.size[axis])) return i;
    return course_.edge[axis] == Edge::wrap ? resolve_far(i, course_.size[axis], Edge::wrap) : 0;
  }

  __device__ INLINE Care place(int tile_x, int tile_across) {
    const Tiling along{course_.size[0], P::lanes * P::width, P::margin_x, course_.edge[0] == Edge::wrap};
    const Tiling across{course_.size[1], P::solid ? static_cast<int>(blockDim.y) * P::height : 1, P::margin_across,
                        course_.edge[1] == Edge::wrap};
    x_ = along.origin(tile_x) + static_cast<int>(threadIdx.x) * P::width;
    row_ = across.origin(tile_across) + (P::solid ? static_cast<int>(threadIdx.y) * P::height : 0);
    column_ = source(0, x_);
    at_left_ = !along.wraps && x_ == 0, at_right_ = !along.wraps && x_ + P::width == along.size;
    if constexpr (P::reach_across > 0) share_rows(across.origin(tile_across));
    UNROLLED
    for (int h = 0; h < P::height; ++h) {
      offsets_[h] = source(1, row_ + h) * course_.stride[1] + column_;
      delivers_[h] = along.delivers(tile_x, x_) && across.delivers(tile_across, row_ + h);
    }
    const bool at_x = along.meets_edge(tile_x), at_across = P::reach_across > 0 && across.meets_edge(tile_across);
    if (!Regular && (pass_.steps < P::depth || at_x || at_across)) return Care::all;
    return at_x ? Care::sides : Care::none;
  }

  __device__ INLINE void load(Cells& cells) {
    const std::int64_t start = min(max(next_, 0), course_.size[2] - 1) * course_.stride[2];
    if (++next_ == course_.size[2] && course_.edge[2] == Edge::wrap) next_ = 0;
    UNROLLED
    for (int i = 0; i < Inputs * P::height; ++i) {
      const T* from = pass_.in[i / P::height] + start + offsets_[i % P::height];
      Row& row = cells[i / P::height][i % P::height];
      if constexpr (Regular) {
        row = *reinterpret_cast<const Row*>(from);
      } else {
        UNROLLED
        for (int j = 0; j < P::width; ++j) row.of[j] = from[column_ + j < course_.size[0] ? j : j - course_.size[0]];
      }
    }
  }

  __device__ INLINE void store(Cells& cells, int slice) const {
    UNROLLED
    for (int i = 0; i < Outputs * P::height; ++i) {
      if (!delivers_[i % P::height]) continue;
      T* to = pass_.out[i / P::height] + slice * course_.stride[2] + offsets_[i % P::height];
      const Row& row = cells[i / P::height][i % P::height];
      if constexpr (Regular) {
        *reinterpret_cast<Row*>(to) = row;
      } else {
        UNROLLED
        for (int j = 0; j < P::width; ++j) {
          if (x_ + j < course_.size[0]) to[j] = row.of[j];
        }
      }
    }
  }

  /// Where this thread's packets of a row of the tile start. A spare row lies beyond each end.
  [[nodiscard]] __device__ INLINE static int row_start(int row) {
    return (row + 1) * (2 * P::depth * Inputs * P::lanes) + static_cast<int>(threadIdx.x);
  }

  [[nodiscard]] __device__ INLINE Row& shared(int turn, int step, int input, int start) const {
    return shared_[start + ((turn * P::depth + step) * Inputs + input) * P::lanes];
  }

  /// The row of the tile that stands for `row`. The first spare row stands for what is beyond a constant edge.
  [[nodiscard]] __device__ INLINE int stand_in(int row, int origin) const {
    const int y = origin + row;
    if (course_.edge[1] == Edge::wrap || (y != -1 && y != course_.size[1])) return row;
    const int inside = resolve_far(y, course_.size[1], course_.edge[1]);
    return inside == outside ? -1 : inside - origin;
  }

  __device__ INLINE void share_rows(int origin) {
    own_ = row_start(row_ - origin);
    below_ = row_start(stand_in(row_ - origin - 1, origin));
    above_ = row_start(stand_in(row_ - origin + P::height, origin));
    Row beyond;
    UNROLLED
    for (int j = 0; j < P::width; ++j) beyond.of[j] = static_cast<T>(pass_.domain.edges.value);
    for (int k = 0; k < 2 * P::depth * Inputs && threadIdx.y == 0; ++k) shared(0, 0, k, row_start(-1)) = beyond;
    __syncthreads();
  }

  template <Care Level>
  __device__ INLINE void surround(Slice<P, T>& s, int turn, int step, int input) const {
    constexpr int r = P::reach_across, rim = P::late ? 0 : r, last = P::width - 1;
    const auto beyond = static_cast<T>(pass_.domain.edges.value);
    if constexpr (r > 0) {
      const Row below = shared(turn, step, input, below_), above = shared(turn, step, input, above_);
      UNROLLED
      for (int j = 0; j < P::width; ++j) s(j, -1) = below.of[j], s(j, P::height) = above.of[j];
      mend<Level == Care::all, P::height, r>(row_, course_.size[1], course_.edge[1], beyond, [&](auto fix) {
        UNROLLED
        for (int j = 0; j < P::width; ++j) fix([&](int h) -> T& { return s(j, h); });
      });
    }
    UNROLLED
    for (int h = -rim; h < P::height + rim; ++h) {
      UNROLLED
      for (int g = 1; g <= P::reach_x; ++g) {
        s(-g, h) = __shfl_up_sync(~0U, s(P::width - g, h), 1);
        s(last + g, h) = __shfl_down_sync(~0U, s(g - 1, h), 1);
        if constexpr (Level == Care::sides || Level == Care::ends) {
          const T left = ghost_value(course_.edge[0], beyond, s(0, h), s(g - 1, h), s(g, h));
          const T right = ghost_value(course_.edge[0], beyond, s(last, h), s(last + 1 - g, h), s(last - g, h));
          s(-g, h) = at_left_ ? left : s(-g, h);
          s(last + g, h) = at_right_ ? right : s(last + g, h);
        }
      }
    }
    mend<Level == Care::all, P::width, P::reach_x>(x_, course_.size[0], course_.edge[0], beyond, [&](auto fix) {
      UNROLLED
      for (int h = -rim; h < P::height + rim; ++h) fix([&](int j) -> T& { return s(j, h); });
    });
  }

  /// Takes the newest slice of the step before, and replaces it by this step's slice `middle`.
  template <Care Level>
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
        if constexpr (P::reach_across > 0) shared(turn_, step, k, own_ + row_start(h) - row_start(0)) = cells[k][h];
      }
    }
    if constexpr (P::reach_across > 0 && !P::late) __syncthreads();
    UNROLLED
    for (int k = 0; k < Inputs; ++k) {
      Slice<P, T>* window = windows_[step][k];
      surround<Level>(window[P::late ? P::reach_ahead : P::slices - 1], P::late ? turn_ ^ 1 : turn_, step, k);
      mend<Level >= Care::ends, 1, P::reach_ahead>(
          middle, course_.size[2], course_.edge[2], static_cast<T>(pass_.domain.edges.value), [&](auto fix) {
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
    Level != Care::all || step < 2 || step < pass_.steps ? compute<Outputs>(cells, step) : compute<0>(cells, step);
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
  int x_ = 0, row_ = 0, column_ = 0, begin_ = 0, end_ = 0, next_ = 0, turn_ = 0;
  int own_ = 0, below_ = 0, above_ = 0;  ///< in shared memory
  Cells coming_[early];
  std::int64_t offsets_[P::height]{};
  bool at_left_ = false, at_right_ = false, delivers_[P::height]{};
  Slice<P, T> windows_[P::depth][Inputs][P::slices]{};
};

template <class Rule, class T, int Inputs, int Outputs, bool Regular>
__global__ void __launch_bounds__(Plan<Rule, T, Inputs>::most_threads, Plan<Rule, T, Inputs>::least_blocks)
    pipeline_kernel(const __grid_constant__ Rule rule, const __grid_constant__ Pass<T, Inputs, Outputs> pass,
                    const __grid_constant__ Course course) {
  extern __shared__ __align__(16) unsigned char shared_bytes[];
  Pipeline<Rule, T, Inputs, Outputs, Regular>(rule, pass, course, reinterpret_cast<Packet<T, widest<T>>*>(shared_bytes))
      .run();
}

}  // namespace tailrace::stencil::cuda
