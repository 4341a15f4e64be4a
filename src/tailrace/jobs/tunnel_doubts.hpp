#pragma once

#include "tailrace/jobs/job.hpp"

namespace tailrace::jobs {

/// The stream of a tunnel, in SI units.
struct Stream {
  double length, speed, viscosity;

  [[nodiscard]] double reynolds() const { return speed * length / viscosity; }
};

/// Warns where the sides, the grid or the want of a third dimension spoil the figures. `wake` is the wake's width.
void warn_of_doubts(Job& tunnel, const Stream& stream, double wake, bool classic);

}  // namespace tailrace::jobs
