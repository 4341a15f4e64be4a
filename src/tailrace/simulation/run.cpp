#include "tailrace/simulation/run.hpp"

#include <algorithm>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/simulation/figures.hpp"

namespace tailrace::simulation {
namespace {

using report::Status;
using End = Case::Time::End;

/// Where the run is next judged, from `now` on. It goes on by a quarter of its plan at a time.
std::int64_t next_judgement(const Schedule& s, std::int64_t now) {
  const std::int64_t quarter = (s.planned + 3) / 4;
  return std::min(s.planned + (std::max(now, s.planned) - s.planned + quarter - 1) / quarter * quarter, s.limit);
}

class Loop {
 public:
  Loop(Simulation& simulation, Record& record, Recorder& recorder)
      : simulation_(simulation),
        record_(record),
        recorder_(recorder),
        c_(simulation.description()),
        s_(simulation.choices().schedule) {}

  Status run(const Observer& observer) {
    if (record_.history.size() == 0) sample();
    for (;;) {
      if (const std::optional<Status> status = verdict()) return *status;
      if (observer.should_stop()) return Status::interrupted;
      if (!go_to_next_event()) return Status::diverged;
      observer.progress(progress());
    }
  }

 private:
  /// How the run ends, if it does here.
  std::optional<Status> verdict() {
    const std::int64_t now = simulation_.steps();
    if (c_.time.end == End::steady && record_.steadiness.steady()) return Status::ok;
    if (c_.time.end == End::settled && now >= next_judgement(s_, now) && forces_settled(simulation_, record_.history))
      return Status::ok;
    if (now < s_.limit) return std::nullopt;
    return c_.time.end == End::fixed ? Status::ok : Status::not_converged;
  }

  /// False if the flow has diverged.
  bool go_to_next_event() {
    const std::int64_t before = simulation_.steps();
    const std::int64_t sampling = next_multiple(before, s_.sample_every),
                       writing = next_multiple(before, s_.fields_every);
    const std::int64_t framing = next_frame(s_, before);
    const std::int64_t event =
        std::min({sampling, writing, framing, next_judgement(s_, before + 1), next_multiple(before, 2 * whole_passes)});
    const std::int64_t now = slow_ ? std::min(event, before + 8) : event;
    simulation_.advance(now - before);
    if (now == event && simulation_.find_divergence(false)) return false;

    if (now == sampling) sample();
    if (now == framing) recorder_.take_frame();
    if (now == writing) recorder_.write_fields();
    if (c_.output.checkpoint_every > 0 && ranks_.any(since_checkpoint_.seconds() >= c_.output.checkpoint_every)) {
      if (simulation_.find_divergence(true)) return false;
      recorder_.save_checkpoint();
      since_checkpoint_ = {};
    }
    return true;
  }

  void sample() {
    record_.history.add(simulation_.sample());
    record_.steadiness.watch(simulation_);
    if (simulation_.steps() >= s_.average_from.value_or(never)) simulation_.add_to_means();
  }

  [[nodiscard]] Progress progress() const {
    const std::int64_t now = simulation_.steps(), planned = next_judgement(s_, now);
    const double pace = static_cast<double>(now - first_step_) / watch_.seconds();
    return {now, planned, pace * static_cast<double>(c_.grid.cells.count()), static_cast<double>(planned - now) / pace,
            c_.time.end == End::steady ? std::optional(record_.steadiness.change() / c_.time.tolerance) : std::nullopt};
  }

  Simulation& simulation_;
  Record& record_;
  Recorder& recorder_;
  const Case& c_;
  const Schedule& s_;
  const Communicator& ranks_ = ranks(simulation_.device());
  /// A large 3D grid on a CPU takes long over a few steps, and must still heed an interruption.
  bool slow_ = c_.grid.dimensions == 3 && ranks_.any(!simulation_.device().is_gpu());
  std::int64_t first_step_ = simulation_.steps();
  Stopwatch watch_, since_checkpoint_;
};

}  // namespace

Outcome run(Simulation& simulation, Record& record, Recorder& recorder, const Observer& observer) {
  const Status status = Loop(simulation, record, recorder).run(observer);
  const std::optional<Vec3> place = simulation.find_divergence(true);
  return {place ? Status::diverged : status, place};
}

}  // namespace tailrace::simulation
