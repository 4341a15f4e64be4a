// Several steps of a 3D lattice over a strip of rows, with the layers in flight held in the cache.
//
// The sweep walks through the layers, and each step lags a layer and a row behind the one before. A step leaves its
// collided rows in a ring, where the next one finds them by a change of pointers. The last one streams into memory.
//
// This file is built for each instruction set, under the same rule as sweep2d.cpp.
#include "tailrace/flow/cpu/sweep3d.hpp"

#include "tailrace/flow/collisions.hpp"
#include "tailrace/flow/cpu/row_streamer.hpp"

namespace tailrace::flow::cpu {
namespace {

int smaller(int a, int b) { return a < b ? a : b; }
int larger(int a, int b) { return a < b ? b : a; }

/// A pointer to x = 0 of a row for each population.
template <class Lattice, class T>
struct Row {
  T* of[Lattice::q];
};

/// The populations of one cell of a row, for reading a few.
template <class Lattice, class T>
struct CellOf {
  const Row<Lattice, T>& row;
  int x;
  INLINE Real<T> operator[](int i) const { return row.of[i][x]; }
};

/// Memory to ask for meanwhile, at a few cache lines for each vector.
struct Lookahead {
  const char *next, *end;
  int lines;
};

/// The hot loop.
template <class Collision, class Lattice, class T>
[[gnu::noinline]] void collide_run(const Pass<Lattice, T>& pass, const Row<Lattice, T>& in, const Row<Lattice, T>& out,
                                   Run run, Lookahead& ahead) {
  using Vector = Lanes<Real<T>>;
  for (std::int64_t x = run.begin & -Vector::count; x < run.end; x += Vector::count) {
    Populations<Lattice, Vector> f;
    UNROLLED
    for (int i = 0; i < Lattice::q; ++i) f[i] = Vector::load(in.of[i] + x);
    if (const char* next = ahead.next; next < ahead.end) {
      for (int line = 0; line < ahead.lines; ++line, next += 64) __builtin_prefetch(next, 0, 2);
      ahead.next = next;
    }
    Collision::collide(f, Vector::load(pass.tau + x));
    if (pass.force.acts) pass.force.push(f);
    UNROLLED
    for (int i = 0; i < Lattice::q; ++i) f[i].store(out.of[i] + x);
  }
}

template <class Lattice, class T>
class StripWalk {
  static constexpr int q = Lattice::q;
  using Pointers = Row<Lattice, T>;

 public:
  using Collide = void (*)(const Pass<Lattice, T>&, const Pointers&, const Pointers&, Run, Lookahead&);

  StripWalk(const Pass<Lattice, T>& pass, const RowPlans& plans, const Strip<Lattice, T>& strip,
            const RowBuffer<T>& buffer, Collide collide)
      : pass_(pass), layout_(pass.layout), plans_(plans), strip_(strip), buffer_(buffer), collide_(collide) {
    int slot = 0;
    for (int i = 0; i < q; ++i) first_slots_[i] = slot, slot += in_flight(i);
  }

  /// Layers are counted along the walk, and like rows they go on beyond a periodic side.
  [[gnu::noinline]] void run(int begin, int end) {
    const Span all = needed(0, 1);
    for (int front = begin == 0 ? needed(0, 2).begin : begin + last_; front < end + last_; ++front) {
      for (int row = all.begin; row < strip_.y_end + last_; ++row) {
        look_ahead(row + 1 < all.end ? row + 1 : all.begin, row + 1 < all.end ? front : front + 1);
        for (int step = 0; step <= last_; ++step) {
          const int y = row - step, layer = front - step;
          if (needed(step, 1).holds(y) && needed(step, 2).holds(layer)) step_row(step, y, layer);
        }
      }
    }
    send_up_to(q);
  }

 private:
  struct Span {
    int begin, end;
    [[nodiscard]] bool holds(int at) const { return at >= begin && at < end; }
  };

  /// The rows or layers that the remaining steps depend on.
  [[nodiscard]] Span needed(int step, int axis) const {
    const int margin = last_ - step, size = layout_.cells[axis];
    const Span own = axis == 1 ? Span{strip_.y_begin, strip_.y_end} : Span{0, size};
    if (layout_.periodic[axis]) return {own.begin - margin, own.end + margin};
    return {larger(own.begin - margin, 0), smaller(own.end + margin, size)};
  }

