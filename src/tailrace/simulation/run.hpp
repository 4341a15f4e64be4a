// The time loop: when to sample, when to take a frame and when to stop.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "tailrace/simulation/history.hpp"

namespace tailrace::simulation {

struct Progress {
  std::int64_t steps = 0;
  std::int64_t planned_steps = 0;  ///< grows while the averages have not settled
  double updates_per_second = 0, seconds_left = 0;
};

/// How a run speaks to whoever started it. All are called on the caller's thread.
struct Observer {
  std::function<void(const std::string&)> note = [](const std::string&) {};
  std::function<void(const std::string&)> warn = [](const std::string&) {};
  std::function<void(const Progress&)> progress = [](const Progress&) {};
  std::function<bool()> should_stop = [] { return false; };
};

struct Outcome {
  report::Status status = report::Status::ok;
  History history;
  std::optional<Vec2> diverged_at;
};

/// Runs a fresh simulation to the end that its case names, calling `take_frame` when one is due.
[[nodiscard]] Outcome run(Simulation& simulation, const Observer& observer, const std::function<void()>& take_frame);

}  // namespace tailrace::simulation
