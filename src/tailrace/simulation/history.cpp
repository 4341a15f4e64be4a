#include "tailrace/simulation/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tailrace::simulation {

History::History(const Case& description)
    : force_scale_(0.5 * description.fluid.density * description.reference.speed * description.reference.speed *
                   description.reference.length),
      time_scale_(description.reference.length / description.reference.speed),
      settling_time_(description.time.settling),
      probes_(description.probes.size()) {}

void History::add(double time, Sample sample) {
  time_.push_back(time);
  drag_.push_back(sample.force.x / force_scale_);
  lift_.push_back(sample.force.y / force_scale_);
  samples_.push_back(std::move(sample));
}

template <class Read>
std::vector<double> History::series(Read read) const {
  std::vector<double> values(samples_.size());
  std::ranges::transform(samples_, values.begin(), read);
  return values;
}

Averages History::averages() const { return average(drag_, lift_, time_.size() > 1 ? time_[1] - time_[0] : 1); }

// A start can pass for an irregular flow, or briefly for a steady one, so a short run settles nothing.
bool History::settled(const Averages& averages) const {
  if (averages.settling == Settling::unsettled) return false;
  return time_.back() >= (averages.settling == Settling::tightly ? 0.5 : 1.95) * settling_time_;
}

report::Summary::Figures History::figures(const Averages& averages) const {
  const auto late_mean = [&](const std::vector<double>& values) {
    return mean(std::span(values).subspan(averages.first_sample));
  };
  report::Summary::Figures f;
  f.drag = averages.drag;
  f.lift = averages.lift;
  f.lift_rms = averages.lift_rms;
  f.drag_force = force_scale_ * averages.drag.value;
  f.lift_force = force_scale_ * averages.lift.value;
  if (const auto& frequency = averages.frequency) {
    f.frequency = frequency->value;
    f.strouhal = {time_scale_ * frequency->value, time_scale_ * frequency->uncertainty.value_or(0)};
  }
  f.pressure_drop = late_mean(series(&Sample::pressure_drop));
  f.mass_imbalance = late_mean(series(&Sample::mass_imbalance));
  f.steady = averages.steady;
  f.settled = settled(averages);
  return f;
}

std::vector<io::Column> History::force_columns() const {
  return {{"time", time_},
          {"drag_coefficient", drag_},
          {"lift_coefficient", lift_},
          {"drag_per_span", series([](const Sample& s) { return s.force.x; })},
          {"lift_per_span", series([](const Sample& s) { return s.force.y; })}};
}

std::vector<io::Column> History::probe_columns() const {
  std::vector<io::Column> columns{{"time", time_}};
  for (std::size_t p = 0; p < probes_; ++p) {
    const auto add_column = [&](std::string_view quantity, auto read) {
      columns.push_back(
          {fmt::format("probe{}_{}", p + 1, quantity), series([&](const Sample& s) { return read(s.probes[p]); })});
    };
    add_column("pressure", [](const report::ProbeReading& r) { return r.pressure; });
    add_column("velocity_x", [](const report::ProbeReading& r) { return r.velocity.x; });
    add_column("velocity_y", [](const report::ProbeReading& r) { return r.velocity.y; });
  }
  return columns;
}

}  // namespace tailrace::simulation
