#include "tailrace/report/pores_summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>

#include "tailrace/base/units.hpp"
#include "tailrace/io/escape.hpp"

namespace tailrace::report {
namespace {

using Text = std::optional<std::string>;

/// "x 4.92, y 4.99", of the axes for which `text` has something.
template <class Describe>
void add_by_axis(std::vector<Row>& rows, const char* label, const ScanFigures& s, Describe text) {
  std::vector<std::string> parts;
  for (int a = 0; a < 3; ++a) {
    const std::optional<AxisFigures>& figures = s.axes[a];
    if (const Text part = figures ? text(*figures, a) : Text{}) parts.push_back(fmt::format("{} {}", "xyz"[a], *part));
  }
  if (!parts.empty()) rows.push_back({label, fmt::format("{}", fmt::join(parts, ", "))});
}

std::string length_text(double meters) {
  if (meters < 1e-6) return fmt::format("{:.4g} nm", meters * 1e9);
  return meters < 1e-3 ? fmt::format("{:.4g} \u00b5m", meters * 1e6) : fmt::format("{:.4g} mm", meters * 1e3);
}

std::string rounded(double value, int digits) {
  return fmt::format("{:g}", parse_number(fmt::format("{:.{}g}", value, digits)).value_or(value));
}

std::string estimate_text(const Estimate& e) {
  return rounded(e.value, 3) + " \u00b1 " + rounded(e.uncertainty.value_or(0), 2);
}

std::string tortuosity_text(const std::optional<double>& value) {
  return value ? fmt::format("{:#.5g}", *value) : "no path";
}

void add_structure(std::vector<Row>& rows, const ScanFigures& s) {
  rows.push_back({"Specific surface", fmt::format("{:.4g} m\u00b2/m\u00b3", s.specific_surface)});
  if (const auto& d = s.diameters) {
    rows.push_back({"Pore diameter", fmt::format("median {}; 80% from {} to {}", length_text(d->d50),
                                                 length_text(d->d10), length_text(d->d90))});
  }
  add_by_axis(rows, "Throat diameter", s,
              [](const AxisFigures& f, int) { return f.throat_diameter ? length_text(*f.throat_diameter) : Text{}; });
}

void add_diffusion(std::vector<Row>& rows, const ScanFigures& s) {
  add_by_axis(rows, "Tortuosity, connected", s,
              [](const AxisFigures& f, int) { return f.diffusion ? tortuosity_text(f.connected_tortuosity) : Text{}; });
  add_by_axis(rows, "Formation factor", s, [](const AxisFigures& f, int a) {
    return f.diffusion && f.tortuosity ? fmt::format("{:#.5g}", 1 / f.diffusion->column[a]) : Text{};
  });
  add_by_axis(rows, "Effective diffusivity", s, [](const AxisFigures& f, int a) {
    return f.diffusion ? fmt::format("{:.5g}", f.diffusion->column[a]) : Text{};
  });
  if (rows.back().label == "Effective diffusivity")
    rows.back().value += fmt::format(", times {:g} m\u00b2/s", s.diffusivity);
}

void add_flow(std::vector<Row>& rows, const ScanFigures& s) {
  add_by_axis(rows, "Permeability, m\u00b2", s, [](const AxisFigures& f, int a) {
    if (!f.flow || f.flow->steps == 0) return f.flow ? "0" : Text{};
    return Text{fmt::format("{:.4g} \u00b1 {}", f.flow->column[a], format_share(f.flow->error))};
  });
  for (int a = 0; a < 3; ++a) {
    for (const DispersionFigures& d : s.axes[a].value_or(AxisFigures{}).dispersion) {
      std::string text =
          fmt::format("{} along the flow, {} across", estimate_text(d.longitudinal), estimate_text(d.transverse));
      if (!d.settled) text += ", not settled";
      if (d.from_breakthrough) text += fmt::format("; {} from breakthrough", rounded(*d.from_breakthrough, 3));
      rows.push_back({fmt::format("Dispersion / D, {}, Pe {:g}", "xyz"[a], d.peclet), text});
    }
  }
}

void add_principal(std::vector<Row>& rows, const char* name, const std::optional<Tensor>& tensor, const char* unit) {
  if (!tensor) return;
  const auto dimensions = static_cast<int>(tensor->principal.size());
  for (int i = 0; i < dimensions; ++i) {
    Vec3 direction = tensor->principal[i].direction;
    for (int a = 0; a < 3; ++a) direction[a] = std::round(1000 * direction[a]) / 1000 + 0.0;
    rows.push_back(
        {fmt::format("Principal {} {}", name, i + 1),
         fmt::format("{:.4g} {} along ({})", tensor->principal[i].value, unit, format_vector(direction, dimensions))});
  }
}

std::vector<Row> csv_cells(const ScanFigures& s) {
  std::vector<Row> cells{
      {"scan", io::csv_text(s.file)}, {"status", status_name(s.status)}, {"pore", io::csv_text(s.choice)}};
  using Number = std::optional<double>;
  const auto add = [&](const std::string& name, Number value) {
    cells.push_back({name, value && s.refusal.empty() ? fmt::format("{:.8g}", *value) : ""});
  };
  for (int a = 0; a < 3; ++a) add(fmt::format("voxels_{}", "xyz"[a]), s.grid.cells[a]);
  add("voxel", s.grid.cell_size), add("porosity", s.porosity), add("connected_porosity", s.connected_porosity);
  add("specific_surface", s.specific_surface), add("median_pore_diameter", s.diameters ? s.diameters->d50 : Number{});
  for (int a = 0; a < 3; ++a) {
    const AxisFigures f = s.axes[a].value_or(AxisFigures{});
    const auto add_axis = [&](const char* name, Number value) { add(fmt::format("{}_{}", name, "xyz"[a]), value); };
    add_axis("percolates", s.axes[a] ? f.percolates : Number{});
    add_axis("throat_diameter", f.throat_diameter);
    add_axis("tortuosity", f.tortuosity);
    add_axis("formation_factor", f.diffusion && f.tortuosity ? 1 / f.diffusion->column[a] : Number{});
    add_axis("permeability", f.flow ? f.flow->column[a] : Number{});
    add_axis("permeability_millidarcy", f.flow ? f.flow->column[a] / millidarcy : Number{});
  }
  return cells;
}

}  // namespace

std::string format_share(double share) { return rounded(100 * share, 2) + '%'; }

std::optional<Tensor> ScanFigures::tensor(std::optional<Response> AxisFigures::* response, double factor) const {
  PerAxis<std::optional<Response>> known;
  for (int a = 0; a < grid.dimensions; ++a) known[a] = axes[a].value_or(AxisFigures{}).*response;
  const auto count = std::ranges::count_if(known, [](const auto& each) { return each.has_value(); });
  if (!periodic || count == 0) return std::nullopt;
  Tensor t;
  for (int i = 0; i < grid.dimensions; ++i) {
    for (int j = 0; j < grid.dimensions; ++j) {
      double sum = 0, terms = 0;
      if (const auto& along = known[i]) sum += along->column[j], ++terms;
      if (const auto& along = known[j]) sum += along->column[i], ++terms;
      t.rows[i][j] = terms > 0 ? factor * sum / terms : std::numeric_limits<double>::quiet_NaN();
    }
  }
  if (count == grid.dimensions) t.principal = linalg::principal_axes(t.rows, grid.dimensions);
  return t;
}

std::vector<Row> headline_rows(const ScanFigures& s) {
  std::vector<Row> rows{{"Porosity", fmt::format("{:.2f}% (pore: {})", 100 * s.porosity, s.choice)}};
  add_by_axis(rows, "Tortuosity factor", s,
              [](const AxisFigures& f, int) { return f.diffusion ? tortuosity_text(f.tortuosity) : Text{}; });
  add_by_axis(rows, "Permeability, mD", s,
              [](const AxisFigures& f, int a) { return f.flow ? rounded(f.flow->column[a] / millidarcy, 4) : Text{}; });
  return rows;
}

std::vector<Row> headline_rows(const PoresSummary& summary) {
  if (summary.scans.front().folder.empty()) return headline_rows(summary.scans.front());
  std::vector<Row> rows;
  for (const ScanFigures& scan : summary.scans) {
    std::vector<std::string> parts;
    for (const Row& row : headline_rows(scan)) parts.push_back(row.label + ": " + row.value);
    rows.push_back({scan.folder, scan.refusal.empty() ? fmt::format("{}", fmt::join(parts, "; ")) : "refused"});
  }
  return rows;
}

std::vector<Row> detail_rows(const PoresSummary& summary) {
  std::vector<Row> rows;
  if (summary.scans.front().folder.empty()) {
    const ScanFigures& s = summary.scans.front();
    add_by_axis(rows, "Connected porosity", s, [](const AxisFigures& f, int) {
      return Text{f.percolates ? fmt::format("{:.2f}%", 100 * f.connected_porosity) : "blocked"};
    });
    if (!summary.dry_run) add_structure(rows, s), add_diffusion(rows, s), add_flow(rows, s);
    add_principal(rows, "diffusivity", s.tensor(&AxisFigures::diffusion, s.diffusivity), "m\u00b2/s");
    add_principal(rows, "permeability", s.tensor(&AxisFigures::flow, 1 / millidarcy), "mD");
    rows.push_back(
        {"Sample", fmt::format("{} voxels of {}, {}", format_cells(as_vector(s.grid.cells), s.grid.dimensions),
                               length_text(s.grid.cell_size), s.periodic ? "periodic" : "with sealed sides")});
  }
  if (summary.dry_run) rows.push_back({"Memory", format_bytes(summary.memory_bytes)});
  const std::string time =
      summary.seconds < 10 ? fmt::format("{:.2g} s", summary.seconds) : format_duration(summary.seconds);
  rows.push_back({summary.dry_run ? "Estimated time" : "Time", fmt::format("{} on {}", time, summary.device)});
  return rows;
}

std::string to_csv(const PoresSummary& summary) {
  std::string text;
  const auto add_line = [&](const ScanFigures& scan, std::string Row::* part) {
    for (const Row& cell : csv_cells(scan)) text += cell.*part + ',';
    text.back() = '\n';
  };
  add_line({}, &Row::label);
  for (const ScanFigures& scan : summary.scans) add_line(scan, &Row::value);
  return text;
}

}  // namespace tailrace::report
