#include "tailrace/simulation/averages.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

namespace tailrace::simulation {
namespace {

using report::Estimate;
using Signal = std::span<const double>;

constexpr double tight = 0.005, rough = 0.05;
constexpr std::size_t most_batches = 6, fewest_samples = 4 * most_batches;

/// `measure` of each of `count` consecutive parts.
std::vector<double> by_batch(Signal signal, std::size_t count, double (*measure)(Signal)) {
  std::vector<double> values;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t begin = signal.size() * i / count, end = signal.size() * (i + 1) / count;
    values.push_back(measure(signal.subspan(begin, end - begin)));
  }
  return values;
}

double spread(Signal values) {
  const auto [low, high] = std::ranges::minmax(values);
  return high - low;
}

double deviation(Signal values) {
  const double level = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - level) * (value - level);
  return std::sqrt(squares / static_cast<double>(values.size()));
}

/// The mean, with the 95% interval that the scatter of 3 to 6 batch means gives it.
Estimate batch_mean(Signal signal, std::size_t batches) {
  constexpr std::array student{4.30, 3.18, 2.78, 2.57};
  const double scatter = deviation(by_batch(signal, batches, mean));
  return {mean(signal), student.at(batches - 3) * scatter / std::sqrt(static_cast<double>(batches - 1))};
}

/// The latest value, uncertain by as much as the signal has moved.
Estimate final_value(Signal signal) {
  const std::vector<double> means = by_batch(signal, most_batches, mean);
  return {means.back(), spread(means)};
}

/// The lift's peak is uncertain by the difference between the halves of the record, and by its own breadth.
Estimate shedding_frequency(Signal lift, const Spectrum& whole, double interval) {
  const std::size_t half = lift.size() / 2;
  const double early = spectrum_of(lift.first(half), interval).peak_frequency;
  const double late = spectrum_of(lift.last(half), interval).peak_frequency;
  const double resolution = 1 / (interval * static_cast<double>(lift.size()));
  return {whole.peak_frequency, std::max(std::abs(late - early) / 2, 2 * (1 - whole.purity) * resolution)};
}

/// The lift barely moves beside the force, and what movement remains is not growing.
bool is_steady(Signal drag, Signal lift, double force) {
  const std::vector<double> halves = by_batch(lift, 2, fluctuation);
  // Rounding noise wavers a little; an instability that grows out of it must still be seen, however faint.
  const bool fading = halves[1] <= (halves[1] < 1e-5 * force ? 1.2 : 1) * halves[0];
  return fading && halves[1] < 2e-3 * force && deviation(drag) < 2 * tight * force;
}

Settling judge_unsteady(const Averages& a, Signal lift, std::size_t batches, double force) {
  const std::vector<double> swings = by_batch(lift, batches, deviation);
  const double error = a.drag.uncertainty.value_or(force);
  if (a.frequency && error < tight * force && spread(swings) < 0.03 * a.lift_rms) return Settling::tightly;
  const std::vector<double> halves = by_batch(lift, 2, deviation);
  const bool trend = spread(halves) > 0.5 * mean(halves) || std::ranges::is_sorted(swings) ||
                     std::ranges::is_sorted(swings, std::greater{});
  return !trend && error < rough * force ? Settling::roughly : Settling::unsettled;
}

}  // namespace

Averages average(Signal drag, Signal lift, double interval, std::optional<std::size_t> first) {
  Averages a;
  const std::size_t total = drag.size();
  const auto keep_last = [&](std::size_t samples) {
    drag = drag.last(samples);
    lift = lift.last(samples);
    a.first_sample = total - samples;
    a.lift_rms = deviation(lift);
  };
  keep_last(total - first.value_or(total / 2));
  a.drag.value = mean(drag);
  a.lift.value = mean(lift);
  if (drag.size() < fewest_samples) return a;

  a.spectrum = spectrum_of(lift, interval);
  const double force = std::hypot(a.drag.value, a.lift.value);
  a.steady = is_steady(drag, lift, force);
  if (a.steady) {
    a.drag = final_value(drag);
    a.lift = final_value(lift);
    if (a.drag.uncertainty < tight * force && a.lift.uncertainty < tight * force) a.settling = Settling::tightly;
    return a;
  }

  std::size_t batches = most_batches;
  const double period = 1 / (a.spectrum.peak_frequency * interval);  // in samples
  if (const auto periods = static_cast<std::size_t>(static_cast<double>(lift.size()) / period); periods >= 3) {
    a.frequency = shedding_frequency(lift, a.spectrum, interval);
    // Each batch is a whole number of periods; the count of batches is the one that leaves out fewest.
    batches = std::min(periods, most_batches);
    for (std::size_t fewer = batches - 1; fewer >= 4; --fewer) {
      if (periods % fewer < periods % batches) batches = fewer;
    }
    keep_last(std::lround(static_cast<double>(periods - periods % batches) * period));
  }
  a.drag = batch_mean(drag, batches);
  a.lift = batch_mean(lift, batches);
  a.settling = judge_unsteady(a, lift, batches, force);
  return a;
}

}  // namespace tailrace::simulation
