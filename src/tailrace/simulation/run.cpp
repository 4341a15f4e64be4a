#include "tailrace/simulation/run.hpp"

#include <algorithm>
#include <limits>

#include "tailrace/base/stopwatch.hpp"

namespace tailrace::simulation {
namespace {

using report::Status;

/// Some ten samples while the stream passes the body, in whole passes, but often enough to heed an interruption.
std::int64_t sample_interval(const Case& c) {
  const double passage = c.reference.length / c.reference.speed / c.time.step;
  return std::min<std::int64_t>(passage < 40 * whole_passes ? whole_passes : 2 * whole_passes, c.time.steps);
}

/// The step of frame `index`; the last frame shows the last planned step.
std::int64_t frame_step(const Case& c, std::int64_t index) {
  const std::int64_t frames = std::min<std::int64_t>(c.pictures.frames, c.time.steps);
  if (index >= frames) return std::numeric_limits<std::int64_t>::max();
  return c.time.steps / frames * (index + 1) + c.time.steps % frames * (index + 1) / frames;
}

}  // namespace

Outcome run(Simulation& simulation, const Observer& observer, const std::function<void()>& take_frame) {
  const Case& c = simulation.description();
  const std::int64_t interval = sample_interval(c);
  const Stopwatch watch;
  Outcome outcome{.history = History(c), .diverged_at = {}};
  std::int64_t planned = c.time.steps, frames_taken = 0;

  while (simulation.steps() < planned) {
    if (observer.should_stop()) {
      outcome.status = Status::interrupted;
      break;
    }
    const std::int64_t next_sample = (simulation.steps() / interval + 1) * interval;
    const std::int64_t next_frame = frame_step(c, frames_taken), now = std::min({next_sample, next_frame, planned});
    simulation.advance(now - simulation.steps());
    if (simulation.find_divergence(false)) break;

    if (now == next_sample) outcome.history.add(simulation.time(), simulation.sample());
    if (now == next_frame) {
      take_frame();
      ++frames_taken;
    }
    if (now == planned && c.time.most_steps > c.time.steps && !outcome.history.settled(outcome.history.averages())) {
      planned = std::min(planned + (c.time.steps + 3) / 4, c.time.most_steps);
      if (planned == now) outcome.status = Status::not_converged;
    }
    const double steps_per_second = static_cast<double>(now) / watch.seconds();
    observer.progress({now, planned, steps_per_second * static_cast<double>(c.grid.cells.count()),
                       static_cast<double>(planned - now) / steps_per_second});
  }

  outcome.diverged_at = simulation.find_divergence(true);
  if (outcome.diverged_at) outcome.status = Status::diverged;
  return outcome;
}

}  // namespace tailrace::simulation
