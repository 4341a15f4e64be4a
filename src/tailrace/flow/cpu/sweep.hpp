// What the CPU stepper hands to the code that is built once for each instruction set.
#pragma once

#include <cstdint>
#include <string_view>

#include "tailrace/compute/device.hpp"
#include "tailrace/flow/links.hpp"

namespace tailrace::flow::cpu {

inline constexpr int deepest = 16;
inline constexpr int widest_tile = 512;

/// One thread's rows in flight, sized to stay in its L2 cache.
template <class T>
struct Workspace {
  /// Room before a row for the halo, and for the vector that each step moves the eastward populations back by.
  static constexpr int margin = Layout::halo + (deepest + 1) * 64 / static_cast<int>(sizeof(T));
  static constexpr int pitch = margin + widest_tile + 2 * Layout::halo;
  /// For the populations that move down, sideways and up: 1, depth + 1 and 2·depth + 1 rows.
  static constexpr int rows = 3 * (3 * deepest + 3);

  alignas(64) T ring[rows][pitch];
  /// The populations of the cut cells in the last two rows of each step.
  Populations<D2Q9, T> cut[deepest][2][widest_tile + 2 * Layout::halo];
};

/// As in Links.
struct CutCells {
  const CutCell* cells;
  const std::int64_t* row_starts;
};

template <class T>
using Sweep = void (*)(const Pass<T>&, const CutCells&, const Tile&, Workspace<T>&);

/// The sweep for the collision at `index` in Collisions. Tiles start at multiples of Layout::halo.
template <InstructionSet Instructions, class T>
Sweep<T> find_sweep(int index);

}  // namespace tailrace::flow::cpu
