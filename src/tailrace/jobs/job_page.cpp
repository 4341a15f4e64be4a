#include "tailrace/jobs/job_page.hpp"

#include <fmt/format.h>

#include <ranges>

#include "tailrace/report/page.hpp"
#include "tailrace/simulation/figures.hpp"

namespace tailrace::jobs {
namespace {

using simulation::Sample;

constexpr const char *first_color = "#2670c4", *lift_color = "#c4383a";
constexpr std::size_t most_plots = 4;  ///< of ports, probes or lines; the tables have all

/// A start that is `violent` does not count towards the scale.
void plot_over_time(report::Page& page, const Results& r, std::string label, const std::vector<double>& values,
                    bool violent = true, const char* color = first_color) {
  const std::vector<double> time = r.history.series(&Sample::time);
  page.plot({.x_label = "time (s)",
             .y_label = std::move(label),
             .x = time,
             .y = values,
             .color = color,
             .fit_from = violent ? 0.125 * time.back() : 0,
             .shade_from = violent ? r.summary.figures.averaged_from : std::nullopt,
             .marker = {}});
}

void add_force_history(report::Page& page, const Results& r) {
  page.heading("Force history");
  page.paragraph(fmt::format(
      "Each coefficient is a force {}.{}",
      r.summary.grid.dimensions == 2 ? "per span over \u00bd \u03c1 U\u00b2 L" : "over \u00bd \u03c1 U\u00b2 A",
      r.averages ? " Averages come from the shaded part. Their uncertainty is that of the averaging alone: "
                   "it leaves out resolution and blockage."
                 : ""));
  const auto [drag, lift] = coefficients(r.simulation, r.history, force_scale(r.simulation, r.summary.reference_speed));
  plot_over_time(page, r, "drag coefficient", drag);
  plot_over_time(page, r, "lift coefficient", lift, true, lift_color);
}

void add_spectrum(report::Page& page, const report::Summary& summary, const simulation::Spectrum& spectrum) {
  const std::optional<report::Estimate>& peak = summary.figures.strouhal;
  const double highest = peak ? 4 * peak->value : 1;
  std::vector<double> strouhal;
  for (const double frequency : spectrum.frequency) {
    if (!strouhal.empty() && strouhal.back() > highest) break;
    strouhal.push_back(frequency * summary.reference_length / summary.reference_speed.value_or(1));
  }
  page.heading("Spectrum of the lift");
  if (summary.figures.steady) page.paragraph("The flow is steady: what shows here is the fading trace of the start.");
  report::Plot plot;
  plot.x_label = "Strouhal number, f L / U";
  plot.y_label = "amplitude";
  plot.x = strouhal;
  plot.y = std::span(spectrum.amplitude).first(strouhal.size());
  plot.color = lift_color;
  if (peak) plot.marker = peak->value;
  page.plot(plot);
}

void add_histories(report::Page& page, const Results& r) {
  const Case& c = r.simulation.description();
  if (!c.output.kinetic_energy && c.probes.empty() && r.job.blockage) return;
  page.heading("Histories");
  if (c.output.kinetic_energy)
    plot_over_time(page, r, "kinetic energy (J/kg)", r.history.series(&Sample::kinetic_energy), false);
  for (std::size_t p = 0; p < std::min(r.summary.ports.size(), r.job.blockage ? 0 : most_plots); ++p) {
    const auto& [name, type, area, flow] = r.summary.ports[p];
    if (type == "pressure" || type == "outflow") {
      plot_over_time(page, r, fmt::format("flow out at {} (m{}/s)", name, c.grid.dimensions == 2 ? "\u00b2" : "\u00b3"),
                     r.history.series([&](const Sample& s) { return -s.ports[p].flow_rate; }));
    } else if (type != "wall") {
      plot_over_time(page, r, fmt::format("pressure at {} (Pa)", name),
                     r.history.series([&](const Sample& s) { return s.ports[p].pressure; }));
    }
  }
  for (std::size_t p = 0; p < std::min(c.probes.size(), most_plots); ++p) {
    plot_over_time(page, r, fmt::format("pressure at probe {} (Pa)", p + 1),
                   r.history.series([&](const Sample& s) { return s.probes[p].pressure; }));
  }
}

void add_lines(report::Page& page, const std::vector<LinePlot>& lines) {
  if (!lines.empty()) page.heading("Lines");
  for (const LinePlot& plot : lines) {
    page.plot({.x_label = fmt::format("distance along {} (m)", plot.line),
               .y_label = plot.velocity.name + " (m/s)",
               .x = plot.distances,
               .y = plot.velocity.values,
               .shade_from = {},
               .marker = {}});
  }
}

}  // namespace

std::vector<LinePlot> line_plots(simulation::Simulation& simulation) {
  const Case& c = simulation.description();
  if (c.lines.empty()) return {};
  const std::vector<Field> fields = simulation.fields();
  std::vector<LinePlot> plots;
  for (const Case::Line& line : c.lines | std::views::take(most_plots)) {
    std::vector<io::Column> columns = line_columns(simulation, line, fields);
    const auto swing = [](const io::Column& column) {
      const auto [low, high] = std::ranges::minmax(column.values);
      return column.name.starts_with("velocity") ? high - low : -1;
    };
    for (io::Column& column : columns)
      std::ranges::replace_if(column.values, [](double v) { return std::isnan(v); }, 0.0);
    plots.push_back({line.name, columns[0].values, *std::ranges::max_element(columns, {}, swing)});
  }
  return plots;
}

std::string job_page(const Results& r) {
  const report::Summary& summary = r.summary;
  const std::optional<double> reynolds = summary.reynolds();
  report::Page page(r.job.description.name,
                    fmt::format("{}-dimensional flow{}{}", summary.grid.dimensions == 2 ? "Two" : "Three",
                                reynolds ? " at Reynolds number " + report::format_number(*reynolds) : "",
                                r.job.blockage ? ", from left to right" : ""));
  page.warnings(summary.warnings);
  page.headlines(headline_rows(summary));
  page.media(r.folder / r.stills[0].file, r.stills[0].description);
  if (r.history.size() >= 2) {
    if (summary.has_obstacle) add_force_history(page, r);
    if (r.averages && !r.averages->spectrum.frequency.empty() && summary.has_obstacle)
      add_spectrum(page, summary, r.averages->spectrum);
    add_histories(page, r);
  }
  add_lines(page, r.lines);
  page.heading(summary.grid.dimensions == 2 ? "Speed and pressure" : "Slices");
  for (const simulation::Picture& still : r.stills | std::views::drop(1))
    page.media(r.folder / still.file, still.description);
  if (!r.movie.empty()) {
    page.heading("Movie");
    page.media(r.folder / r.movie, "Vorticity from the start");
  }
  page.heading("Details");
  for (const std::string& note : r.job.remarks.notes) page.paragraph(note + '.');
  std::vector<report::Row> rows = detail_rows(summary);
  rows.push_back({"Hardware", summary.hardware});
  page.table(rows);
  return page.html();
}

}  // namespace tailrace::jobs
