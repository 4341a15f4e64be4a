// The figures of a Poisson solve. docs/poisson.md defines each.
#pragma once

#include "tailrace/report/summary.hpp"

namespace tailrace::report {

struct PoissonSummary {
  Status status = Status::ok;
  bool dry_run = false;
  std::vector<std::string> warnings;
  std::string failure;  ///< why the status is not ok; it is among the warnings too

  std::string device, hardware, method, precision;
  std::int64_t iterations = 0;
  double seconds = 0, solver_seconds = 0,
         memory_bytes = 0;  ///< for a dry run, the last two and the iterations are estimates

  Extent cells;
  int dimensions = 2;
  Vec3 spacing;
  std::int64_t masked_cells = 0, fixed_cells = 0, floating_regions = 0;

  double tolerance = 0, residual = 0, scaled_residual = 0, imbalance = 0;
  double least = 0, most = 0, mean = 0;
  PerSide<double> inflow{};
};

[[nodiscard]] std::vector<Row> headline_rows(const PoissonSummary& summary);
[[nodiscard]] std::vector<Row> detail_rows(const PoissonSummary& summary);
[[nodiscard]] std::string to_json(const PoissonSummary& summary);

}  // namespace tailrace::report
