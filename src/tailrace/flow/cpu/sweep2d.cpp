// Several steps over one tile, with the rows in flight held in the cache.
//
// The sweep walks up the tile, and each step lags a row behind the one before. A population is read by exactly one
// cell, which writes its successor into the same row of the ring: streaming is only a change of pointers.
//
// This file is built for each instruction set. So that no wide instruction can reach baseline code through the linker,
// it calls only functions that are inlined by force or private to it; a test holds that.
#include "tailrace/flow/cpu/sweep2d.hpp"

#include <type_traits>

#include "tailrace/compute/lanes.hpp"
#include "tailrace/flow/collisions.hpp"

namespace tailrace::flow::cpu {
namespace {

constexpr int q = D2Q9::q;

int smaller(int a, int b) { return a < b ? a : b; }
int larger(int a, int b) { return a < b ? b : a; }

/// A pointer to x = 0 of a row for each population.
template <class T>
struct Row {
  T* of[q];
};

template <class Collision, class Stored>
class TileSweep {
  using T = Real<Stored>;
  using Vector = Lanes<T>;
  static constexpr int lanes = Vector::count;

 public:
  TileSweep(const Pass<D2Q9, Stored>& pass, const CutCells& cuts, const Tile& tile, const Workspace<T>& space)
      : pass_(pass), layout_(pass.layout), cuts_(cuts), tile_(tile), space_(space), depth_(pass.depth) {
    const Span all = columns(0);
    uniform_end_ = all.begin;
    while (uniform_end_ < all.end && pass.tau[uniform_end_] == pass.tau[all.begin]) ++uniform_end_;
    uniform_end_ &= -lanes;
  }

  void run() {
    for (int front = rows(0).begin; front < tile_.y_end + depth_; ++front) {
      find_cut_cells(front);
      for (int step = 0; step <= depth_; ++step) {
        const int y = front - step;
        if (const Span needed = rows(step); y < needed.begin || y >= needed.end) continue;
        if (step == 0) {
          collide_row(0, y, stored<const Stored>(pass_.from.first, y));
          continue;
        }
        const Row<T> arrived = stream(step, y);
        step < depth_ ? collide_row(step, y, arrived) : deliver(y, arrived);
      }
    }
  }

 private:
  struct Span {
    int begin, end;
  };
  struct CutSpan {
    const CutCell *begin, *end;
  };

  /// The tile and the margin that the remaining steps depend on.
  [[nodiscard]] Span widened(int begin, int end, int step, int axis) const {
    const int margin = depth_ - step, size = axis == 0 ? layout_.cells.x : layout_.cells.y;
    if (layout_.periodic[axis]) return {begin - margin, end + margin};
    return {larger(begin - margin, 0), smaller(end + margin, size)};
  }
  [[nodiscard]] Span rows(int step) const { return widened(tile_.y_begin, tile_.y_end, step, 1); }
  [[nodiscard]] Span columns(int step) const {
    const Span exact = widened(tile_.x_begin, tile_.x_end, step, 0);
    return {exact.begin & -lanes, (exact.end + lanes - 1) & -lanes};
  }

  template <class Value>
  [[nodiscard]] Row<Value> stored(Value* populations, int y) const {
    Row<Value> row;
    for (int i = 0; i < q; ++i) row.of[i] = populations + layout_.population(i, {0, y});
    return row;
  }

  /// Where row y is kept after the collision of `step`. Eastward populations are read one cell behind the cell that is
  /// written, so each step stores them a vector further back, where nothing remains to be read.
  [[nodiscard]] INLINE T* collided(int step, int y, int i) const {
    const Cell e = D2Q9::step(i);
    const unsigned line = y - step * e.y + 4 * Layout<D2Q9>::halo;
    unsigned slot = 0;
    if (e.y == 0) slot = 1 + line % (deepest + 1);
    if (e.y > 0) slot = deepest + 2 + line % (2 * deepest + 1);
    return space_.ring + (3 * slot + e.x + 1) * space_.pitch - tile_.x_begin - (e.x > 0 ? step * lanes : 0);
  }