  [[nodiscard]] Cell start_of(int y, int layer) const {
    const auto wrapped = [](int at, int size) { return at >= 0 && at < size ? at : (at % size + size) % size; };
    const int z = wrapped(layer, layout_.cells.z);
    return {0, wrapped(y, layout_.cells.y), forward_ > 0 ? z : layout_.cells.z - 1 - z};
  }

  [[nodiscard]] INLINE RowPlan plan_of(Cell start) const {
    const std::int64_t row = layout_.row(start);
    return {start, plans_.runs + plans_.run_starts[row], plans_.runs + plans_.run_starts[row + 1],
            plans_.cuts + plans_.cut_starts[row], plans_.cuts + plans_.cut_starts[row + 1]};
  }

  void look_ahead(int y, int layer) {
    const RowPlan row = plan_of(start_of(y, layer));
    const T* first = pass_.source(0, row.start);
    ahead_.next = reinterpret_cast<const char*>(first);
    ahead_.end = reinterpret_cast<const char*>(row.runs == row.runs_end ? first : first + layout_.row_values());
  }

  [[nodiscard]] INLINE int in_flight(int i) const { return Lattice::velocity(i, 2) == forward_ ? 3 : 2; }

  /// Where a row is kept after the collision of `step`.
  [[nodiscard]] INLINE T* collided(int step, int y, int layer, int i) const {
    const unsigned turn = layer + 6;
    const std::int64_t slot = step * ring_slots<Lattice> + first_slots_[i] + (in_flight(i) == 3 ? turn % 3 : turn % 2);
    return strip_.rings + (slot * strip_.rows + y - strip_.y_begin + last_) * buffer_.pitch;
  }
  [[nodiscard]] Populations<Lattice, T>* returning(int step, int y, int layer) const {
    return strip_.returning + ((2 * step + (layer & 1)) * strip_.rows + y - strip_.y_begin + last_) * strip_.most_cut;
  }

  /// What arrives in a row from the collisions of `step`. A free-slip side sends back the row's own mirror image.
  [[nodiscard]] Pointers arrivals(int step, int y, int layer, const RowPlan& row) const {
    const auto slips = [&](int axis, int e) {
      return e != 0 && row.start[axis] == (e > 0 ? 0 : layout_.cells[axis] - 1) &&
             layout_.slip[2 * axis + (e > 0 ? 0 : 1)];
    };
    Pointers in;
    UNROLLED
    for (int i = 0; i < q; ++i) {
      const Cell e = Lattice::step(i);
      const bool in_y = slips(1, e.y), in_z = slips(2, e.z);
      const int slot = in_y || in_z ? Lattice::mirrored(i, (in_y ? 2 : 0) | (in_z ? 4 : 0)) : i;
      in.of[i] = collided(step, in_y ? y : y - e.y, in_z ? layer : layer - e.z * forward_, slot) - e.x;
    }
    const Populations<Lattice, T>* back = returning(step, y, layer);
    for (const CutCell* cell = row.cuts; cell != row.cuts_end; ++cell, ++back) {
      for (std::uint32_t bits = cell->cuts.bits; bits != 0; bits &= bits - 1) {
        const int i = __builtin_ctz(bits) + 1;
        in.of[opposite(i)][cell->x] = (*back)[i];
      }
    }
    return in;
  }

  void step_row(int step, int y, int layer) {
    const RowPlan row = plan_of(start_of(y, layer));
    if (row.runs == row.runs_end) return;
    Pointers in, out;
    if (step > 0) in = arrivals(step - 1, y, layer, row);
    RowBuffer<T> buffer = buffer_;
    if (step == last_) buffer.values += (second_buffer_ = !second_buffer_) ? q * buffer.pitch : 0;
    T* const stored = pass_.from[row.start.z];
    UNROLLED
    for (int i = 0; i < q; ++i) {
      if (step == 0) in.of[i] = stored + layout_.population(i, row.start);
      out.of[i] = step == last_ ? buffer.values + i * buffer.pitch : collided(step, y, layer, i);
    }
    collide_row(step, row, in, out);
    follow_rules(row, in, out, step == last_ ? nullptr : returning(step, y, layer));
    if (step < last_) return close_ends(out);
    send_up_to(q);
    earlier_ = {pass_, row, buffer};
  }

  /// The last row is sent off between the pieces of the next ones, so that reading, arithmetic and writing overlap.
  void collide_row(int step, const RowPlan& row, const Pointers& in, const Pointers& out) {
    const int piece = 32 * pass_.depth;
    const std::int64_t width = layout_.cells.x;
    for (const Run* run = row.runs; run != row.runs_end; ++run) {
      for (int x = run->begin, stop = 0; x < run->end; x = stop) {
        stop = smaller((x / piece + 1) * piece, run->end);
        collide_(pass_, in, out, {x, stop}, ahead_);
        send_up_to(static_cast<int>(q * (step * width + stop) / (pass_.depth * width)));
      }
    }
  }

