// What the 3D CPU stepper hands to the code that is built once for each instruction set.
#pragma once

#include <cstdint>

#include "tailrace/compute/device.hpp"
#include "tailrace/flow/links.hpp"

namespace tailrace::flow::cpu {

/// Fluid cells side by side.
struct Run {
  int begin, end;
};

/// A row of the box, with its runs and its cut cells in order of x.
struct RowPlan {
  Cell start;
  const Run *runs, *runs_end;
  const CutCell *cuts, *cuts_end;
};

/// A row after the collision. A thread has two, one after the other.
template <class T>
struct RowBuffer {
  T* values;
  std::int64_t pitch;
  bool bypass_cache;  ///< when writing the results
};

template <class Lattice, class T>
using RowStep = void (*)(const Pass<Lattice, T>&, const RowPlan* begin, const RowPlan* end, const RowBuffer<T>&);

template <InstructionSet Instructions, class Lattice, class T>
struct RowSteps {
  /// For the collision at `index` in Collisions.
  static RowStep<Lattice, T> find(int index);
};

}  // namespace tailrace::flow::cpu
