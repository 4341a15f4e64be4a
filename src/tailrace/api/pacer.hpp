#pragma once

#include <algorithm>
#include <cstdint>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/commands/carry_out.hpp"

namespace tailrace::api {

/// Cuts `count` steps into batches of about a tenth of a second, between which the monitor has its say.
/// `advance` takes a batch, and returns whether to go on. Returns whether all were made.
template <class Advance>
bool in_batches(std::int64_t count, double cells, const Monitor& monitor, Advance advance) {
  const simulation::Observer observer = commands::observer_for(monitor);
  const Stopwatch whole;
  // Whole passes over memory on every device, unless the grid is so large that those take long.
  std::int64_t batch = cells < 2e7 ? 48 : 16;
  for (std::int64_t done = 0; done < count;) {
    if (observer.should_stop()) return false;
    const Stopwatch watch;
    const std::int64_t steps = std::min(batch, count - done);
    if (!advance(steps)) return false;
    done += steps;
    if (watch.seconds() < 0.05 && batch < 1 << 24) batch *= 2;
    const double pace = static_cast<double>(done) / whole.seconds();
    observer.progress({done, count, pace * cells, static_cast<double>(count - done) / pace, {}});
  }
  return true;
}

}  // namespace tailrace::api
