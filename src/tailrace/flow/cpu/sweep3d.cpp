// Several steps of a 3D lattice over a strip of rows, with the layers in flight held in the cache.
//
// The sweep walks through the layers, and each step lags a layer and a row behind the one before. A step leaves its
// collided rows in a ring, where the next one finds them by a change of pointers. The last one streams into memory, a
// cache line at a time.
//
// This file is built for each instruction set, under the same rule as sweep2d.cpp.
#include "tailrace/flow/cpu/sweep3d.hpp"

#include "tailrace/flow/collisions.hpp"
#include "tailrace/flow/cpu/row_streamer.hpp"

namespace tailrace::flow::cpu {
namespace {

int smaller(int a, int b) { return a < b ? a : b; }
int larger(int a, int b) { return a < b ? b : a; }

/// The populations of one cell of a row, for reading a few.
template <class Lattice, class T>
struct CellOf {
  const Row<Lattice, T>& row;
  int x;
  INLINE Real<T> operator[](int i) const { return row.of[i][x]; }
};

/// Memory to ask for meanwhile, at a few cache lines for each vector.
struct Lookahead {
  const char *next = nullptr, *end = nullptr;
  int lines = 0;
  bool once = false;  ///< as RowBuffer::read_once

  INLINE void ask() {
    if (next >= end) return;
    const char* line = next;
    next += std::ptrdiff_t{64} * lines;
    if (once) {
      for (; line < next; line += 64) __builtin_prefetch(line, 0, 0);
    } else {
      for (; line < next; line += 64) __builtin_prefetch(line, 0, 2);
    }
  }
};

/// What a step reads and writes in a row.
template <class Lattice, class T>
struct RowWork {
  Row<Lattice, T> in, out;
  int y = -deepest3d - 1, layer = 0;
};

/// The hot loop. It sends each cache line through `streamer` at once, if there is one, so that reading, arithmetic and
/// writing overlap.
template <class Collision, class Lattice, class T>
[[gnu::noinline]] void collide_run(const Pass<Lattice, T>& pass, const RowWork<Lattice, T>& row, Run run,
                                   Lookahead& ahead, const RowStreamer<Lattice, T>* streamer, std::uint32_t held) {
  using Vector = Lanes<Real<T>>;
  constexpr int line = RowStreamer<Lattice, T>::line;
  for (std::int64_t x = run.begin & -Vector::count; x < run.end; x += Vector::count) {
    asm volatile("" ::: "memory");  // else all pointers are copied to the stack first
    Populations<Lattice, Vector> f;
    UNROLLED
    for (int i = 0; i < Lattice::q; ++i) f[i] = Vector::load(row.in.of[i] + x);
    ahead.ask();
    Collision::collide(f, Vector::load(pass.tau + x));
    if (pass.force.acts) pass.force.push(f);
    UNROLLED
    for (int i = 0; i < Lattice::q; ++i) f[i].store(row.out.of[i] + x);
    if (streamer != nullptr && (x + Vector::count) % line == 0) streamer->send_line(x & -line, held);
  }
}

template <class Lattice, class T>
class StripWalk {
  static constexpr int q = Lattice::q;
  using Pointers = Row<Lattice, T>;
  using Work = RowWork<Lattice, T>;
  using Streamer = RowStreamer<Lattice, T>;

 public:
  using Collide = void (*)(const Pass<Lattice, T>&, const Work&, Run, Lookahead&, const Streamer*, std::uint32_t);

  StripWalk(const Pass<Lattice, T>& pass, const RowPlans& plans, const Strip<Lattice, T>& strip,
            const RowBuffer<T>& buffer, Collide collide)
      : pass_(pass),
        layout_(pass.layout),
        plans_(plans),
        strip_(strip),
        pitch_(buffer.pitch),
        collide_(collide),
        ahead_{.once = buffer.read_once},
        streamer_(pass, buffer) {
    int slot = 0;
    for (int i = 0; i < q; ++i) first_slots_[i] = slot, slot += in_flight(i);
  }

