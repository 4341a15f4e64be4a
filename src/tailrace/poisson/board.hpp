// Cells coloured as a chessboard, with each colour in an array of its own, so that a sweep over one colour reads and
// writes memory without gaps. A layer of ghosts surrounds the cells. Their values are zero, except on periodic axes
// and where another rank goes on.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "tailrace/compute/device.hpp"
#include "tailrace/compute/view.hpp"

namespace tailrace::poisson {

/// A cell is red if x + y + z is even.
inline constexpr int red = 0, black = 1;

/// A coarse level of up to this many unknowns is solved whole by each rank, which is quicker than exchanging ghosts.
[[nodiscard]] inline int most_gathered(const Device& device) { return device.is_gpu() ? 1 << 16 : 1 << 11; }

/// Something for each colour.
template <class T>
struct Pair {
  T of_red, of_black;

  KERNEL T& operator[](int color) { return color == red ? of_red : of_black; }
  KERNEL const T& operator[](int color) const { return color == red ? of_red : of_black; }
};

/// The cells of one colour in a row: the i-th has x = 2i + parity, and lies at `at + i`.
struct Row {
  std::int64_t at;
  int parity, count;
};

struct Board {
  Extent cells;  ///< even along periodic axes
  std::array<bool, 3> periodic;
  std::int64_t pitch, plane, origin, size;  ///< of one colour's array

  /// A `flat` board is one layer without links along z, which needs no ghosts there.
  Board(Extent n, bool flat, std::array<bool, 3> wraps) : cells(n), periodic(wraps) {
    const int alignment = n.x < 64 ? 1 : 8;
    pitch = (n.x / 2 + 1 + alignment) / alignment * std::int64_t{alignment};
    const std::int64_t layer = pitch * (n.y + 2);
    plane = flat ? 0 : layer;
    origin = plane + pitch + alignment;
    size = layer * n.z + 2 * plane + alignment;
  }

  [[nodiscard]] KERNEL static int color(Cell c) { return (c.x + c.y + c.z) & 1; }
  [[nodiscard]] KERNEL std::int64_t at(Cell c) const { return origin + c.z * plane + c.y * pitch + (c.x >> 1); }
  [[nodiscard]] KERNEL Row row(int color, int y, int z) const {
    const int parity = (color + y + z) & 1;
    return {at({0, y, z}), parity, (cells.x + 1 - parity) / 2};
  }
  /// The stretch of a colour's array that holds some layers across y or z. Across y, the board must be one plane.
  template <class T>
  [[nodiscard]] std::span<T> layers(T* values, int axis, int begin, int end) const {
    Cell first, last{cells.x - 1, cells.y - 1, 0};
    first[axis] = begin, last[axis] = end - 1;
    return {values + at(first), values + at(last) + 1};
  }

  /// The box to hand to for_rows.
  [[nodiscard]] Extent rows() const { return {(cells.x + 1) / 2, cells.y, cells.z}; }

  /// How far from a cell's own place the neighbour beyond `side` lies, in the other colour's array.
  [[nodiscard]] KERNEL std::int64_t step(int side, int parity) const {
    if (side < 2) return parity - 1 + side;
    const std::int64_t stride = side < 4 ? pitch : plane;
    return side % 2 == 0 ? -stride : stride;
  }

  /// The neighbour beyond `side`, which is a ghost only where the axis is not periodic.
  [[nodiscard]] KERNEL Cell beyond(Cell c, int side) const {
    const int axis = side / 2;
    c[axis] += side % 2 == 0 ? -1 : 1;
    if (periodic[axis]) c[axis] = c[axis] < 0 ? cells[axis] - 1 : c[axis] == cells[axis] ? 0 : c[axis];
    return c;
  }
};

}  // namespace tailrace::poisson
