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

/// The runs and the cut cells of each row, in order of x. Those of row r start at the r-th of the starts.
struct RowPlans {
  const Run* runs;
  const std::int64_t* run_starts;
  const CutCell* cuts;
  const std::int64_t* cut_starts;
};

/// A population that moves with the walk stays in flight for three layers, and the others for two.
template <class Lattice>
inline constexpr int ring_slots = 2 * Lattice::q + (Lattice::complete ? 9 : 5);

/// The rows that one thread delivers, and those in flight between its steps.
template <class Lattice, class T>
struct Strip {
  int y_begin, y_end;
  int rows;  ///< in a layer of a ring, which has a margin on each side
  T* rings;  ///< for each step but the last; it points at x = 0
  /// What returns along cut links, for `most_cut` cells in each row of two layers of each ring.
  Populations<Lattice, T>* returning;
  std::int64_t most_cut;
};

/// A row after the last collision.
template <class T>
struct RowBuffer {
  T* values;
  std::int64_t pitch;  ///< of the rings too
  bool bypass_cache;   ///< when writing the results
  bool read_once;      ///< whether to say so when asking for rows
};

/// Takes the last step through the layers from `begin` to `end`, counted along the walk. A pass of several steps must
/// start at 0, and go on where it left off.
template <class Lattice, class T>
using StripSweep = void (*)(const Pass<Lattice, T>&, const RowPlans&, const Strip<Lattice, T>&, const RowBuffer<T>&,
                            int begin, int end);

template <InstructionSet Instructions, class Lattice, class T>
struct StripSweeps {
  /// For the collision at `index` in Collisions.
  static StripSweep<Lattice, T> find(int index);
};

}  // namespace tailrace::flow::cpu
