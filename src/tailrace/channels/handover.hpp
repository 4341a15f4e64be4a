#pragma once

#include "tailrace/channels/travel.hpp"
#include "tailrace/compute/atomic.hpp"

namespace tailrace::channels {

/// Takes the walkers that have entered a ghost to the rank that owns it.
class Handover {
 public:
  struct Parcel {
    int number;
    Cell cell;
    Walker walker;
  };

  /// For `count` walkers in all. `passages` must outlive it.
  Handover(const Passages& passages, int count);

  /// All ranks call it. Those that arrive end the step in which they left. Returns how many have left this rank.
  int exchange(const Travel& travel);

 private:
  const Passages& passages_;
  Buffer<Parcel> parcels_;  ///< empty on a rank without ghosts
  Buffer<Counter> leaving_;
};

}  // namespace tailrace::channels