  /// The populations of a row's cut cells, kept from one step to the next.
  [[nodiscard]] Populations<D2Q9, T>* set_aside(int step, int y) const {
    return space_.cut + (2 * step + (y & 1)) * space_.most_cut;
  }

  void find_cut_cells(int y) {
    if (y >= rows(0).end) return;
    const Span all = widened(tile_.x_begin, tile_.x_end, 0, 0);
    const std::int64_t* starts = cuts_.row_starts + y + Layout<D2Q9>::halo;
    const auto first_from = [&](int x) {
      const CutCell *low = cuts_.cells + starts[0], *high = cuts_.cells + starts[1];
      while (low < high) {
        const CutCell* middle = low + (high - low) / 2;
        middle->x < x ? low = middle + 1 : high = middle;
      }
      return low;
    };
    cut_cells(y) = {first_from(all.begin), first_from(all.end)};
  }
  CutSpan& cut_cells(int y) { return cut_spans_[(y + Layout<D2Q9>::halo) % (deepest + 1)]; }

  /// What arrives in row y for `step`, from the collisions of the step before.
  INLINE Row<T> stream(int step, int y) {
    if (layout_.slip[side::top] && y == layout_.cells.y - 1) mirror_row(step - 1, y, 1);
    Row<T> arrived;
    UNROLLED
    for (int i = 0; i < q; ++i) arrived.of[i] = collided(step - 1, y - D2Q9::step(i).y, i) - D2Q9::step(i).x;
    const Populations<D2Q9, T>* returning = set_aside(step - 1, y);
    for (const CutCell* cell = cut_cells(y).begin; cell != cut_cells(y).end; ++cell, ++returning) {
      UNROLLED
      for (int i = 1; i < q; ++i) {
        if (cell->cuts.has(i)) arrived.of[opposite(i)][cell->x] = (*returning)[i];
      }
    }
    return arrived;
  }

  template <class Value>
  INLINE void collide_row(int step, int y, const Row<Value>& in) {
    Row<T> out;
    UNROLLED
    for (int i = 0; i < q; ++i) out.of[i] = collided(step, y, i);
    const CutSpan cuts = cut_cells(y);
    Populations<D2Q9, T>* const kept = set_aside(step, y);
    for (int n = 0; n < cuts.end - cuts.begin; ++n) kept[n] = gather(in, cuts.begin[n].x);

    // Each step fetches one population of the next row to be read, so that memory works meanwhile.
    const int next = smaller(y + step + 1, layout_.cells.y + Layout<D2Q9>::halo - 1);
    const Stored* ahead = pass_.source(step % q, {0, next});
    const Span span = columns(step);
    const int split = smaller(larger(uniform_end_, span.begin), span.end);
    if (pass_.force.acts) {
      collide_span<true, true>(in, out, {span.begin, split}, pass_, ahead);
      collide_span<false, true>(in, out, {split, span.end}, pass_, ahead);
    } else {
      collide_span<true, false>(in, out, {span.begin, split}, pass_, ahead);
      collide_span<false, false>(in, out, {split, span.end}, pass_, ahead);
    }

    for (int n = 0; n < cuts.end - cuts.begin; ++n) {
      Populations<D2Q9, T> f = gather(out, cuts.begin[n].x);
      apply_link_rules(f, kept[n], pass_.rules_of(cuts.begin[n].links));
      f = as_stored<Stored>(f);
      out.of[0][cuts.begin[n].x] = f[0];
      kept[n] = f;
    }
    if (layout_.slip[side::left] && span.begin == 0) mirror_column(out, 0, -1);
    if (layout_.slip[side::right] && span.end >= layout_.cells.x) mirror_column(out, layout_.cells.x - 1, 1);
    if (layout_.slip[side::bottom] && y == 0) mirror_row(step, 0, -1);
  }

