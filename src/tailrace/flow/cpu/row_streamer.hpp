// Copies a collided row to where its populations stream. Every value of the result has one writer, so rows need no
// order. For sweep3d.cpp alone, whose rule about instruction sets holds here too.
#pragma once

#include "tailrace/compute/lanes.hpp"
#include "tailrace/flow/cpu/sweep3d.hpp"

namespace tailrace::flow::cpu {

struct RowPlan {
  Cell start;
  const Run *runs, *runs_end;
  const CutCell *cuts, *cuts_end;
};

/// Moves bits, whatever they stand for.
using Bits = Lanes<float>;

template <class T>
INLINE void copy_plainly(T* to, const T* from, std::int64_t count) {
  constexpr int lanes = sizeof(Bits) / sizeof(T);
  if (count < lanes) {
    for (std::int64_t x = 0; x < lanes - 1; ++x) {
      if (x < count) to[x] = from[x];
    }
    return;
  }
  for (std::int64_t x = 0; x < count - lanes; x += lanes) __builtin_memcpy(to + x, from + x, sizeof(Bits));
  __builtin_memcpy(to + count - lanes, from + count - lanes, sizeof(Bits));
}

/// Only whole cache lines may bypass the cache.
template <class T>
INLINE void copy_values(T* to, const T* from, std::int64_t count, bool bypass_cache) {
  constexpr std::int64_t line = 64 / sizeof(T);
  const auto head = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(to) % 64 / sizeof(T));
  if (!bypass_cache || count < head + line) return copy_plainly(to, from, count);
  const std::int64_t tail = head + (count - head) / line * line;
  if (head > 0) copy_plainly(to, from, head);
  for (std::int64_t x = head; x < tail; x += sizeof(Bits) / sizeof(T)) {
    Bits bits;
    __builtin_memcpy(&bits, from + x, sizeof(Bits));
    bits.stream(reinterpret_cast<float*>(to + x));
  }
  if (tail < count) copy_plainly(to + tail, from + tail, count - tail);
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
    to_ = pass.target(mirrors == 0 ? i : Lattice::mirrored(i, mirrors), start);
    if (layout.periodic[0]) {
      off_end_ = to_ + (dx_ < 0 ? size_ - 1 : 0);
    } else if (layout.slip[dx_ < 0 ? side::left : side::right]) {
      off_end_ = pass.target(Lattice::mirrored(i, mirrors | 1), start) + (dx_ < 0 ? 0 : size_ - 1);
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
      : row_(row), buffer_(buffer), next_(0) {
    all_.bits = row.cuts_end - row.cuts == pass.layout.cells.x ? ~0U : 0;
    for (const CutCell* cell = row.cuts; cell != row.cuts_end; ++cell) {
      some_.bits |= cell->cuts.bits;
      all_.bits &= cell->cuts.bits;
    }
  }

  INLINE void send_up_to(const Pass<Lattice, T>& pass, int end) {
    for (; next_ < end; ++next_) {
      const int i = next_;
      if (i > 0 && all_.has(i)) continue;
      const Sender<Lattice, T> sender(pass, row_.start, i, buffer_);
      const CutCell* cell = i > 0 && some_.has(i) ? row_.cuts : row_.cuts_end;
      for (const Run* run = row_.runs; run != row_.runs_end; ++run) {
        int begin = run->begin;
        for (; cell != row_.cuts_end && cell->x < run->end; ++cell) {
          if (!cell->cuts.has(i)) continue;
          sender.send(begin, cell->x);
          begin = cell->x + 1;
        }
        sender.send(begin, run->end);
      }
    }
  }

 private:
  RowPlan row_{};
  RowBuffer<T> buffer_{};
  Cuts some_, all_;  ///< the links that are cut in some cell of the row, and in all
  int next_ = Lattice::q;
};

}  // namespace tailrace::flow::cpu
