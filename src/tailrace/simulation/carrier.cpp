#include "tailrace/simulation/carrier.hpp"

#include <fmt/format.h>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/compute/communicator.hpp"
#include "tailrace/report/ticks.hpp"

namespace tailrace::simulation {

Case flow_case(const Case& c) {
  Case flow = c;
  flow.particles.reset(), flow.solutes.reset(), flow.lattice_step.reset();
  flow.carrier = Case::Carrier::none;
  for (Case::Boundary& b : flow.boundaries) b.absorption = {}, b.concentration = {};
  for (Solid& solid : flow.solids) solid.absorption = {}, solid.concentration = {};
  flow.time.step = c.lattice_step;
  flow.time.steps.reset(), flow.time.step_table = "[flow]";
  if (c.carrier == Case::Carrier::unsteady) {
    if (c.time.steps && c.time.step) flow.time.duration = static_cast<double>(*c.time.steps) * *c.time.step;
  } else {
    flow.time.end = Case::Time::End::steady, flow.time.duration.reset();
  }
  flow.output = {};
  flow.output.frames = 0, flow.output.view = c.output.view, flow.output.checkpoint_every = c.output.checkpoint_every;
  return flow;
}

void require_room_and_step(const Case& c, const Device& device, double bytes_per_cell) {
  if (c.time.end == Case::Time::End::fixed && !c.time.step && !c.time.duration)
    throw InputError(at(c.time.place) + "a number of steps says nothing without their length; give step in [time]");
  const Vec3 cells = as_vector(c.grid.cells);
  const Communicator& all = ranks(device);
  const double needed = bytes_per_cell * cells.x * cells.y * cells.z / all.size();
  if (needed <= static_cast<double>(std::min(free_memory(device), free_memory({.communicator = device.communicator}))))
    return;
  throw InputError(fmt::format(
      "a grid of {} cells needs {} of memory{}, which is more than is free; choose a larger cell, and check the units",
      report::format_cells(cells, c.grid.dimensions), format_bytes(needed),
      all.several() ? fmt::format(" on each of {} ranks", all.size()) : ""));
}

Schedule schedule_carried(Case::Time& time, Case::Output& output, double step) {
  const double steps =
      time.steps ? static_cast<double>(*time.steps) : std::max(1.0, std::ceil(time.duration.value_or(0) / step - 1e-6));
  if (steps > particles::most_steps) {
    throw InputError(
        fmt::format("{}{:.3g} steps of {:g} s are more than the two billion that a run can take; end sooner, or give a "
                    "longer step in [time]",
                    at(time.place), steps, step));
  }
  const auto in_steps = [&](double span) { return std::llround(std::clamp(span / step, 1.0, 1e15)); };
  constexpr double samples = 200;
  constexpr int frames = 60;
  Schedule s{.planned = std::llround(steps), .limit = std::llround(steps), .fields_every = {}, .average_from = {}};
  s.sample_every = in_steps(output.sample_every.value_or(step * report::round_down(steps / samples)));
  if (output.fields_every) s.fields_every = in_steps(*output.fields_every);
  s.frames = static_cast<int>(std::min<std::int64_t>(output.frames.value_or(frames), s.planned));
  time.step = step, output.frames = s.frames, output.sample_every = step * static_cast<double>(s.sample_every);
  return s;
}

void require_before_end(std::int64_t steps, double time, const Schedule& schedule) {
  if (steps <= schedule.limit) return;
  throw InputError(fmt::format(
      "the checkpoint is at step {} ({:g} s), past the end that is asked for; give a later one, counted from the start",
      steps, time));
}

Outcome Timeline::follow(std::int64_t first, Effort& effort, const Observer& observer) const {
  const Schedule& s = schedule;
  const Communicator& all = ranks(device);
  Stopwatch watch, since_checkpoint;
  // Stretches grow until each takes about a fifth of a second, so that an interruption is heeded.
  for (std::int64_t stretch = 1, now = first; now < s.limit;) {
    if (observer.should_stop()) return {report::Status::interrupted, {}};
    const std::int64_t before = now, sampling = next_multiple(before, s.sample_every),
                       writing = next_multiple(before, s.fields_every), framing = next_frame(s, before);
    now = std::min({sampling, writing, framing, s.limit, before + stretch});
    const Stopwatch stepping;
    const double first_load = load();
    if (const std::optional<Vec3> place = advance(now - before)) return {report::Status::diverged, place};
    synchronize(device);
    const auto taken = static_cast<double>(now - before);
    const double seconds = all.most(stepping.seconds());
    effort.updates += taken * (first_load + load()) / 2, effort.seconds += seconds;
    stretch =
        std::llround(std::clamp(0.2 * taken / seconds, 1.0, 2.0 * static_cast<double>(std::min(stretch, s.limit))));

    if (now == sampling) sample();
    if (now == framing) take_frame();
    if (now == writing) write_fields();
    if (checkpoint_every > 0 && all.any(since_checkpoint.seconds() >= checkpoint_every)) {
      save_checkpoint();
      since_checkpoint = {};
    }
    observer.progress(
        {.steps = now,
         .planned_steps = s.limit,
         .updates_per_second = effort.rate(),
         .seconds_left = watch.seconds() * static_cast<double>(s.limit - now) / static_cast<double>(now - first),
         .unsteadiness = {},
         .unit = unit});
  }
  return {};
}

}  // namespace tailrace::simulation
