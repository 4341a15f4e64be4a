#include "tailrace/jobs/pores_page.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tailrace/jobs/pores_plan.hpp"
#include "tailrace/report/page.hpp"

namespace tailrace::jobs {
namespace {

using report::curve;
using report::Page;

std::vector<double> scaled(std::vector<double> values, double factor) {
  for (double& value : values) value *= factor;
  return values;
}

void add_definitions(Page& page, bool periodic) {
  page.heading("Definitions");
  page.paragraph(periodic ? "The sample is repeated along every axis, and driven by a uniform gradient."
                          : "The sides are sealed. Concentration and pressure are given on the two ends, half a voxel "
                            "outside the first and the last layer.");
  page.paragraph(
      "The effective diffusivity is the flux through the whole cross-section, solid included, over the gradient. The "
      "formation factor is the pore's diffusivity over it, and the tortuosity factor is that times the total porosity, "
      "or for the connected value, times the porosity that percolates. Permeability is viscosity times the mean "
      "velocity over the whole sample, over the pressure gradient. A pore's diameter is that of the largest ball that "
      "holds it, and the throat's that of the largest ball that gets through. The axes are those of the file: x along "
      "a row, y down the picture and z through the pages.");
}

void add_tensor(Page& page, const char* title, const std::optional<report::Tensor>& tensor) {
  if (!tensor || tensor->principal.empty()) return;
  const auto dimensions = static_cast<int>(tensor->principal.size());
  std::vector<report::Row> rows;
  rows.reserve(dimensions);
  for (int a = 0; a < dimensions; ++a)
    rows.push_back({{"xyz"[a]}, report::format_vector(tensor->rows[a], dimensions, 4)});
  page.heading(title);
  page.table(rows);
}

/// The value, and its estimated error, step by step.
void add_convergence(Page& page, const std::vector<io::Column>& table, const char* label, double factor) {
  if (table.empty()) return;
  const std::vector<double>& steps = table[0].values;
  page.plot({.x_label = table[0].name,
             .y_label = label,
             .x = steps,
             .y = scaled(table[1].values, factor),
             .fit_from = steps.back() / 4});
  page.plot({.x_label = table[0].name,
             .y_label = "its estimated error, as a share",
             .x = steps,
             .y = table[2].values,
             .color = "#b4500f",
             .log_y = true});
}

void add_dispersion(Page& page, const AxisSection& section) {
  const char letter = "xyz"[section.axis];
  if (const std::vector<io::Column>& table = section.tables.dispersion; !table.empty() && table[0].values.size() > 1) {
    page.heading(fmt::format("Dispersion along {}", letter));
    page.paragraph(
        "Over the molecular diffusivity. The P\u00e9clet number is on the mean pore velocity and the hydraulic "
        "diameter.");
    page.plot({.x_label = "P\u00e9clet number",
               .y_label = "dispersion / D",
               .x = table[0].values,
               .curves = {curve("longitudinal", 0, table[1].values), curve("transverse", 1, table[3].values)},
               .log_x = true,
               .log_y = true});
  }
  if (section.tables.breakthrough.size() < 2) return;
  report::Plot plot{
      .x_label = "pore volumes", .y_label = "share that has arrived", .x = section.tables.breakthrough[0].values};
  for (std::size_t i = 1; i < section.tables.breakthrough.size(); ++i) {
    const std::string& name = section.tables.breakthrough[i].name;
    plot.curves.push_back(
        curve(fmt::format("Pe {}", name.substr(name.find('_') + 1)), i - 1, section.tables.breakthrough[i].values));
  }
  page.heading(fmt::format("Breakthrough along {}", letter));
  page.plot(plot);
}

void add_axis(Page& page, const AxisSection& section) {
  const char letter = "xyz"[section.axis];
  if (!section.concentration.empty()) {
    page.heading(fmt::format("Diffusion along {}", letter));
    page.media(section.concentration, "The concentration in the middle layer");
    add_convergence(page, section.tables.tortuosity, "tortuosity factor", 1);
  }
  if (!section.flow.empty()) {
    page.heading(fmt::format("Flow along {}", letter));
    page.media(section.flow, "The velocity in the middle layer");
    if (!section.paths.empty()) page.media(section.paths, "The highest velocity along each line of sight");
    add_convergence(page, section.tables.permeability, "permeability (mD)", 1 / report::millidarcy);
  }
  add_dispersion(page, section);
}

}  // namespace

std::string scan_page(const report::PoresSummary& summary, const PageContents& contents) {
  const report::ScanFigures& scan = summary.scans.front();
  Page page(scan_name(scan.file), "The pore space, and what passes through it");
  page.warnings(summary.warnings);
  page.headlines(headline_rows(summary));
  page.table(detail_rows(summary));
  add_tensor(page, "Permeability tensor, mD", scan.tensor(&report::AxisFigures::flow, 1 / report::millidarcy));
  add_tensor(page, "Effective diffusivity tensor, over the pore's", scan.tensor(&report::AxisFigures::diffusion));
  page.heading("Slices");
  for (const std::filesystem::path& slice : contents.slices) page.media(slice, "A middle layer; the solid is black");
  if (!contents.diameters.empty() && contents.diameters[0].values.size() > 1) {
    page.heading("Pore sizes");
    page.plot({.x_label = "diameter (\u00b5m)",
               .y_label = "share of the pore volume up to that diameter",
               .x = scaled(contents.diameters[0].values, 1e6),
               .y = contents.diameters[1].values});
  }
  for (const AxisSection& section : contents.axes) add_axis(page, section);
  add_definitions(page, scan.periodic);
  return page.html();
}

std::string batch_page(const report::PoresSummary& summary) {
  Page page(fmt::format("{} scans", summary.scans.size()), "pores.csv has a row for each");
  page.warnings(summary.warnings);
  page.table(detail_rows(summary));
  for (const report::ScanFigures& scan : summary.scans) {
    page.heading(scan.folder);
    if (!scan.refusal.empty()) {
      page.paragraph("It was refused.");
      continue;
    }
    page.table(headline_rows(scan));
    page.link("Its report", fmt::format("{}/{}", scan.folder, simulation::file::report));
  }
  add_definitions(page, std::ranges::any_of(summary.scans, &report::ScanFigures::periodic));
  return page.html();
}

}  // namespace tailrace::jobs
