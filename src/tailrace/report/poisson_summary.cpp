#include "tailrace/report/poisson_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tailrace/base/units.hpp"

namespace tailrace::report {

std::vector<Row> headline_rows(const PoissonSummary& s) {
  if (s.dry_run) return {};
  const double spread = s.most > s.least ? std::max(-s.least, s.most) / (s.most - s.least) : 1;
  const int digits = std::clamp(4 + static_cast<int>(std::log10(spread)), 6, 15);
  return {{"Solution", fmt::format("{0:.{2}g} to {1:.{2}g}", s.least, s.most, digits)},
          {"Residual", fmt::format("{:.2g}", s.residual)},
          {"Iterations", std::to_string(s.iterations)}};
}

std::vector<Row> detail_rows(const PoissonSummary& s) {
  std::vector<Row> rows;
  if (!s.dry_run) rows.push_back({"Mean", fmt::format("{:.9g}", s.mean)});
  for (int side = 0; side < 2 * s.dimensions; ++side) {
    if (s.inflow[side] == 0) continue;
    rows.push_back({fmt::format("Inflow, {}", side::names[side]),
                    fmt::format("{:.7g}{}", s.inflow[side], s.dimensions == 2 ? " per metre of depth" : "")});
  }
  rows.push_back(
      {"Grid", fmt::format("{} cells of {} m, {} masked and {} fixed", format_cells(as_vector(s.cells), s.dimensions),
                           format_cells(s.spacing, s.dimensions), s.masked_cells, s.fixed_cells)});
  if (s.floating_regions > 0)
    rows.push_back({"Floating regions", fmt::format("{}, each given a mean of 0", s.floating_regions)});
  if (s.dry_run) rows.push_back({"Memory", format_bytes(s.memory_bytes)});
  const std::string time =
      s.solver_seconds < 10 ? fmt::format("{:.2g} s", s.solver_seconds) : format_duration(s.solver_seconds);
  rows.push_back({s.dry_run ? "Estimated time" : "Solver", fmt::format("{} on {}, by {}", time, s.device, s.method)});
  return rows;
}

}  // namespace tailrace::report