  /// Layers are counted along the walk, and like rows they go on beyond a periodic side.
  [[gnu::noinline]] void run(int begin, int end) {
    Span rows[deepest3d]{}, layers[deepest3d]{};
    for (int step = 0; step <= last_; ++step) rows[step] = needed(step, 1), layers[step] = needed(step, 2);
    for (int front = begin == 0 ? layers[0].begin : begin + last_; front < end + last_; ++front) {
      for (int row = rows[0].begin; row < strip_.y_end + last_; ++row) {
        const auto is_due = [&](int step) { return rows[step].holds(row - step) && layers[step].holds(front - step); };
        int due = 0;
        for (int step = 0; step <= last_; ++step) due += is_due(step) ? 1 : 0;
        if (row + 1 < rows[0].end) look_ahead(row + 1, front, due);
        if (row + 1 == rows[0].end) look_ahead(rows[0].begin, front + 1, due);
        for (int step = 0; step <= last_; ++step) {
          if (is_due(step)) step_row(step, row - step, front - step);
        }
      }
    }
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

  /// Asks for a row in the course of so many `steps`.
  void look_ahead(int y, int layer, int steps) {
    const RowPlan row = plan_of(start_of(y, layer));
    const T* first = pass_.source(0, row.start);
    ahead_.next = reinterpret_cast<const char*>(first);
    ahead_.end = reinterpret_cast<const char*>(row.runs == row.runs_end ? first : first + layout_.row_values());
    ahead_.lines = static_cast<int>(q * Lanes<Real<T>>::count * sizeof(T) / 64) / larger(steps, 1) + 1;
  }

  [[nodiscard]] INLINE int in_flight(int i) const { return Lattice::velocity(i, 2) == forward_ ? 3 : 2; }

  /// Where a row is kept after the collision of `step`.
  [[nodiscard]] INLINE T* collided(int step, int y, int layer, int i) const {
    const unsigned turn = layer + 6;
    const std::int64_t slot = step * ring_slots<Lattice> + first_slots_[i] + (in_flight(i) == 3 ? turn % 3 : turn % 2);
    return strip_.rings + (slot * strip_.rows + y - strip_.y_begin + last_) * pitch_;
  }
  [[nodiscard]] Populations<Lattice, T>* returning(int step, int y, int layer) const {
    return strip_.returning + ((2 * step + (layer & 1)) * strip_.rows + y - strip_.y_begin + last_) * strip_.most_cut;
  }

  /// Where population i arrives from the collisions of `step`. A free-slip side sends back the row's own mirror image.
  [[nodiscard]] INLINE T* arriving(int step, int y, int layer, Cell start, int i) const {
    const auto slips = [&](int axis, int e) {
      return e != 0 && start[axis] == (e > 0 ? 0 : layout_.cells[axis] - 1) && layout_.slip[2 * axis + (e > 0 ? 0 : 1)];
    };
    const Cell e = Lattice::step(i);
    const bool in_y = slips(1, e.y), in_z = slips(2, e.z);
    const int slot = in_y || in_z ? Lattice::mirrored(i, (in_y ? 2 : 0) | (in_z ? 4 : 0)) : i;
    return collided(step, in_y ? y : y - e.y, in_z ? layer : layer - e.z * forward_, slot) - e.x;
  }

  [[gnu::noinline]] void aim(int step, int y, int layer, Cell start) {
    Work& work = work_[step];
    T* const stored = pass_.from[start.z];
    UNROLLED
    for (int i = 0; i < q; ++i) {
      work.in.of[i] = step == 0 ? stored + layout_.population(i, start) : arriving(step - 1, y, layer, start, i);
      work.out.of[i] = step == last_ ? streamer_.collided().of[i] : collided(step, y, layer, i);
    }
    if (step == last_) streamer_.aim(start);
  }

  /// Away from the sides, a row's pointers are those of the row before, moved on.
  void move_to(int step, int y, int layer, Cell start) {
    Work& work = work_[step];
    if (work.layer == layer && work.y + 1 == y && start.y > 1 && start.y < layout_.cells.y - 1) {
      work.in.move(step == 0 ? layout_.row_values() : pitch_);
      step == last_ ? streamer_.aim_at_next_row() : work.out.move(pitch_);
    } else {
      aim(step, y, layer, start);
    }
    work.y = y, work.layer = layer;
  }

  void step_row(int step, int y, int layer) {
    const RowPlan row = plan_of(start_of(y, layer));
    if (row.runs == row.runs_end) return;
    move_to(step, y, layer, row.start);
    const Work& work = work_[step];
    if (step > 0) put_back(row, returning(step - 1, y, layer), work.in);
    if (step == last_) {
      streamer_.ask_for_ends();
      collide_and_send(row, work);
      follow_rules(row, work, nullptr);
      return;
    }
    for (const Run* run = row.runs; run != row.runs_end; ++run) collide_(pass_, work, *run, ahead_, nullptr, 0);
    follow_rules(row, work, returning(step, y, layer));
    if (streamer_.open_ends()) close_ends(work.out);
  }

  static void put_back(const RowPlan& row, const Populations<Lattice, T>* back, const Pointers& in) {
    for (const CutCell* cell = row.cuts; cell != row.cuts_end; ++cell, ++back) {
      for (std::uint32_t bits = cell->cuts.bits; bits != 0; bits &= bits - 1) {
        const int i = __builtin_ctz(bits) + 1;
        in.of[opposite(i)][cell->x] = (*back)[i];
      }
    }
  }

  /// Stretches of plain cache lines go in one call, and each line that meets a boundary in one of its own.
  [[gnu::noinline]] void collide_and_send(const RowPlan& row, const Work& work) {
    constexpr int line = Streamer::line;
    const int margin = streamer_.open_ends() ? 1 : 0, plain_end = layout_.cells.x - margin;
    const CutCell* cut = row.cuts;
    for (const Run* run = row.runs; run != row.runs_end; ++run) {
      for (int x = run->begin, stop = 0; x < run->end; x = stop) {
        const bool starts_line = x % line == 0 && x >= margin;
        stop = smaller(smaller(run->end, plain_end), cut == row.cuts_end ? plain_end : cut->x) & -line;
        if (starts_line && stop > x) {
          collide_(pass_, work, {x, stop}, ahead_, &streamer_, 0);
          continue;
        }
        stop = smaller((x & -line) + line, run->end);
        std::uint32_t held = starts_line && stop == x + line && stop <= plain_end ? 1 : Streamer::all;
        const CutCell* const first = cut;
        for (; cut != row.cuts_end && cut->x < stop; ++cut) held |= cut->cuts.bits << 1;
        collide_(pass_, work, {x, stop}, ahead_, &streamer_, held);
        streamer_.send_held({x, stop}, held, first, cut);
      }
    }
  }

  /// What returns is kept in `back`, or without that goes to memory.
  [[gnu::noinline]] void follow_rules(const RowPlan& row, const Work& work, Populations<Lattice, T>* back) const {
    for (const CutCell* cell = row.cuts; cell != row.cuts_end; ++cell) {
      Populations<Lattice, Real<T>> f;
      UNROLLED
      for (int i = 0; i < q; ++i) f[i] = work.out.of[i][cell->x];
      const auto send_back = [&](int i, Real<T> value) __attribute__((always_inline)) {
        (back != nullptr ? back[cell - row.cuts][i] : streamer_.own().of[opposite(i)][cell->x]) = T(value);
      };
      (back != nullptr ? work.out : streamer_.own()).of[0][cell->x] = T(follow_link_rules(
          f, CellOf<Lattice, T>{work.in, cell->x}, cell->cuts, pass_.rules_of(cell->links), send_back));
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
  const std::int64_t pitch_;
  const Collide collide_;
  const int last_ = pass_.depth - 1, forward_ = pass_.shift < 0 ? 1 : -1;
  int first_slots_[q] = {};
  Lookahead ahead_;
  Streamer streamer_;
  Work work_[deepest3d]{};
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
