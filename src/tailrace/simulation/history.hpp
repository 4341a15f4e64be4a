#pragma once

#include <vector>

#include "tailrace/io/csv.hpp"
#include "tailrace/simulation/averages.hpp"
#include "tailrace/simulation/simulation.hpp"

namespace tailrace::simulation {

/// The samples of a run, taken at even intervals.
class History {
 public:
  explicit History(const Case& description);

  void add(double time, Sample sample);
  [[nodiscard]] bool empty() const { return time_.empty(); }

  [[nodiscard]] const std::vector<double>& time() const { return time_; }
  [[nodiscard]] const std::vector<double>& drag_coefficient() const { return drag_; }
  [[nodiscard]] const std::vector<double>& lift_coefficient() const { return lift_; }

  /// These three need a history that is not empty.
  [[nodiscard]] Averages averages() const;
  [[nodiscard]] bool settled(const Averages& averages) const;
  [[nodiscard]] report::Summary::Figures figures(const Averages& averages) const;

  [[nodiscard]] std::vector<io::Column> force_columns() const;
  [[nodiscard]] std::vector<io::Column> probe_columns() const;

 private:
  template <class Read>
  [[nodiscard]] std::vector<double> series(Read read) const;

  double force_scale_;  ///< ½ ρ U² L
  double time_scale_;   ///< L / U
  double settling_time_;
  std::size_t probes_;
  std::vector<double> time_, drag_, lift_;
  std::vector<Sample> samples_;
};

}  // namespace tailrace::simulation
