#include "tailrace/jobs/tunnel_page.hpp"

#include <fmt/format.h>

#include "tailrace/report/page.hpp"
#include "tailrace/simulation/recorder.hpp"

namespace tailrace::jobs {
namespace {

constexpr const char* lift_color = "#b22a2c";

void add_force_history(report::Page& page, const simulation::History& history,
                       const std::optional<simulation::Averages>& averages) {
  const std::vector<double>& time = history.time();
  if (time.size() < 2) return;
  page.heading("Force history");
  page.paragraph(
      "Each coefficient is a force per span over \u00bd \u03c1 U\u00b2 L. Averages come from the shaded part. "
      "Their uncertainty is that of the averaging alone: it leaves out resolution and blockage.");
  report::Plot plot;
  plot.x_label = "time (s)";
  plot.x = time;
  plot.fit_from = 0.125 * time.back();
  if (averages) plot.shade_from = time[averages->first_sample];
  plot.y_label = "drag coefficient";
  plot.y = history.drag_coefficient();
  page.plot(plot);
  plot.y_label = "lift coefficient";
  plot.y = history.lift_coefficient();
  plot.color = lift_color;
  page.plot(plot);
}

void add_spectrum(report::Page& page, const report::Summary& summary, const simulation::Spectrum& spectrum) {
  const std::optional<report::Estimate>& peak = summary.figures.strouhal;
  const double highest = peak ? 4 * peak->value : 1;
  std::vector<double> strouhal;
  for (const double frequency : spectrum.frequency) {
    if (!strouhal.empty() && strouhal.back() > highest) break;
    strouhal.push_back(frequency * summary.reference_length / summary.reference_speed);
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

}  // namespace

std::string tunnel_page(const Tunnel& tunnel, const report::Summary& summary, const simulation::History& history,
                        const std::optional<simulation::Averages>& averages, const std::filesystem::path& folder,
                        const std::string& movie) {
  report::Page page(tunnel.description.name,
                    fmt::format("Two-dimensional flow at Reynolds number {}, from left to right",
                                report::format_number(summary.reynolds)));
  page.warnings(summary.warnings);
  page.headlines(headline_rows(summary));
  page.media(folder / simulation::file::picture, "Vorticity at the end of the run");
  add_force_history(page, history, averages);
  if (averages && !averages->spectrum.frequency.empty()) add_spectrum(page, summary, averages->spectrum);
  if (!movie.empty()) {
    page.heading("Movie");
    page.media(folder / movie, "Vorticity from the start");
  }
  page.heading("Details");
  for (const std::string& note : tunnel.notes) page.paragraph(note + '.');
  std::vector<report::Row> rows = detail_rows(summary);
  rows.push_back({"Hardware", summary.hardware});
  page.table(rows);
  return page.html();
}

}  // namespace tailrace::jobs
