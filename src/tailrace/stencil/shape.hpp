#pragma once

#include <array>
#include <cstdint>

#include "tailrace/stencil/edge.hpp"

namespace tailrace::stencil {

inline constexpr int axes = 4;

/// A cell of an array, or an offset between cells.
struct Offset {
  int x = 0, y = 0, z = 0, w = 0;

  KERNEL constexpr int& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : axis == 2 ? z : w; }
  KERNEL constexpr int operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : axis == 2 ? z : w; }
  friend bool operator==(Offset, Offset) = default;
};

/// Cells along each axis of an array of 1 to 4 dimensions, where x varies fastest.
struct Shape {
  int x = 1, y = 1, z = 1, w = 1;

  static Shape of(Extent n) { return {n.x, n.y, n.z}; }
  KERNEL constexpr int& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : axis == 2 ? z : w; }
  KERNEL constexpr int operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : axis == 2 ? z : w; }
  [[nodiscard]] KERNEL constexpr std::int64_t count() const { return std::int64_t{x} * y * z * w; }
  [[nodiscard]] KERNEL constexpr std::int64_t index(Offset c) const {
    return ((std::int64_t{c.w} * z + c.z) * y + c.y) * x + c.x;
  }
  [[nodiscard]] constexpr Offset cell(std::int64_t index) const {
    Offset c;
    for (int a = 0; a < axes; ++a) c[a] = static_cast<int>(index % (*this)[a]), index /= (*this)[a];
    return c;
  }
};

KERNEL bool in_range(Offset c, Shape n) {
  return in_range(c.x, n.x) && in_range(c.y, n.y) && in_range(c.z, n.z) && in_range(c.w, n.w);
}

class Seams;

/// Where the arrays lie, and what is beyond them.
struct Domain {
  Shape shape;
  Edges edges;
  Seams* seams = nullptr;  ///< if the arrays are one rank's slabs of larger ones

  /// Throws InputError if an axis has no cells.
  void check() const;
};

/// One pass over memory. Of several steps, each takes the outputs of the last for its first inputs.
template <class T, int Inputs, int Outputs>
struct Pass {
  Domain domain;
  std::array<const T*, Inputs> in;
  std::array<T*, Outputs> out;
  int steps;
};

}  // namespace tailrace::stencil
