#include "tailrace/report/solute_summary.hpp"

#include <fmt/format.h>

#include "tailrace/base/units.hpp"

namespace tailrace::report {

std::vector<Row> headline_rows(std::span<const SoluteFigures> species) {
  std::vector<Row> rows;
  for (const SoluteFigures& s : species) {
    if (s.conversion) {
      rows.push_back({"Conversion of " + s.name, fmt::format("{:.1f}%", 100 * *s.conversion)});
    } else if (s.mixing_index) {
      rows.push_back({"Mixing index of " + s.name, fmt::format("{:.3f}", *s.mixing_index)});
    } else {
      rows.push_back({s.name + (s.outlet_mean ? " at the outlet" : " in the mean"),
                      fmt::format("{:.4g}", s.outlet_mean.value_or(s.mean))});
    }
  }
  return rows;
}

std::vector<Row> detail_rows(std::span<const SoluteFigures> species) {
  std::vector<Row> rows;
  for (const SoluteFigures& s : species) {
    rows.push_back({s.name, fmt::format("from {:.4g} to {:.4g}", without_rounding(s.least, s.most), s.most)});
    if (s.outlet_mean) rows.back().value += fmt::format(", and {:.4g} at the outlet", *s.outlet_mean);
    rows.back().value += fmt::format("; D = {:g} m\u00b2/s", s.diffusivity);
    if (s.peclet) rows.back().value += ", Pe " + format_number(*s.peclet);
    if (s.mixing_index && s.area_mixing_index)
      rows.push_back({"Mixing of " + s.name,
                      fmt::format("{:.3f} by flow, {:.3f} by area", *s.mixing_index, *s.area_mixing_index)});
    if (s.inert_mixing_index) rows.back().value += fmt::format("; without reactions {:.3f}", *s.inert_mixing_index);
    if (const auto& index = s.particle_mixing_index)
      rows.back().value +=
          fmt::format("; by particles {:.3f} \u00b1 {:.3f}", index->value, index->uncertainty.value_or(0));
  }
  return rows;
}

std::vector<Row> headline_rows(const SoluteSummary& s) { return headline_rows(s.species); }

std::vector<Row> detail_rows(const SoluteSummary& s) {
  std::vector<Row> rows = detail_rows(s.species);
  rows.push_back({"Flow", s.carrier});
  if (!s.steady) {
    rows.push_back({"Steps", fmt::format("{} of {:g} s, to {:.6g} s", s.steps, s.time_step,
                                         static_cast<double>(s.steps) * s.time_step)});
  }
  if (s.dry_run) rows.push_back({"Memory", format_bytes(s.memory_bytes)});
  rows.push_back({s.dry_run ? "Estimated time" : "Run", fmt::format("{} on {}", format_duration(s.seconds), s.device)});
  return rows;
}

}  // namespace tailrace::report
