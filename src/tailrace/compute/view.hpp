#pragma once

#include <cstdint>
#include <type_traits>

#include "tailrace/base/portable.hpp"

namespace tailrace {

/// A cell of a box, or an offset between cells.
struct Cell {
  int x = 0, y = 0, z = 0;

  KERNEL constexpr int& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  KERNEL constexpr int operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  KERNEL friend Cell operator+(Cell a, Cell b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  KERNEL friend Cell operator-(Cell a) { return {-a.x, -a.y, -a.z}; }
  friend bool operator==(Cell, Cell) = default;
};

/// Cells along each axis. A plane is one layer and a list is one row.
struct Extent {
  int x = 0, y = 1, z = 1;

  KERNEL int& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  KERNEL int operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  [[nodiscard]] KERNEL std::int64_t count() const { return std::int64_t{x} * y * z; }
  [[nodiscard]] KERNEL bool contains(Cell c) const {
    return c.x >= 0 && c.x < x && c.y >= 0 && c.y < y && c.z >= 0 && c.z < z;
  }
  /// The place of a cell in storage order, where x varies fastest.
  [[nodiscard]] KERNEL std::int64_t index(Cell c) const { return (std::int64_t{c.z} * y + c.y) * x + c.x; }
  [[nodiscard]] KERNEL Cell cell(std::int64_t index) const {
    const std::int64_t row = index / x;
    return {static_cast<int>(index - row * x), static_cast<int>(row % y), static_cast<int>(row / y)};
  }
  friend bool operator==(Extent, Extent) = default;
};

/// A dense box of values that someone else owns, on the host or on a GPU.
template <class T>
struct View {
  T* data = nullptr;
  Extent size;

  KERNEL T& operator[](Cell c) const { return data[size.index(c)]; }
  template <class Constant>
    requires std::is_same_v<Constant, const T>
  KERNEL operator View<Constant>() const {
    return {data, size};
  }
};

}  // namespace tailrace
