#include "tailrace/report/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tailrace/base/units.hpp"

namespace tailrace::report {
namespace {

/// Rounded to the uncertainty's leading digit, and to no more than four decimals.
std::string with_uncertainty(const std::optional<Estimate>& estimate) {
  if (!estimate) return "none";
  if (!estimate->uncertainty) return fmt::format("{:.4g}", estimate->value);
  const double uncertainty = std::max(*estimate->uncertainty, 1e-4);
  const int decimals = std::clamp(static_cast<int>(-std::floor(std::log10(uncertainty) + 1e-9)), 1, 4);
  const double unit = std::pow(10, -decimals);
  return fmt::format("{0:.{2}f} \u00b1 {1:.{2}f}", std::round(estimate->value / unit) * unit + 0.0,
                     std::ceil(uncertainty / unit - 1e-9) * unit, decimals);
}

}  // namespace

std::string format_number(double value) {
  if (std::abs(value) < 1e4) return fmt::format("{:.4g}", value);
  if (std::abs(value) < 1e6) return fmt::format("{:.0f}", value);
  const double exponent = std::floor(std::log10(std::abs(value)) + 1e-9);
  return fmt::format("{:.3g}e{:.0f}", value / std::pow(10, exponent), exponent);
}

std::vector<Row> headline_rows(const Summary& summary) {
  const Summary::Figures& f = summary.figures;
  if (!f.drag) return {};
  std::string strouhal = f.steady ? "steady" : "not found";
  if (f.strouhal) strouhal = with_uncertainty(f.strouhal);
  return {{"Drag coefficient", with_uncertainty(f.drag)},
          {"Lift coefficient", with_uncertainty(f.lift)},
          {"Strouhal number", strouhal}};
}

std::vector<Row> detail_rows(const Summary& s) {
  std::vector<Row> rows;
  const Summary::Figures& f = s.figures;
  if (f.lift_rms && !f.steady) rows.push_back({"Lift fluctuation (rms)", fmt::format("{:.3g}", *f.lift_rms)});
  if (f.frequency) rows.push_back({"Shedding frequency", fmt::format("{:.4g} Hz", *f.frequency)});
  if (f.drag_force && f.lift_force) {
    rows.push_back(
        {"Force per metre of span", fmt::format("drag {:.4g} N, lift {:.3g} N", *f.drag_force, *f.lift_force)});
  }
  for (const ProbeReading& p : s.probes) {
    rows.push_back({fmt::format("Probe at {:g}, {:g} m", p.at.x, p.at.y),
                    fmt::format("{:.6g} Pa, ({:.6g}, {:.6g}) m/s at the end", p.pressure, p.velocity.x, p.velocity.y)});
  }
  rows.push_back({"Reynolds number", format_number(s.reynolds)});
  rows.push_back({"Reference length",
                  fmt::format("{:.4g} m ({:.0f} cells)", s.reference_length, s.reference_length / s.grid.cell_size)});
  rows.push_back({"Stream", fmt::format("{:.4g} m/s, {:.4g} kg/m\u00b3, {:.4g} m\u00b2/s", s.reference_speed, s.density,
                                        s.viscosity)});
  rows.push_back({"Tunnel", fmt::format("{} \u00d7 {} cells, {} in the body, {:.1f}% blockage", s.grid.cells.x,
                                        s.grid.cells.y, s.solid_cells, 100 * s.blockage)});
  rows.push_back({"Solver", fmt::format("{}, {} precision, steps of {:.4g} s", s.collision, s.precision, s.time_step)});
  const std::string effort = fmt::format("{} steps in {} on {} ({:.3g} billion updates/s)", s.steps,
                                         format_duration(s.seconds), s.device, s.updates_per_second / 1e9);
  if (s.dry_run) rows.push_back({"Memory", format_bytes(s.memory_bytes)});
  rows.push_back({s.dry_run ? "Estimated time" : "Run", effort});
  return rows;
}

}  // namespace tailrace::report
