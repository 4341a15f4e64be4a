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

/// A pointer to x = 0 of a row for each population.
template <class Lattice, class T>
struct Row {
  T* of[Lattice::q];

  INLINE void move(std::int64_t values) {
    for (T*& start : of) start += values;
  }
};

/// At most a cache line, in pieces of `Size` bytes or less.
template <int Size = 32, class T>
INLINE void copy_few(T* to, const T* from, int count) {
  constexpr int lanes = Size / sizeof(T);
  if (count >= lanes) {
    __builtin_memcpy(to, from, Size);
    __builtin_memcpy(to + count - lanes, from + count - lanes, Size);
  } else if constexpr (lanes > 1) {
    copy_few<Size / 2>(to, from, count);
  }
}

template <class Lattice, class T>
class RowStreamer {
 public:
  static constexpr int line = 64 / sizeof(T);
  static constexpr std::uint32_t all = (1U << Lattice::q) - 1;  ///< the populations, as bits

  INLINE RowStreamer(const Pass<Lattice, T>& pass, const RowBuffer<T>& buffer)
      : pass_(pass), layout_(pass.layout), bypass_cache_(buffer.bypass_cache && layout_.pitch() % line == 0) {
    for (int i = 0; i < Lattice::q; ++i) collided_.of[i] = buffer.values + i * buffer.pitch;
  }

  /// Where a row is to be put after its collision, and where the row itself lies in the result.
  [[nodiscard]] INLINE const Row<Lattice, T>& collided() const { return collided_; }
  [[nodiscard]] INLINE const Row<Lattice, T>& own() const { return own_; }
  /// Whether populations leave by the ends of a row.
  [[nodiscard]] INLINE bool open_ends() const { return open_ends_; }

  INLINE void aim(Cell start) {
    const auto turns = [&](int a, int e) {
      return !layout_.periodic[a] && start[a] == (e < 0 ? 0 : layout_.cells[a] - 1);
    };
    const auto reached = [&](int a, int e) {
      const int to = start[a] + e;
      return e == 0 || turns(a, e) ? start[a] : to < 0 ? layout_.cells[a] - 1 : to == layout_.cells[a] ? 0 : to;
    };
    for (int i = 0; i < Lattice::q; ++i) {
      const Cell e = Lattice::step(i);
      slots_[i] = Lattice::mirrored(i, (e.y != 0 && turns(1, e.y) ? 2 : 0) | (e.z != 0 && turns(2, e.z) ? 4 : 0));
      landing_.of[i] = pass_.target(slots_[i], {e.x, reached(1, e.y), reached(2, e.z)});
      own_.of[i] = pass_.target(i, start);
    }
  }
  INLINE void aim_at_next_row() { landing_.move(layout_.row_values()), own_.move(layout_.row_values()); }

  /// The cache lines at the ends of a row are shared with other rows, so they cannot bypass the cache.
  INLINE void ask_for_ends() const {
    const int last = layout_.cells.x - 1;
    UNROLLED
    for (int i = 0; i < Lattice::q; ++i) {
      const int dx = Lattice::velocity(i, 0);
      if (i > 0 && dx == 0) continue;
      __builtin_prefetch(landing_.of[i] + (dx < 0 ? 0 : last), 1, 2);
      __builtin_prefetch(own_.of[i] + (dx < 0 ? last : 0), 1, 2);
    }
  }

  /// Sends a whole cache line of fluid cells, except for the populations with a bit in `held`.
  INLINE void send_line(std::int64_t x, std::uint32_t held) const {
    if (held == 0 && bypass_cache_) {
      UNROLLED
      for (int i = 0; i < Lattice::q; ++i) copy_line<true>(i, x);
      return;
    }
    for (std::uint32_t left = ~held & all; left != 0; left &= left - 1)
      bypass_cache_ ? copy_line<true>(__builtin_ctz(left), x) : copy_line<false>(__builtin_ctz(left), x);
  }

  /// Sends the `held` populations of fluid cells within a cache line, among which lie these cut cells.
  INLINE void send_held(Run cells, std::uint32_t held, const CutCell* cuts, const CutCell* cuts_end) const {
    for (; held != 0; held &= held - 1) {
      const int i = __builtin_ctz(held);
      int begin = cells.begin;
      for (const CutCell* cell = cuts; i > 0 && cell != cuts_end; ++cell) {
        if (!cell->cuts.has(i)) continue;
        send_uncut(i, begin, cell->x);
        begin = cell->x + 1;
      }
      send_uncut(i, begin, cells.end);
    }
  }

 private:
  template <bool BypassCache>
  INLINE void copy_line(int i, std::int64_t x) const {
    using Bits = Lanes<float>;  // whatever they stand for
    auto* const to = reinterpret_cast<float*>(landing_.of[i] + x);
    UNROLLED
    for (int k = 0; k < 16; k += Bits::count) {
      Bits bits;
      __builtin_memcpy(&bits, reinterpret_cast<const float*>(collided_.of[i] + x) + k, sizeof(Bits));
      BypassCache ? bits.stream(to + k) : static_cast<void>(__builtin_memcpy(to + k, &bits, sizeof(Bits)));
    }
  }

  INLINE void send_uncut(int i, int begin, int end) const {
    if (begin == end) return;
    if (open_ends_) {
      const int dx = Lattice::velocity(i, 0);
      if (dx < 0 && begin == 0) send_off_end(i, begin++);
      if (dx > 0 && end == layout_.cells.x) send_off_end(i, --end);
    }
    copy_few(landing_.of[i] + begin, collided_.of[i] + begin, end - begin);
  }

  INLINE void send_off_end(int i, int x) const {
    const std::int64_t to = layout_.periodic[0] ? layout_.population(slots_[i], {layout_.cells.x - 1 - x})
                                                : layout_.population(Lattice::mirrored(slots_[i], 1), {x});
    landing_.of[i][to - layout_.population(slots_[i], {Lattice::velocity(i, 0)})] = collided_.of[i][x];
  }

  const Pass<Lattice, T>& pass_;
  const Layout<Lattice> layout_;
  const bool bypass_cache_;
  const bool open_ends_ = layout_.periodic[0] || layout_.slip[side::left] || layout_.slip[side::right];
  Row<Lattice, T> collided_{}, landing_{}, own_{};
  int slots_[Lattice::q] = {};  ///< the population that each has become when it lands
};

}  // namespace tailrace::flow::cpu
