// What becomes of a cell's populations in a step of a 3D lattice on a GPU, whichever kernel makes it.
#pragma once

#include "tailrace/compute/cuda.cuh"
#include "tailrace/flow/pass.hpp"

namespace tailrace::flow::gpu {

__device__ INLINE bool whole_warp(bool agrees) { return __all_sync(__activemask(), agrees ? 1 : 0) != 0; }

/// The layers that one launch collides last.
struct Slab {
  int begin, end;
};

/// In bytes from a cell's rest population. A kernel's parameters cost it no registers.
template <class Lattice, class T>
struct Offsets {
  std::int64_t own[Lattice::q];
  std::int64_t sent[Lattice::q];  ///< where each lands, if it meets no side
  std::int64_t pitch;

  explicit Offsets(const Layout<Lattice>& layout) : pitch(layout.pitch() * std::int64_t{sizeof(T)}) {
    constexpr std::int64_t bytes = sizeof(T);
    for (int i = 0; i < Lattice::q; ++i) {
      const Cell e = Lattice::step(i);
      own[i] = bytes * layout.population(i, {});
      sent[i] = bytes * (layout.population(i, e) + e.z * layout.layer_values());
    }
  }
};

template <class T>
__device__ INLINE T& displaced(T* start, std::int64_t bytes) {
  using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
  return *reinterpret_cast<T*>(reinterpret_cast<Byte*>(start) + bytes);
}

/// Goes through the rows as they lie in memory, which takes one constant where their offsets would take q.
template <class Lattice, class T>
__device__ INLINE Populations<Lattice, T> fetch(const T* row, const Offsets<Lattice, T>& offsets) {
  constexpr auto order = Layout<Lattice>::order();
  Populations<Lattice, T> f;
  UNROLLED
  for (int rank = 0; rank < Lattice::q; ++rank) {
    __builtin_assume(__isGlobal(row));
    f[order.direction[rank]] = row[Layout<Lattice>::indent(order.direction[rank])];
    row = &displaced(row, offsets.pitch);
    asm("" : "+l"(row));
  }
  return f;
}

/// Bit 2a is set if the cell lies on the low side of axis a and that is free slip; bit 2a + 1 is for the high side.
__device__ INLINE int slip_sides(const Topology& box, Cell c) {
  int sides = 0;
  UNROLLED
  for (int s = 0; s < side::count; ++s) {
    if (box.slip[s] && c[s / 2] == (s % 2 == 0 ? 0 : box.cells[s / 2] - 1)) sides |= 1 << s;
  }
  return sides;
}

/// Whether populations leave a cell at `at` along `axis` by a side that does not cut their links.
__device__ INLINE bool at_open_side(const Topology& box, int axis, int at) {
  const int low = 2 * axis;
  return (at == 0 && (box.periodic[axis] || box.slip[low])) ||
         (at == box.cells[axis] - 1 && (box.periodic[axis] || box.slip[low + 1]));
}

/// Calls `visit` with the axes, as bits, along which `sides` mirror direction i. Each call has them as a constant.
template <class Lattice, class Visit>
__device__ INLINE void with_mirrors(int i, int sides, Visit visit) {
  int moving = 0, met = 0;
  UNROLLED
  for (int a = 0; a < 3; ++a) {
    if (Lattice::velocity(i, a) == 0) continue;
    moving |= 1 << a;
    met |= (sides >> (2 * a + (Lattice::velocity(i, a) < 0 ? 0 : 1)) & 1) << a;
  }
  UNROLLED
  for (int axes = 0; axes < 8; ++axes) {
    if ((axes & ~moving) == 0 && met == axes) visit(axes);
  }
}

/// Takes what a cell sends into `pass.to`.
template <class Lattice, class T>
struct ToMemory {
  const Pass<Lattice, T>& pass;
  const Offsets<Lattice, T>& offsets;
  Cell c;
  T* rest;

  /// Whether a cell in layer z needs `send_at_side`, even if its column meets no side.
  __device__ INLINE static bool at_side(const Pass<Lattice, T>& pass, int z) {
    return z <= pass.to.low_end || z >= pass.to.high_begin - 1;
  }

  [[nodiscard]] __device__ INLINE static bool keeps() { return true; }
  __device__ INLINE void keep(int slot, T value) const { displaced(rest, offsets.own[slot]) = value; }
  __device__ INLINE void send(int i, T value) const { displaced(rest, offsets.sent[i]) = value; }

