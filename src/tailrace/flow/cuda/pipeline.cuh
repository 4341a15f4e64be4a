// Several steps per pass over memory, held in registers.
//
// A warp owns a strip and walks up it. Each step lags a row behind the one before, so it keeps only the nine
// populations a cell that are in flight. Streaming along x is a shuffle: there is no shared memory and no barrier.
// The strip's edges go stale by a column a step, so neighbouring strips overlap.
#pragma once

#include "tailrace/flow/cuda/tiles.hpp"
#include "tailrace/flow/pass.hpp"
#include "tailrace/grid/grid.hpp"

namespace tailrace::flow::cuda {

inline constexpr int warp = 32;
inline constexpr unsigned all_lanes = ~0U;

/// The largest pipeline that fits 255 registers.
template <class T>
struct Shape {
  static constexpr int cells = 8 / sizeof(Real<T>);  ///< per thread
  static constexpr int depth = cells == 2 ? 8 : 6;
  static constexpr StripShape strip{.depth = depth, .width = warp * cells - 2 * depth};
};

template <class Collision, class Stored>
class Pipeline {
  using T = Real<Stored>;
  static constexpr int q = D2Q9::q, cells = Shape<T>::cells, deepest = Shape<T>::depth;

  static_assert(deepest < Layout<D2Q9>::halo);

  /// A value for each of a thread's cells.
  template <class Value>
  struct alignas(cells * sizeof(Value)) Pack {
    Value at[cells];
  };
  using Values = Pack<T>;
  using RowLinks = Pack<CellLinks>;

  template <class Value>
  struct RowOf {
    Pack<Value> of[q];
  };
  using Row = RowOf<T>;

  /// What a step holds between two rows, indexed by e_x + 1.
  struct InFlight {
    Values sideways[3], upward[3];  ///< collided in the last row
    Values arrived[3];              ///< upward populations that have already reached the last row
  };

 public:
  __device__ INLINE Pipeline(const Pass<D2Q9, Stored>& pass, const Tile& tile)
      : pass_(pass), tile_(tile), x_(tile.x_begin - deepest + static_cast<int>(threadIdx.x) * cells) {
    // Lanes beyond the halo read its last cells; nothing that is stored depends on them.
    column_ = min(x_, pass.layout.pitch() - Layout<D2Q9>::halo - cells);
    tau_ = *reinterpret_cast<const Values*>(pass.tau + column_);
  }

  /// A full pass over a tile that no boundary comes near: straight-line code with everything in registers.
  template <bool Forced>
  __device__ INLINE void run_clear() const {
    InFlight flight[deepest] = {};
    RowOf<Stored> ahead = load(tile_.y_begin - deepest);
#pragma unroll 1
    for (int y = tile_.y_begin - deepest; y < tile_.y_end + deepest; ++y) {
      Row row = convert<T>(ahead);
      ahead = load(min(y + 1, tile_.y_end + deepest - 1));
      UNROLLED
      for (int step = 0; step < deepest; ++step) {
        collide<false>(row, {}, Forced);
        stream<false>(row, flight[step], 0, {}, {});
      }
      store(convert<Stored>(row), y - deepest);
    }
  }

  /// A pass of any depth over any tile. The steps are a loop, with their rows in local memory: unrolled, the rules
  /// would take the registers that the clear tiles need.
  __device__ INLINE void run_general() const {
    const Layout<D2Q9>& layout = pass_.layout;
    const int depth = pass_.depth, first = tile_.y_begin - depth, last = tile_.y_end + depth - 1;
    bool on_slip_side = false;
    UNROLLED
    for (int c = 0; c < cells; ++c) on_slip_side |= slips(c, -1) || slips(c, 1);

    // Were this the size of run_clear's array, nvcc would give both one place, in local memory.
    InFlight flight[deepest + 1] = {};
    RowOf<Stored> ahead = load(first);
    RowLinks links_ahead = load_links(first);
    unsigned busy = 0;  // bit k: row y − k meets a boundary
#pragma unroll 1
    for (int y = first; y <= last; ++y) {
      RowLinks here = links_ahead;
      bool boundary = on_slip_side || y == 0 || y == layout.cells.y;
      UNROLLED
      for (int c = 0; c < cells; ++c) boundary |= here.at[c].any_cut();
      busy = busy << 1 | (__any_sync(all_lanes, boundary ? 1 : 0) != 0 ? 1 : 0);
      Row row = convert<T>(ahead);
      ahead = load(min(y + 1, last));
      links_ahead = load_links(min(y + 1, last));
      const int steps = min(depth, (y - first) / 2 + 1);  // while the pipeline fills, the later steps have no input
#pragma unroll 1
      for (int step = 0; step < steps; ++step) {
        const RowLinks below = load_links(y - step - 1);
        InFlight held = flight[step];
        if ((busy >> step & 3) == 0) {
          collide<false>(row, {}, pass_.force.acts);
          stream<false>(row, held, 0, {}, {});
        } else {
          collide<true>(row, here, pass_.force.acts);
          stream<true>(row, held, y - step, here, below);
        }
        flight[step] = held;
        here = below;
      }
      store(convert<Stored>(row), y - depth);
    }
  }

 private:
  template <class To, class From>
  __device__ INLINE static RowOf<To> convert(const RowOf<From>& from) {
    RowOf<To> to;
    UNROLLED
    for (int k = 0; k < q * cells; ++k) to.of[k / cells].at[k % cells] = To(from.of[k / cells].at[k % cells]);
    return to;
  }

