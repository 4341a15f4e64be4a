// Edges for values that lie in registers, where no index can be resolved at run time.
#pragma once

#include "tailrace/stencil/edge.hpp"

namespace tailrace::stencil::cuda {

template <class T>
__device__ INLINE T ghost_value(Edge edge, T beyond, T clamped, T reflected, T mirrored) {
  const T inside = edge == Edge::mirror ? mirrored : edge == Edge::clamp ? clamped : reflected;
  return edge == Edge::constant ? beyond : inside;
}

/// Gives the `Reach` places beyond each end of an axis their values, where `at(i)` is cell `first + i` of a run that
/// extends from −Reach to Count + Reach. `each(f)` calls `f(at)` for each such run.
template <bool Needed, int Count, int Reach, class T, class Each>
__device__ INLINE void mend(int first, int size, Edge edge, T beyond, Each each) {
  if (!Needed || Reach == 0 || edge == Edge::wrap || (first >= Reach && first + Count + Reach <= size)) return;
  const auto fill = [&](int last, int outward) {
    each([&](auto at) {
      UNROLLED
      for (int g = 1; g <= Reach; ++g) {
        const int ghost = last + outward * g;
        if (ghost < -Reach || ghost >= Count + Reach) continue;
        at(ghost) = ghost_value(edge, beyond, at(last), at(last - outward * (g - 1)), at(last - outward * g));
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

}  // namespace tailrace::stencil::cuda
