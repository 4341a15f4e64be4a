// What the CPU stepper hands to the code that is built once for each instruction set.
#pragma once

#include <cstdint>
#include <string_view>

#include "tailrace/compute/device.hpp"
#include "tailrace/flow/links.hpp"

namespace tailrace::flow::cpu {

inline constexpr int deepest = Layout<D2Q9>::halo;

/// Three populations each move down, sideways and up. They stay in flight for 1, depth + 1 and 2·depth + 1 rows.
inline constexpr int ring_rows = 3 * (3 * deepest + 3);

/// One thread's rows in flight.
template <class T>
struct Workspace {
  /// Values before a tile's first column: the halo, and the vector that each step moves eastward populations back by.
  static constexpr int margin = Layout<D2Q9>::halo + (deepest + 1) * 64 / static_cast<int>(sizeof(T));

  T* ring;  ///< the tile's first column in the first of ring_rows rows
  std::int64_t pitch;
  Populations<D2Q9, T>* cut;  ///< room for most_cut cells in two rows of each step
  std::int64_t most_cut;
};

/// As in Links.
struct CutCells {
  const CutCell* cells;
  const std::int64_t* row_starts;
};

template <class T>
using Sweep = void (*)(const Pass<D2Q9, T>&, const CutCells&, const Tile&, const Workspace<Real<T>>&);

/// The sweep for the collision at `index` in Collisions. Tiles start at multiples of Layout<D2Q9>::halo.
template <InstructionSet Instructions, class T>
Sweep<T> find_sweep(int index);

}  // namespace tailrace::flow::cpu
