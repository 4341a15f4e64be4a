#include "tailrace/simulation/history.hpp"

namespace tailrace::simulation {

History::History(const Simulation& simulation) {
  blank_.loads.resize(simulation.description().solids.size());
  blank_.ports.resize(simulation.domain().openings.size());
  blank_.probes.resize(simulation.description().probes.size());
  for_each_value(blank_, [&](double) { ++width_; });
}

void History::add(Sample sample) {
  for_each_value(sample, [&](double value) { values_.push_back(value); });
}

Sample History::mean(std::size_t begin, std::size_t end) const {
  Sample sum = blank_;
  const double* next = &values_[begin * width_];
  for (std::size_t index = begin; index < end; ++index) for_each_value(sum, [&](double& value) { value += *next++; });
  for_each_value(sum, [&](double& value) { value /= static_cast<double>(end - begin); });
  return sum;
}

}  // namespace tailrace::simulation
