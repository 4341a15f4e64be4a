#include "tailrace/report/species_summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tailrace/base/units.hpp"

namespace tailrace::report {

std::vector<Row> headline_rows(const SpeciesSummary& s) {
  if (s.dry_run) return {};
  const std::string folders = s.written.size() > 4
                                  ? fmt::format("{} to {} ({})", s.written.front(), s.written.back(), s.written.size())
                                  : fmt::format("{}", fmt::join(s.written, ", "));
  return {s.steady ? Row{"Iterations", std::to_string(s.steps)} : Row{"Time", fmt::format("{:.8g} s", s.time)},
          {"Time folders", s.written.empty() ? "none" : folders}};
}

std::vector<Row> detail_rows(const SpeciesSummary& s) {
  std::vector<Row> rows;
  for (const SpeciesSummary::Species& each : s.species) {
    if (s.status == Status::diverged) break;
    rows.push_back({each.name, fmt::format("{:.6g} to {:.6g}, mean {:.6g}", without_rounding(each.least, each.most),
                                           each.most, each.mean)});
    if (each.outlet_mean) rows.back().value += fmt::format(", at the outlets {:.6g}", *each.outlet_mean);
  }
  rows.push_back({"Mesh", fmt::format("{} cells and {} faces in {:.4g} m\u00b3", s.cells, s.faces, s.volume)});
  if (!s.steady)
    rows.push_back(
        {"Steps", fmt::format("{} of {:g} s, at Courant numbers up to {:.3g}", s.steps, s.time_step, s.courant)});
  if (s.dry_run) rows.push_back({"Memory", format_bytes(s.memory_bytes)});
  const std::string time =
      s.solver_seconds < 10 ? fmt::format("{:.2g} s", s.solver_seconds) : format_duration(s.solver_seconds);
  rows.push_back({s.dry_run ? "Estimated time" : "Solver", fmt::format("{} on {}", time, s.device)});
  if (!s.dry_run)
    rows.back().value += fmt::format(", {:.4g} million cell-species updates a second", s.updates_per_second() / 1e6);
  return rows;
}

}  // namespace tailrace::report
