#pragma once

#include <vector>

#include "tailrace/simulation/history.hpp"
#include "tailrace/simulation/steadiness.hpp"

namespace tailrace::simulation {

/// What a run has gathered so far.
struct Record {
  explicit Record(const Simulation& simulation) : history(simulation), steadiness(simulation) {}

  History history;
  Steadiness steadiness;
  std::vector<double> frame_times, field_times;
};

}  // namespace tailrace::simulation
