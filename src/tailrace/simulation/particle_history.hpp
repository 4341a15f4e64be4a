// The tables of a run with molecules.
#pragma once

#include <vector>

#include "tailrace/io/csv.hpp"
#include "tailrace/particles/cloud.hpp"

namespace tailrace::simulation {

/// All that a run has noted down, which a checkpoint keeps.
struct ParticleHistory {
  std::vector<double> times;
  std::vector<particles::Census> censuses;  ///< of each species, time after time
  std::vector<double> frame_times, position_times;

  void sample(particles::Cloud& cloud);
  void visit_state(const std::function<void(NamedState)>& visit);

  /// Of one species over time.
  [[nodiscard]] std::vector<double> counts(std::size_t species) const;
  [[nodiscard]] std::vector<double> mean_square_displacements(std::size_t species) const;

  [[nodiscard]] std::vector<io::Column> count_table(const std::vector<std::string>& names) const;
  [[nodiscard]] std::vector<io::Column> displacement_table(const std::vector<std::string>& names, int dimensions) const;

 private:
  template <class Figure>
  [[nodiscard]] std::vector<double> series(std::size_t species, Figure figure) const;
};

/// The bounds of each bin of ages, and then a column for each species and way in which some have left. Empty if none
/// has. All ranks call it.
[[nodiscard]] std::vector<io::Column> age_table(const particles::Cloud& cloud);

}  // namespace tailrace::simulation
