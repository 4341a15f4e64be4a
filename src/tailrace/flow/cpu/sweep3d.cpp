// One step of a 3D lattice, a row at a time: collide into a buffer in the cache, then copy each population to the row
// that it streams into. Every value of the result has one writer, so rows need no order.
//
// This file is built for each instruction set, under the same rule as sweep2d.cpp.
#include "tailrace/flow/cpu/sweep3d.hpp"

#include "tailrace/compute/lanes.hpp"
#include "tailrace/flow/collisions.hpp"

namespace tailrace::flow::cpu {
namespace {

/// The hot loop. It fetches the next row meanwhile.
template <class Lattice, class Collision, class T>
[[gnu::noinline]] void collide_run(const Pass<Lattice, T>& pass, const T* from, Run run, RowBuffer<T> buffer) {
  using Vector = Lanes<T>;
  const std::int64_t pitch = pass.layout.pitch();
  for (std::int64_t x = run.begin & -Vector::count; x < run.end; x += Vector::count) {
    Populations<Lattice, Vector> f;
    UNROLLED
    for (int i = 0; i < Lattice::q; ++i) f[i] = Vector::load(from + i * pitch + x);
    const T* ahead = from + Lattice::q * (pitch + x);
    UNROLLED
    for (int at = 0; at < Lattice::q * Vector::count; at += 64 / sizeof(T)) __builtin_prefetch(ahead + at, 0, 2);
    Collision::collide(f, Vector::load(pass.tau + x));
    if (pass.force.acts) pass.force.push(f);
    UNROLLED
    for (int i = 0; i < Lattice::q; ++i) f[i].store(buffer.values + i * buffer.pitch + x);
  }
}

template <class T>
INLINE void copy_plainly(T* to, const T* from, std::int64_t count) {
  constexpr int lanes = Lanes<T>::count;
  if (count < lanes) {
    for (std::int64_t x = 0; x < lanes - 1; ++x) {
      if (x < count) to[x] = from[x];
    }
    return;
  }
  for (std::int64_t x = 0; x < count - lanes; x += lanes) Lanes<T>::load(from + x).store(to + x);
  Lanes<T>::load(from + count - lanes).store(to + count - lanes);
}

/// Only whole cache lines may bypass the cache.
template <class T>
INLINE void copy_values(T* to, const T* from, std::int64_t count, bool bypass_cache) {
  constexpr std::int64_t line = 64 / sizeof(T);
  const auto head = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(to) % 64 / sizeof(T));
  if (!bypass_cache || count < head + line) return copy_plainly(to, from, count);
  const std::int64_t tail = head + (count - head) / line * line;
  if (head > 0) copy_plainly(to, from, head);
  for (std::int64_t x = head; x < tail; x += Lanes<T>::count) Lanes<T>::load(from + x).stream(to + x);
  if (tail < count) copy_plainly(to + tail, from + tail, count - tail);
}

template <class Lattice, class T>
[[gnu::noinline]] void return_cut_links(const Pass<Lattice, T>& pass, const RowPlan& row, RowBuffer<T> buffer) {
  const std::int64_t pitch = pass.layout.pitch();
  const T* from = pass.from + pass.layout.population(0, row.start);
  T* own = pass.to + pass.layout.population(0, row.start);
  for (const CutCell* cell = row.cuts; cell != row.cuts_end; ++cell) {
    Populations<Lattice, T> f;
    UNROLLED
    for (int i = 0; i < Lattice::q; ++i) f[i] = buffer.values[i * buffer.pitch + cell->x];
    const auto send_back = [&](int i, T value) { own[opposite(i) * pitch + cell->x] = value; };
    buffer.values[cell->x] =
        follow_link_rules(f, Strided<T>{from + cell->x, pitch}, cell->cuts, pass.rules_of(cell->links), send_back);
  }
}

/// Sends population i of the cells from `begin` to `end` on its way; none of them has that link cut.
template <class Lattice, class T>
class Sender {
 public:
  INLINE Sender(const Pass<Lattice, T>& pass, Cell start, int i, RowBuffer<T> buffer)
      : size_(pass.layout.cells.x),
        dx_(Lattice::velocity(i, 0)),
        from_(buffer.values + i * buffer.pitch),
        bypass_cache_(buffer.bypass_cache) {
    const Layout<Lattice>& layout = pass.layout;
    int mirrors = 0;
    UNROLLED
    for (int a = 1; a < 3; ++a) {
      const int to = start[a] + Lattice::velocity(i, a), size = layout.cells[a];
      const bool leaves = to < 0 || to >= size;
      if (leaves && !layout.periodic[a]) mirrors |= 1 << a;
      start[a] = !leaves ? to : layout.periodic[a] ? size - 1 - start[a] : start[a];
    }
    to_ = pass.to + layout.population(mirrors == 0 ? i : Lattice::mirrored(i, mirrors), start);
    if (layout.periodic[0]) {
      off_end_ = to_ + (dx_ < 0 ? size_ - 1 : 0);
    } else if (layout.slip[dx_ < 0 ? side::left : side::right]) {
      off_end_ = pass.to + layout.population(Lattice::mirrored(i, mirrors | 1), start) + (dx_ < 0 ? 0 : size_ - 1);
    }
  }