  [[nodiscard]] __device__ INLINE RowOf<Stored> load(int y) const {
    const Stored* first = pass_.source(0, {column_, y});
    RowOf<Stored> row;
    UNROLLED
    for (int i = 0; i < q; ++i) row.of[i] = *reinterpret_cast<const Pack<Stored>*>(first + i * pass_.layout.pitch());
    return row;
  }

  [[nodiscard]] __device__ INLINE RowLinks load_links(int y) const {
    return *reinterpret_cast<const RowLinks*>(pass_.links.words + pass_.layout.cell({column_, y}));
  }

  __device__ INLINE void store(const RowOf<Stored>& row, int y) const {
    if (y < tile_.y_begin || x_ < tile_.x_begin || x_ >= tile_.x_end) return;
    Stored* first = pass_.target(0, {column_, y});
    UNROLLED
    for (int i = 0; i < q; ++i) *reinterpret_cast<Pack<Stored>*>(first + i * pass_.layout.pitch()) = row.of[i];
  }

  template <bool Boundaries>
  __device__ INLINE void collide(Row& row, const RowLinks& links, bool forced) const {
    UNROLLED
    for (int c = 0; c < cells; ++c) {
      Populations<D2Q9, T> before;
      UNROLLED
      for (int i = 0; i < q; ++i) before[i] = row.of[i].at[c];
      Populations<D2Q9, T> f = before;
      Collision::collide(f, tau_.at[c]);
      if (forced) pass_.force.push(f);
      f = as_stored<Stored>(f);
      if (Boundaries && links.at[c].any_cut()) {
        apply_link_rules(f, before, pass_.rules_of(links.at[c]));
        f = as_stored<Stored>(f);
      }
      UNROLLED
      for (int i = 0; i < q; ++i) row.of[i].at[c] = f[i];
    }
  }

  /// Whether cell c has a free-slip side next to it, towards −1 or +1.
  [[nodiscard]] __device__ INLINE bool slips(int c, int towards) const {
    const Layout<D2Q9>& layout = pass_.layout;
    if (towards < 0) return layout.slip[side::left] && x_ + c == 0;
    return layout.slip[side::right] && x_ + c == layout.cells.x - 1;
  }

  /// Moves values one cell along x.
  __device__ INLINE static Values shifted(const Values& values, int dx) {
    Values out;
    UNROLLED
    for (int c = 0; c < cells; ++c) {
      if (c - dx < 0) {
        out.at[c] = __shfl_up_sync(all_lanes, values.at[cells - 1], 1);
      } else if (c - dx >= cells) {
        out.at[c] = __shfl_down_sync(all_lanes, values.at[0], 1);
      } else {
        out.at[c] = values.at[c - dx];
      }
    }
    return out;
  }

  /// Takes row y after its collision, and leaves in `row` what arrives in row y − 1.
  template <bool Boundaries>
  __device__ INLINE void stream(Row& row, InFlight& flight, int y, const RowLinks& here, const RowLinks& below) const {
    const Row collided = row;
    const InFlight last = flight;
    const auto last_row = [&](int i) {
      const Cell e = D2Q9::step(i);
      return e.y == 0 ? last.sideways[e.x + 1] : last.upward[e.x + 1];
    };
    // Upward populations are on their way into row y, and the others into row y − 1.
    const auto leaving = [&](int i) {
      const int ey = D2Q9::step(i).y, image = D2Q9::mirrored(i, 2);
      const Layout<D2Q9>& layout = pass_.layout;
      if (Boundaries && ey > 0 && y == 0 && layout.slip[side::bottom]) return collided.of[image];
      if (Boundaries && ey < 0 && y == layout.cells.y && layout.slip[side::top]) return last_row(image);
      return ey < 0 ? collided.of[i] : last_row(i);
    };

    UNROLLED
    for (int i = 0; i < q; ++i) {
      const Cell e = D2Q9::step(i);
      Values moved = shifted(leaving(i), e.x);
      if (Boundaries && i > 0) {
        const int back = opposite(i);
        UNROLLED
        for (int c = 0; c < cells; ++c) {
          if (e.x != 0 && slips(c, -e.x)) moved.at[c] = leaving(D2Q9::mirrored(i, 1)).at[c];
          if (e.y > 0 && pass_.cuts_of(here.at[c]).has(back)) moved.at[c] = collided.of[back].at[c];
          if (e.y <= 0 && pass_.cuts_of(below.at[c]).has(back)) moved.at[c] = last_row(back).at[c];
        }
      }
      row.of[i] = e.y > 0 ? last.arrived[e.x + 1] : moved;
      if (e.y == 0) flight.sideways[e.x + 1] = collided.of[i];
      if (e.y > 0) {
        flight.upward[e.x + 1] = collided.of[i];
        flight.arrived[e.x + 1] = moved;
      }
    }
  }

  const Pass<D2Q9, Stored>& pass_;
  const Tile tile_;
  const int x_;  ///< of the thread's first cell
  int column_;
  Values tau_;
};

/// One warp for each tile.
template <class Collision, class T>
__global__ void __launch_bounds__(warp, 8)
    run_pass(const __grid_constant__ Pass<D2Q9, T> pass, const PlannedTile* tiles) {
  const PlannedTile planned = tiles[blockIdx.x];
  const Pipeline<Collision, T> pipeline(pass, planned.tile);
  if (planned.clear && pass.depth == Shape<T>::depth) {
    pass.force.acts ? pipeline.template run_clear<true>() : pipeline.template run_clear<false>();
  } else {
    pipeline.run_general();
  }
}

}  // namespace tailrace::flow::cuda
