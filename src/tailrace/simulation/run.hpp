// The time loop: when to sample, when to write and when to stop.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "tailrace/simulation/recorder.hpp"

namespace tailrace::simulation {

struct Progress {
  std::int64_t steps = 0;
  std::int64_t planned_steps = 0;  ///< grows while the averages have not settled
  double updates_per_second = 0, seconds_left = 0;
  /// Set in place of a plan while a run waits for a steady flow: how much it still changes, over what it may.
  std::optional<double> unsteadiness;
  std::optional<double> residual = {};  ///< set in place of all but the steps by a linear solver
  const char* unit = "GLUPS";           ///< of 10⁹ updates a second
};

/// How a run speaks to whoever started it. All are called on the caller's thread. Only the first rank
/// is heard, and `should_stop` is collective.
struct Observer {
  std::function<void(const std::string&)> note = [](const std::string&) {};
  std::function<void(const std::string&)> warn = [](const std::string&) {};
  std::function<void(const Progress&)> progress = [](const Progress&) {};
  std::function<bool()> should_stop = [] { return false; };
};

struct Outcome {
  report::Status status = report::Status::ok;
  std::optional<Vec3> diverged_at;
};

/// Runs from where the simulation and its record are to the end that its case names.
[[nodiscard]] Outcome run(Simulation& simulation, Record& record, Recorder& recorder, const Observer& observer);

}  // namespace tailrace::simulation