  INLINE void send(int begin, int end) const {
    if (begin == end) return;
    if (dx_ < 0 && begin == 0) *off_end_ = from_[begin++];
    if (dx_ > 0 && end == size_) *off_end_ = from_[--end];
    copy_values(to_ + begin + dx_, from_ + begin, end - begin, bypass_cache_);
  }

 private:
  int size_, dx_;
  const T* from_;
  bool bypass_cache_;
  T* to_;
  T* off_end_ = nullptr;  ///< where the one that leaves the row goes
};

/// Sends off a collided row, a few populations at a time.
template <class Lattice, class T>
class RowStreamer {
 public:
  INLINE RowStreamer() = default;
  INLINE RowStreamer(const Pass<Lattice, T>& pass, const RowPlan& row, RowBuffer<T> buffer)
      : row_(&row), buffer_(buffer) {
    all_.bits = row.cuts_end - row.cuts == pass.layout.cells.x ? ~0U : 0;
    for (const CutCell* cell = row.cuts; cell != row.cuts_end; ++cell) {
      some_.bits |= cell->cuts.bits;
      all_.bits &= cell->cuts.bits;
    }
  }

  [[gnu::noinline]] void send_up_to(const Pass<Lattice, T>& pass, int end) {
    for (; row_ != nullptr && next_ < end; ++next_) {
      const int i = next_;
      if (i > 0 && all_.has(i)) continue;
      const Sender<Lattice, T> sender(pass, row_->start, i, buffer_);
      const CutCell* cell = i > 0 && some_.has(i) ? row_->cuts : row_->cuts_end;
      for (const Run* run = row_->runs; run != row_->runs_end; ++run) {
        int begin = run->begin;
        for (; cell != row_->cuts_end && cell->x < run->end; ++cell) {
          if (!cell->cuts.has(i)) continue;
          sender.send(begin, cell->x);
          begin = cell->x + 1;
        }
        sender.send(begin, run->end);
      }
    }
  }

 private:
  const RowPlan* row_ = nullptr;
  RowBuffer<T> buffer_{};
  Cuts some_, all_;  ///< the links that are cut in some cell of the row, and in all
  int next_ = 0;
};

/// One row is sent off between the pieces of the next one's collision, so that reading, arithmetic and writing overlap.
template <class Lattice, class Collision, class T>
void step_rows(const Pass<Lattice, T>& pass, const RowPlan* begin, const RowPlan* end, const RowBuffer<T>& buffers) {
  constexpr int piece = 32;
  [[maybe_unused]] const FlushSubnormals flush;
  RowStreamer<Lattice, T> earlier;
  for (const RowPlan* row = begin; row != end; ++row) {
    RowBuffer<T> buffer = buffers;
    buffer.values += (row - begin) % 2 * Lattice::q * buffer.pitch;
    const T* from = pass.from + pass.layout.population(0, row->start);
    for (const Run* run = row->runs; run != row->runs_end; ++run) {
      for (int x = run->begin, stop = 0; x < run->end; x = stop) {
        stop = (x / piece + 1) * piece < run->end ? (x / piece + 1) * piece : run->end;
        collide_run<Lattice, Collision>(pass, from, {x, stop}, buffer);
        earlier.send_up_to(pass, static_cast<int>(std::int64_t{Lattice::q} * stop / pass.layout.cells.x));
      }
    }
    earlier.send_up_to(pass, Lattice::q);
    return_cut_links(pass, *row, buffer);
    earlier = {pass, *row, buffer};
  }
  earlier.send_up_to(pass, Lattice::q);
  finish_streaming_stores();
}

template <class Lattice, class T>
RowStep<Lattice, T> pick(int index) {
  RowStep<Lattice, T> found = nullptr;
  visit_collision<Lattice>(index, [&](auto model) { found = step_rows<Lattice, decltype(model), T>; }, Collisions{});
  return found;
}

}  // namespace

template <>
RowStep<D3Q19, float> RowSteps<native_instructions, D3Q19, float>::find(int index) {
  return pick<D3Q19, float>(index);
}
template <>
RowStep<D3Q19, double> RowSteps<native_instructions, D3Q19, double>::find(int index) {
  return pick<D3Q19, double>(index);
}
template <>
RowStep<D3Q27, float> RowSteps<native_instructions, D3Q27, float>::find(int index) {
  return pick<D3Q27, float>(index);
}
template <>
RowStep<D3Q27, double> RowSteps<native_instructions, D3Q27, double>::find(int index) {
  return pick<D3Q27, double>(index);
}

}  // namespace tailrace::flow::cpu
