// The figures of a run with molecules. docs/particles.md defines each.
#pragma once

#include "tailrace/report/summary.hpp"

namespace tailrace::report {

struct ParticleSummary {
  struct Species {
    std::string name;
    std::int64_t count = 0, released = 0;
    Vec3 mean_displacement;
    double mean_square_displacement = 0;
  };
  struct Exit {
    std::string surface, species;
    bool absorbed = false;  ///< or else carried out
    std::int64_t count = 0;
    double mean_age = 0, age_variance = 0;
  };
  struct Reaction {
    std::string equation;
    std::optional<double> binding_radius, unbinding_radius;
  };

  Status status = Status::ok;
  bool dry_run = false;
  std::vector<std::string> warnings;
  std::string failure;  ///< why the status is not ok; it is among the warnings too

  std::string device, hardware, generator;
  std::uint64_t seed = 0;
  std::int64_t steps = 0;  ///< for a dry run, these and the seconds are estimates
  std::optional<std::int64_t> resumed_from;
  double time_step = 0, seconds = 0, updates_per_second = 0, memory_bytes = 0;

  Grid grid;
  std::int64_t solid_cells = 0;
  double fluid_volume = 0;
  std::optional<Summary> flow;  ///< of a steady one

  std::vector<Species> species;
  std::vector<Exit> exits;
  std::vector<Reaction> reactions;

  [[nodiscard]] double time() const { return static_cast<double>(steps) * time_step; }
  /// Of all that have left, or only of those that were absorbed.
  [[nodiscard]] std::optional<double> mean_age(bool only_absorbed) const;
};

[[nodiscard]] std::vector<Row> headline_rows(const ParticleSummary& summary);
[[nodiscard]] std::vector<Row> detail_rows(const ParticleSummary& summary);
[[nodiscard]] std::string to_json(const ParticleSummary& summary);

}  // namespace tailrace::report