  /// The hot loop. Outside the sponge τ is uniform, and all that depends on it alone leaves the loop.
  template <bool Uniform, bool Forced, class Value>
  [[gnu::noinline]] static void collide_span(const Row<Value>& from, const Row<T>& to, Span span,
                                             const Pass<D2Q9, Stored>& pass, const Stored* ahead) {
    const Row<Value> in = from;
    Row<T> out = to;
    if constexpr (!std::is_const_v<Value>) {  // in place: spelling out the offsets saves nine registers
      UNROLLED
      for (int i = 0; i < q; ++i) out.of[i] = in.of[i] + D2Q9::step(i).x - (D2Q9::step(i).x > 0 ? lanes : 0);
    }
    if (span.begin == span.end) return;
    const T* tau = pass.tau;
    const BodyForce<D2Q9, T> force = pass.force;
    const Vector first(tau[span.begin]);
    for (std::int64_t x = span.begin; x < span.end; x += lanes) {
      __builtin_prefetch(ahead + x, 0, 2);
      Populations<D2Q9, Vector> f;
      UNROLLED
      for (int i = 0; i < q; ++i) f[i] = Vector::load(in.of[i] + x);
      Collision::collide(f, Uniform ? first : Vector::load(tau + x));
      if (Forced) force.push(f);
      UNROLLED
      for (int i = 0; i < q; ++i) f[i].template as_stored<Stored>().store(out.of[i] + x);
    }
  }

  template <class Value>
  INLINE static Populations<D2Q9, T> gather(const Row<Value>& row, int x) {
    Populations<D2Q9, T> f;
    UNROLLED
    for (int i = 0; i < q; ++i) f[i] = row.of[i][x];
    return f;
  }

  /// Free slip: the cell beyond the side, at x + outward, sends back the mirror image of what leaves.
  INLINE static void mirror_column(const Row<T>& row, int x, int outward) {
    UNROLLED
    for (int i = 1; i < q; ++i) {
      if (D2Q9::step(i).x == outward) row.of[D2Q9::mirrored(i, 1)][x + outward] = row.of[i][x];
    }
  }

  void mirror_row(int step, int y, int outward) {
    const Span span = columns(step);
    for (int i = 1; i < q; ++i) {
      if (D2Q9::step(i).y != outward) continue;
      __builtin_memcpy(collided(step, y + outward, D2Q9::mirrored(i, 2)) + span.begin - 1,
                       collided(step, y, i) + span.begin - 1, (span.end - span.begin + 2) * sizeof(T));
    }
  }

  INLINE void deliver(int y, const Row<T>& arrived) {
    const Row<Stored> to = stored(pass_.to.first, y);
    const Span span = columns(depth_);
    for (int i = 0; i < q; ++i) {
      for (std::int64_t x = span.begin; x < span.end; x += lanes) {
        const Vector values = Vector::load(arrived.of[i] + x);
        if constexpr (std::is_same_v<Stored, T>) {
          values.stream(to.of[i] + x);
        } else {
          values.store(to.of[i] + x);
        }
      }
    }
  }

  const Pass<D2Q9, Stored>& pass_;
  const Layout<D2Q9> layout_;
  const CutCells cuts_;
  const Tile tile_;
  const Workspace<T> space_;
  const int depth_;
  int uniform_end_;
  CutSpan cut_spans_[deepest + 1] = {};
};

template <class Collision, class T>
void sweep(const Pass<D2Q9, T>& pass, const CutCells& cuts, const Tile& tile, const Workspace<Real<T>>& space) {
  [[maybe_unused]] const FlushSubnormals flush;
  TileSweep<Collision, T>(pass, cuts, tile, space).run();
  finish_streaming_stores();
}

template <class T>
Sweep<T> pick(int index) {
  Sweep<T> found = nullptr;
  visit_collision<D2Q9>(index, [&](auto collision) { found = sweep<decltype(collision), T>; }, Collisions{});
  return found;
}

}  // namespace

template <>
Sweep<Half> find_sweep<native_instructions, Half>(int index) {
  return pick<Half>(index);
}

template <>
Sweep<float> find_sweep<native_instructions, float>(int index) {
  return pick<float>(index);
}

template <>
Sweep<double> find_sweep<native_instructions, double>(int index) {
  return pick<double>(index);
}

}  // namespace tailrace::flow::cpu
