// A pass on the CPU. It knows the edges and the caches, and leaves the arithmetic to a function over one row.
#pragma once

#include <span>
#include <vector>

#include "tailrace/compute/device.hpp"
#include "tailrace/stencil/shape.hpp"

namespace tailrace::stencil::cpu {

template <class T>
struct RowRule {
  /// Computes `count` cells. `rows` has a pointer for each input and each of `offsets`, the offsets varying faster,
  /// level with the first cell and readable for the reach along x beyond both ends.
  void (*run)(const void* rule, const T* const* rows, T* const* out, int count);
  const void* rule;
  Offset reach;
  std::vector<Offset> offsets;  ///< with x = 0
};

/// The steps in a pass that pay for the margins which they need.
[[nodiscard]] int depth(Shape shape, Offset reach);

/// For float and double.
template <class T>
void run_tiles(const Device& device, const RowRule<T>& rule, const Domain& domain, std::span<const T* const> in,
               std::span<T* const> out, int steps);

}  // namespace tailrace::stencil::cpu
