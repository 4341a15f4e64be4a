#include "tailrace/simulation/steadiness.hpp"

#include <utility>

namespace tailrace::simulation {
namespace {

/// The rms change of the velocity over its size, or that of the pressure over its spread and ρu², whichever is more.
/// A flow that is coming to rest is measured against `least_speed`.
double relative_change(const std::vector<report::Reading>& before, const std::vector<report::Reading>& now,
                       double density, double least_speed) {
  const auto count = static_cast<double>(now.size());
  double level = 0, shift = 0;
  for (std::size_t i = 0; i < now.size(); ++i) {
    level += now[i].pressure / count;
    shift += (now[i].pressure - before[i].pressure) / count;
  }
  double speed = least_speed * least_speed, speed_change = 0, spread = 0, pressure_change = 0;  // all squared
  for (std::size_t i = 0; i < now.size(); ++i) {
    const Vec3 gain = now[i].velocity - before[i].velocity;
    speed += dot(now[i].velocity, now[i].velocity) / count;
    speed_change += dot(gain, gain) / count;
    spread += std::pow(now[i].pressure - level, 2) / count;
    pressure_change += std::pow(now[i].pressure - before[i].pressure - shift, 2) / count;
  }
  return std::max(std::sqrt(speed_change / speed), std::sqrt(pressure_change) / (std::sqrt(spread) + density * speed));
}

}  // namespace

Steadiness::Steadiness(const Simulation& simulation)
    : cells_(simulation.domain().scattered_cells(4096)),
      tolerance_(simulation.description().time.tolerance),
      rounding_(simulation.description().flow.precision == Precision::float16 ? 0.01 : 0) {}

void Steadiness::watch(Simulation& simulation) {
  const std::int64_t steps = simulation.steps();
  if (steps < looks_.next) return;
  const Case& c = simulation.description();
  const std::vector<report::Reading> before = std::exchange(seen_, simulation.read(cells_));
  const auto crossing = static_cast<std::int64_t>(largest(as_vector(c.grid.cells)));  // of sound, roughly
  looks_.next = steps + std::max(steps / 8, crossing);
  if (before.size() != seen_.size()) return;
  looks_.earlier_change = looks_.change;
  const Choices& choices = simulation.choices();
  const double speed = simulation.drive().speed > 0 ? choices.speed : c.grid.cell_size / choices.step;
  looks_.change = relative_change(before, seen_, c.fluid.density, 0.01 * speed);
  if (!within(rounding_) || looks_.change < plateau_.change / 2) plateau_ = {steps, steps, looks_.change};
  plateau_.end = steps;
}

void Steadiness::visit_state(const std::function<void(NamedState)>& visit) {
  visit(named_state("steadiness.looks", cpu_device(1), &looks_, 1));
  visit(named_state("steadiness.seen", seen_));
  if (rounding_ > 0) visit(named_state("steadiness.plateau", cpu_device(1), &plateau_, 1));
}

}  // namespace tailrace::simulation
