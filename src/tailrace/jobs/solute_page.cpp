#include "tailrace/jobs/solute_page.hpp"

#include <fmt/format.h>

#include "tailrace/jobs/frozen_flow.hpp"
#include "tailrace/simulation/solute_recorder.hpp"

namespace tailrace::jobs {

void add_curves(report::Page& page, std::span<const report::SoluteFigures> species, std::span<const io::Column> table,
                const std::string& suffix, report::Plot plot) {
  for (std::size_t i = 0; i < species.size(); ++i) {
    const auto column = std::ranges::find(table, species[i].name + suffix, &io::Column::name);
    if (column != table.end() && std::isfinite(column->values.back()))
      plot.curves.push_back(report::curve(species[i].name, i, column->values));
  }
  if (plot.curves.empty()) return;
  plot.x = table[0].values;
  page.plot(plot);
}

void add_solutes(report::Page& page, std::span<const report::SoluteFigures> species, const SoluteRecords& records) {
  if (species.empty()) return;
  page.heading("Concentrations");
  page.paragraph("They are in mM, which is mol/m\u00b3. Those that were given as bare numbers keep their scale.");
  if (!records.movie.empty()) page.media(records.folder / records.movie, species[0].name + " over time");
  for (const report::SoluteFigures& s : species)
    page.media(records.folder / simulation::file::concentration(s.name), "The concentration of " + s.name);
  const auto over_time = [&](const std::string& suffix, const std::string& label) {
    add_curves(page, species, records.table, suffix, {.x_label = "time (s)", .y_label = label, .x = {}});
  };
  over_time("_mean", "mean concentration");
  over_time("_outlet_mean", "concentration at the outlet");
  for (std::size_t p = 1; p <= species[0].probes.size(); ++p)
    over_time(fmt::format("_probe{}", p), fmt::format("concentration at probe {}", p));
}

std::string solute_page(const std::string& title, const report::SoluteSummary& s, const SoluteRecords& records) {
  report::Page page(
      title,
      fmt::format("Species in {}D, {}", s.grid.dimensions,
                  s.steady ? "steady" : fmt::format("after {:.6g} s", static_cast<double>(s.steps) * s.time_step)));
  page.warnings(s.warnings);
  page.headlines(headline_rows(s));
  add_solutes(page, s.species, records);
  if (s.flow) add_frozen_flow(page, *s.flow);
  page.heading("Details");
  page.table(detail_rows(s));
  return page.html();
}

}  // namespace tailrace::jobs
