// The figures of a run on an OpenFOAM case. docs/species.md defines each.
#pragma once

#include "tailrace/report/summary.hpp"

namespace tailrace::report {

struct SpeciesSummary {
  struct Species {
    std::string name;
    double least = 0, most = 0, mean = 0;
    std::optional<double> outlet_mean = {};
    std::optional<double> initial_residual = {}, final_residual = {};  ///< of the last step; none for the inert species
    double iterations = 0;
  };

  Status status = Status::ok;
  bool dry_run = false;
  std::vector<std::string> warnings;
  std::string failure;  ///< why the status is not ok; it is among the warnings too

  std::string device, hardware;
  bool steady = false;
  std::int64_t steps = 0;  ///< for a dry run, these and the solver's seconds are estimates
  double seconds = 0, reading_seconds = 0, solver_seconds = 0, memory_bytes = 0;
  double start_time = 0, time = 0, time_step = 0, courant = 0;
  std::vector<std::string> written;  ///< the time folders

  int cells = 0, faces = 0;
  double volume = 0;
  std::vector<Species> species;

  [[nodiscard]] double updates_per_second() const {
    return solver_seconds > 0 ? static_cast<double>(steps * std::ssize(species)) * cells / solver_seconds : 0;
  }
};

[[nodiscard]] std::vector<Row> headline_rows(const SpeciesSummary& summary);
[[nodiscard]] std::vector<Row> detail_rows(const SpeciesSummary& summary);
[[nodiscard]] std::string to_json(const SpeciesSummary& summary);

}  // namespace tailrace::report
