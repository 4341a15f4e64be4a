// The shape of a pass of several steps: what a thread holds, and how tiles cover the array.
#pragma once

#include <algorithm>

#include "tailrace/stencil/cuda/packet.cuh"

namespace tailrace::stencil::cuda {

template <class Rule, class T, int Inputs>
struct Plan {
  using R = Reach<Rule>;
  static constexpr bool solid = R::z > 0;
  static constexpr int reach_x = R::x, reach_across = solid ? R::y : 0, reach_ahead = solid ? R::z : R::y;
  static constexpr int farthest = std::max({R::x, R::y, R::z, 1});
  /// A thread's cells, and the threads along x.
  static constexpr int width = widest<T>, height = solid ? 2 : 1, lanes = solid ? 16 : 32;
  static constexpr int most_threads = solid ? 512 : 32, least_blocks = solid ? 1 : R::axial ? 16 : 12;
  /// An axial rule needs the surroundings of the middle slice only, which were shared one round before.
  static constexpr bool late = R::axial;

  /// As many as the registers hold. Beyond these reaches the arithmetic, not the memory, sets the speed.
  static constexpr int depth = R::w > 0 || farthest > (solid ? 1 : 2) ? 1
                               : solid                                ? (late ? 4 : 2) / Inputs
                                                                      : 8 / farthest / Inputs;
  static constexpr int slices = 2 * reach_ahead + 1;
  static constexpr int margin_x = (depth * reach_x + width - 1) / width * width, margin_across = depth * reach_across;

  static constexpr std::size_t shared_bytes(int threads) {
    return solid ? sizeof(T) * 2 * depth * Inputs * (threads * height + 2 * lanes) * width : 0;
  }
};

/// The axes of a pass: x, across, and ahead. In 2D the second counts separate planes.
struct Course {
  int size[3];
  Edge edge[3];
  std::int64_t stride[3];
  int chunk;  ///< the slices that a tile delivers
  int tiles[3];
};

/// Tiles of `span` cells deliver all but a margin at each end; an edge that does not wrap needs none.
struct Tiling {
  int size, span, margin;
  bool wraps;

  [[nodiscard]] KERNEL int step() const { return span - 2 * margin; }
  [[nodiscard]] KERNEL int count() const {
    return wraps ? (size - 1) / step() + 1 : size <= span ? 1 : (size - span - 1) / step() + 2;
  }
  [[nodiscard]] KERNEL int origin(int tile) const { return tile * step() - (wraps ? margin : 0); }
  [[nodiscard]] KERNEL bool meets_edge(int tile) const { return !wraps && (tile == 0 || tile == count() - 1); }
  [[nodiscard]] KERNEL bool delivers(int tile, int i) const {
    const int place = i - origin(tile);
    return i < size && (place >= margin || (!wraps && tile == 0)) &&
           (place < span - margin || (!wraps && tile == count() - 1));
  }
};

}  // namespace tailrace::stencil::cuda