  __device__ INLINE void send_at_side(const Populations<Lattice, T>& f, Cuts done) const {
    const int sides = slip_sides(pass.layout, c), row = static_cast<int>(pass.layout.row_values());
    const int x[3]{reach(0, -1), 0, reach(0, 1)}, y[3]{reach(1, -1) * row, 0, reach(1, 1) * row};
    const auto layer = [&](int step) { return pass.target(0, {c.x, c.y, c.z + reach(2, step)}); };
    T* const layers[3]{layer(-1), rest, layer(1)};
    UNROLLED
    for (int i = 1; i < Lattice::q; ++i) {
      const Cell e = Lattice::step(i);
      int slot = i;
      with_mirrors<Lattice>(i, sides, [&](int axes) { slot = Lattice::mirrored(i, axes); });
      if (!done.has(i)) displaced(layers[e.z + 1] + (x[e.x + 1] + y[e.y + 1]), offsets.own[slot]) = f[i];
    }
  }

 private:
  /// A population that meets a side which is not periodic stays where it is on that axis.
  [[nodiscard]] __device__ INLINE int reach(int axis, int step) const {
    const int last = pass.layout.cells[axis] - 1;
    if (c[axis] != (step < 0 ? 0 : last)) return step;
    return pass.layout.periodic[axis] ? -step * last : 0;
  }
};

/// The links that lead out of a flat end of the box, in the direction `dx`. Every row has two ends, so they are worth
/// knowing at compile time.
template <class Lattice>
constexpr Cuts end_cuts(int dx) {
  Cuts cuts;
  for (int i = 1; i < Lattice::q; ++i) cuts.bits |= Lattice::velocity(i, 0) == dx ? 1U << (i - 1) : 0;
  return cuts;
}

/// Sends the populations of a cell away from the open sides along those links that are not cut.
template <class Lattice, class T, class To>
__device__ INLINE void send_uncut(const Topology& box, const Populations<Lattice, T>& f, Cuts cuts, const To& to) {
  constexpr Cuts left = end_cuts<Lattice>(-1), right = end_cuts<Lattice>(1);
  const bool first = to.c.x == 0, last = to.c.x == box.cells.x - 1;
  if (whole_warp(cuts.bits == (first ? left.bits : 0) + (last ? right.bits : 0))) {
    UNROLLED
    for (int i = 1; i < Lattice::q; ++i) {
      if (!(left.has(i) ? first : right.has(i) && last)) to.send(i, f[i]);
    }
    return;
  }
  UNROLLED
  for (int i = 1; i < Lattice::q; ++i) {
    if (!cuts.has(i)) to.send(i, f[i]);
  }
}

/// Sends back what returns along a cell's cut links, and returns its rest population.
template <class Lattice, class T, class Before, class To>
__device__ INLINE T return_cut(const Populations<Lattice, T>& f, const Before& before, Cuts cuts,
                               const LinkRule<Real<T>>* rules, const To& to) {
  const auto follow = [&](Cuts known) __attribute__((always_inline)) {
    return T(follow_link_rules(converted<Real<T>>(f), before, known, rules,
                               [&](int i, Real<T> value) { to.keep(opposite(i), T(value)); }));
  };
  constexpr Cuts left = end_cuts<Lattice>(-1), right = end_cuts<Lattice>(1);
  if (cuts.bits == left.bits) return follow(left);
  if (cuts.bits == right.bits) return follow(right);
  // Each rule lies behind a branch, and would wait for memory in its turn.
  UNROLLED
  for (int i = 0; i < Lattice::q; i += 2) asm volatile("prefetch.global.L1 [%0];" ::"l"(rules + i));
  return follow(cuts);
}

/// A cell's entry in a LinkMap, which plain cells need not follow any further.
struct LinkEntry {
  std::uint32_t group;
  unsigned cell;  ///< within its layer
};

/// Collides a cell and sends its populations `to` where they arrive. Returns whether its warp has only plain cells,
/// which run straight-line code. `before` gives `f` again, so that no registers need hold it.
template <class Collision, class Lattice, class T, class Before, class To>
__device__ INLINE bool update_cell(const Pass<Lattice, T>& pass, Populations<Lattice, Real<T>> f, Real<T> tau,
                                   LinkEntry entry, bool at_side, const Before& before, const To& to) {
  Collision::collide(f, tau);
  if (pass.force.acts) pass.force.push(f);
  const Populations<Lattice, T> out = converted<T>(f);
  if (whole_warp(entry.group == 0 && !at_side)) {
    UNROLLED
    for (int i = 0; i < Lattice::q; ++i) to.send(i, out[i]);
    return true;
  }
  const CellLinks links =
      pass.links.words[std::size_t{entry.group} * LinkMap<Lattice>::group + entry.cell % LinkMap<Lattice>::group];
  if (links.solid()) return false;
  const Cuts cuts = links.any_cut() ? pass.cuts_of(links) : Cuts{};
  if (at_side) {
    to.send_at_side(out, cuts);
  } else {
    send_uncut(pass.layout, out, cuts, to);
  }
  to.send(0, links.any_cut() && to.keeps() ? return_cut(out, before, cuts, pass.rules_of(links), to) : out[0]);
  return false;
}

}  // namespace tailrace::flow::gpu
