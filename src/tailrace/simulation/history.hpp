#pragma once

#include <algorithm>
#include <vector>

#include "tailrace/simulation/simulation.hpp"

namespace tailrace::simulation {

/// The samples of a run, taken at even intervals from its start.
class History {
 public:
  explicit History(const Simulation& simulation);

  void add(Sample sample);
  [[nodiscard]] std::size_t size() const { return values_.size() / width_; }
  [[nodiscard]] Sample at(std::size_t index) const { return mean(index, index + 1); }
  [[nodiscard]] Sample mean(std::size_t begin, std::size_t end) const;

  /// What `read` takes from each Sample.
  template <class Read>
  [[nodiscard]] std::vector<double> series(Read read) const {
    std::vector<double> values(size());
    Sample sample = blank_;
    for (std::size_t index = 0; index < values.size(); ++index) {
      const double* next = &values_[index * width_];
      for_each_value(sample, [&](double& value) { value = *next++; });
      values[index] = std::invoke(read, sample);
    }
    return values;
  }

  [[nodiscard]] NamedState state() { return named_state("run.history", values_); }

 private:
  /// Checkpoints hold samples in this order.
  template <class Visit>
  static void for_each_value(Sample& sample, Visit visit) {
    const auto all = [&](Vec3& v) {
      for (int axis = 0; axis < 3; ++axis) visit(v[axis]);
    };
    visit(sample.time);
    visit(sample.kinetic_energy);
    for (report::Load& load : sample.loads) {
      all(load.force);
      all(load.torque);
    }
    for (report::PortFlow& port : sample.ports) {
      visit(port.flow_rate);
      visit(port.pressure);
      all(port.force);
    }
    for (report::Reading& probe : sample.probes) {
      visit(probe.pressure);
      all(probe.velocity);
    }
  }

  Sample blank_;
  std::size_t width_ = 0;
  std::vector<double> values_;
};

}  // namespace tailrace::simulation