  [[gnu::noinline]] void send_up_to(int end) { earlier_.send_up_to(pass_, end); }

  /// What returns is kept in `back`, or without that goes to memory.
  [[gnu::noinline]] void follow_rules(const RowPlan& row, const Pointers& in, const Pointers& out,
                                      Populations<Lattice, T>* back) const {
    T* const layer = pass_.to[row.start.z];
    for (const CutCell* cell = row.cuts; cell != row.cuts_end; ++cell) {
      Populations<Lattice, Real<T>> f;
      UNROLLED
      for (int i = 0; i < q; ++i) f[i] = out.of[i][cell->x];
      const auto send_back = [&](int i, Real<T> value) __attribute__((always_inline)) {
        (back != nullptr ? back[cell - row.cuts][i] : layer[layout_.population(opposite(i), {cell->x, row.start.y})]) =
            T(value);
      };
      out.of[0][cell->x] =
          T(follow_link_rules(f, CellOf<Lattice, T>{in, cell->x}, cell->cuts, pass_.rules_of(cell->links), send_back));
    }
  }

  /// Fills the cells beyond the ends of a row with what enters it from there.
  void close_ends(const Pointers& row) const {
    const int size = layout_.cells.x;
    UNROLLED
    for (int i = 1; i < q; ++i) {
      const int dx = Lattice::velocity(i, 0), beyond = dx > 0 ? -1 : size;
      if (dx == 0) continue;
      if (layout_.periodic[0]) row.of[i][beyond] = row.of[i][beyond + dx * size];
      if (layout_.slip[dx > 0 ? side::left : side::right])
        row.of[i][beyond] = row.of[Lattice::mirrored(i, 1)][beyond + dx];
    }
  }

  const Pass<Lattice, T>& pass_;
  const Layout<Lattice> layout_;
  const RowPlans plans_;
  const Strip<Lattice, T> strip_;
  const RowBuffer<T> buffer_;
  const Collide collide_;
  const int last_ = pass_.depth - 1, forward_ = pass_.shift < 0 ? 1 : -1;
  int first_slots_[q] = {};
  Lookahead ahead_{nullptr, nullptr, static_cast<int>(q * Lanes<Real<T>>::count * sizeof(T) / 64) / pass_.depth + 1};
  RowStreamer<Lattice, T> earlier_;
  bool second_buffer_ = false;
};

template <class Collision, class Lattice, class T>
void sweep(const Pass<Lattice, T>& pass, const RowPlans& plans, const Strip<Lattice, T>& strip,
           const RowBuffer<T>& buffer, int begin, int end) {
  [[maybe_unused]] const FlushSubnormals flush;
  StripWalk<Lattice, T>(pass, plans, strip, buffer, collide_run<Collision, Lattice, T>).run(begin, end);
  finish_streaming_stores();
}

template <class Lattice, class T>
StripSweep<Lattice, T> pick(int index) {
  StripSweep<Lattice, T> found = nullptr;
  visit_collision<Lattice>(index, [&](auto model) { found = sweep<decltype(model), Lattice, T>; }, Collisions{});
  return found;
}

}  // namespace

template <>
StripSweep<D3Q19, Half> StripSweeps<native_instructions, D3Q19, Half>::find(int index) {
  return pick<D3Q19, Half>(index);
}
template <>
StripSweep<D3Q19, float> StripSweeps<native_instructions, D3Q19, float>::find(int index) {
  return pick<D3Q19, float>(index);
}
template <>
StripSweep<D3Q19, double> StripSweeps<native_instructions, D3Q19, double>::find(int index) {
  return pick<D3Q19, double>(index);
}
template <>
StripSweep<D3Q27, Half> StripSweeps<native_instructions, D3Q27, Half>::find(int index) {
  return pick<D3Q27, Half>(index);
}
template <>
StripSweep<D3Q27, float> StripSweeps<native_instructions, D3Q27, float>::find(int index) {
  return pick<D3Q27, float>(index);
}
template <>
StripSweep<D3Q27, double> StripSweeps<native_instructions, D3Q27, double>::find(int index) {
  return pick<D3Q27, double>(index);
}

}  // namespace tailrace::flow::cpu
