// What lies beyond the edge of an array.
#pragma once

#include <cstdint>

#include "tailrace/base/portable.hpp"
#include "tailrace/compute/view.hpp"

namespace tailrace::stencil {

/// For a b c d, with the values beyond each end:
enum class Edge : std::uint8_t {
  clamp,     ///< a a | a b c d | d d
  mirror,    ///< c b | a b c d | c b    (about the last cell)
  reflect,   ///< b a | a b c d | d c    (about its outer face)
  wrap,      ///< c d | a b c d | a b
  constant,  ///< v v | a b c d | v v
};

/// One mode for each axis.
struct Edges {
  Edge x = Edge::clamp, y = Edge::clamp, z = Edge::clamp, w = Edge::clamp;
  double value = 0;  ///< beyond a constant edge

  static Edges all(Edge edge, double value = 0) { return {edge, edge, edge, edge, value}; }
  KERNEL Edge operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : axis == 2 ? z : w; }
};

/// What `resolve` gives beyond a constant edge.
inline constexpr int outside = -1;

KERNEL bool in_range(int i, int size) { return i >= 0 && i < size; }

/// The index inside an axis of `size` ≥ 1 that stands for `i`, however far outside it lies.
KERNEL int resolve(int i, int size, Edge edge) {
  if (in_range(i, size)) return i;
  if (edge == Edge::constant) return outside;
  if (edge == Edge::clamp || size == 1) return i < 0 ? 0 : size - 1;
  const std::int64_t n = size;
  const std::int64_t period = edge == Edge::wrap ? n : 2 * (edge == Edge::mirror ? n - 1 : n);
  const std::int64_t phase = (i % period + period) % period;
  if (phase < n) return static_cast<int>(phase);
  return static_cast<int>(edge == Edge::mirror ? period - phase : period - 1 - phase);
}

KERNEL Cell resolve(Cell c, Extent size, Edges edges) {
  return {resolve(c.x, size.x, edges.x), resolve(c.y, size.y, edges.y), resolve(c.z, size.z, edges.z)};
}

}  // namespace tailrace::stencil
