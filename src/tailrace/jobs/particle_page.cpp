#include <fmt/format.h>

#include <numeric>

#include "tailrace/jobs/frozen_flow.hpp"
#include "tailrace/jobs/particle_figures.hpp"
#include "tailrace/report/page.hpp"
#include "tailrace/simulation/particle_recorder.hpp"

namespace tailrace::jobs {
namespace {

using report::curve;
using report::Plot;

/// How many had left by each of `ages`, from the bins of a column.
std::vector<double> left_by(std::span<const double> ages, std::span<const io::Column> table, const io::Column& counts) {
  std::vector<double> sums(ages.size());
  for (std::size_t i = 0; i < ages.size(); ++i) {
    for (std::size_t bin = 0; bin < counts.values.size(); ++bin) {
      const double from = table[0].values[bin], to = table[1].values[bin];
      sums[i] += counts.values[bin] * std::clamp((ages[i] - from) / (to - from), 0.0, 1.0);
    }
  }
  return sums;
}

void add_ages(report::Page& page, const report::ParticleSummary& summary, std::span<const io::Column> table) {
  constexpr int bins = 100;
  const double width = table[1].values.back() / bins;
  std::vector<double> edges(bins + 1), middles(bins);
  for (int i = 0; i <= bins; ++i) edges[i] = i * width;
  for (int i = 0; i < bins; ++i) middles[i] = (i + 0.5) * width;
  Plot density{.x_label = "age (s)", .y_label = "density (1/s)", .x = middles};
  Plot cumulative{.x_label = "age (s)", .y_label = "share that has left", .x = edges};
  for (std::size_t species = 0; species < summary.species.size(); ++species) {
    const std::string& name = summary.species[species].name;
    std::vector<double> shares(edges.size());
    for (const io::Column& column : table.subspan(2)) {
      if (column.name == name + "_absorbed" || column.name == name + "_carried_out")
        std::ranges::transform(shares, left_by(edges, table, column), shares.begin(), std::plus());
    }
    const double total = shares.back();
    if (total == 0) continue;
    for (double& share : shares) share /= total;
    std::vector<double> slopes(bins);
    for (int i = 0; i < bins; ++i) slopes[i] = (shares[i + 1] - shares[i]) / width;
    density.curves.push_back(curve(name, species, slopes));
    cumulative.curves.push_back(curve(name, species, shares));
  }
  page.heading("Residence and first-passage times");
  page.paragraph("The ages at which molecules were carried out or absorbed, as shares of all that have left.");
  page.plot(density);
  page.plot(cumulative);
}

}  // namespace

std::string particle_page(const std::string& title, const report::ParticleSummary& summary,
                          const simulation::ParticleHistory& history, std::span<const io::Column> ages,
                          const std::filesystem::path& folder, const std::string& movie) {
  report::Page page(title, fmt::format("Molecules in {}D, after {:.6g} s", summary.grid.dimensions, summary.time()));
  page.warnings(summary.warnings);
  page.headlines(headline_rows(summary));
  const std::filesystem::path picture = folder / (movie.empty() ? simulation::file::still : movie);
  if (std::filesystem::exists(picture))
    page.media(picture, summary.grid.dimensions == 3 ? "The molecules, seen along z" : "The molecules");

  Plot counts{.x_label = "time (s)", .y_label = "molecules", .x = history.times};
  Plot spread{.x_label = "time (s)", .y_label = "mean square (m\u00b2)", .x = history.times};
  for (std::size_t i = 0; i < summary.species.size() && !history.times.empty(); ++i) {
    counts.curves.push_back(curve(summary.species[i].name, i, history.counts(i)));
    spread.curves.push_back(curve(summary.species[i].name, i, history.mean_square_displacements(i)));
  }
  if (history.times.size() > 1) {
    page.heading("Counts");
    page.plot(counts);
    page.heading("Mean square displacement");
    page.paragraph("Of the molecules that are there at each time, from where each began.");
    page.plot(spread);
  }
  if (!ages.empty()) add_ages(page, summary, ages);
  if (summary.flow) add_frozen_flow(page, *summary.flow);
  page.heading("Details");
  page.table(detail_rows(summary));
  return page.html();
}

}  // namespace tailrace::jobs
