// What runs have in common in which a flow carries something: molecules, or species that are fields.
#pragma once

#include "tailrace/simulation/run.hpp"

namespace tailrace::simulation {

/// The flow that carries them, as a case of its own.
[[nodiscard]] Case flow_case(const Case& c);

/// Throws InputError for steps without a length, and for a grid that does not fit. The flow has its own check.
void require_room_and_step(const Case& c, const Device& device, double bytes_per_cell);

/// Fills in what `time` and `output` leave open. Throws InputError.
[[nodiscard]] Schedule schedule_carried(Case::Time& time, Case::Output& output, double step);

/// Throws InputError for a checkpoint beyond the end.
void require_before_end(std::int64_t steps, double time, const Schedule& schedule);

/// Without the output.
struct Effort {
  double updates = 0, seconds = 0;

  [[nodiscard]] double rate() const { return updates > 0 ? updates / seconds : 0; }
};

/// The time loop. All ranks follow it together, and each calls the functions.
struct Timeline {
  Device device;
  Schedule schedule;
  double checkpoint_every;
  const char* unit;  ///< as in Progress
  /// Says where, if the flow has diverged.
  std::function<std::optional<Vec3>(std::int64_t steps)> advance;
  std::function<double()> load;  ///< the updates of all ranks in a step
  std::function<void()> sample, take_frame, write_fields, save_checkpoint;

  [[nodiscard]] Outcome follow(std::int64_t first, Effort& effort, const Observer& observer) const;
};

}  // namespace tailrace::simulation
