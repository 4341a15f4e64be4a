#include "tailrace/jobs/species_files.hpp"

#include <fmt/format.h>

#include <cmath>

#include "tailrace/compute/arrays.hpp"
#include "tailrace/io/file.hpp"
#include "tailrace/io/vtu.hpp"
#include "tailrace/report/page.hpp"
#include "tailrace/simulation/recorder.hpp"

namespace tailrace::jobs {
namespace {

namespace file = simulation::file;

constexpr int most_pictures = 12;
constexpr const char *steps_table = "residuals.csv", *index_name = "fields.pvd";

std::string picture_name(int species) { return fmt::format("species_{}.png", species + 1); }

}  // namespace

SpeciesFiles::SpeciesFiles(const foam::Case& c, SpeciesInput& input, const io::Destination& destination,
                           std::string title)
    : case_(c), input_(input), output_(destination), title_(std::move(title)), history_{{"time", {}}} {
  for (const char* name : {steps_table, index_name, file::summary, file::report}) output_.require_free(name);
  for (int i = 0; i < most_pictures; ++i) output_.require_free(picture_name(i));
  for (int lane = 0; lane < c.settings.solved(); ++lane)
    history_.push_back({"residual_" + c.names[c.settings.species_in(lane)], {}});
}

void SpeciesFiles::record(const species::Report& report) {
  history_[0].values.push_back(case_.clock.time);
  for (int lane = 0; lane < case_.settings.solved(); ++lane)
    history_[lane + 1].values.push_back(report.species[case_.settings.species_in(lane)].initial_residual);
}

void SpeciesFiles::write_vtu() {
  std::vector<io::CellArray> arrays;
  arrays.reserve(case_.names.size());
  for (int i = 0; i < case_.settings.species; ++i) arrays.push_back({case_.names[i], input_.solver->values(i).cells});
  const std::string name = fmt::format("fields/{:05}.vtu", fields_.size());
  const auto write = [&](const std::filesystem::path& path) { io::write_vtu(path, input_.part.mesh(), arrays); };
  if (const Communicator& all = ranks(input_.device); all.several()) {
    output_.write_pieces(name, write, [&] { return io::pvtu_text(name, all.size(), arrays); });
  } else {
    write(output_.folder()->claim(name));
  }
  fields_.push_back({case_.clock.time, output_.opened_as(name)});
  if (output_.folder() != nullptr) io::write_pvd(output_.folder()->claim(index_name), fields_);
}

/// Only a run on one rank keeps results.
void SpeciesFiles::keep_fields() {
  if (!output_.keeps()) return;
  const std::int64_t cells = input_.part.mesh().cells;
  const mesh::Geometry geometry(input_.part.mesh(), input_.device.threads);
  output_.keep("centers", owning(flattened(geometry.centers), {cells, 3}));
  output_.keep("volumes", owning(input_.volumes, {cells}));
  for (int i = 0; i < case_.settings.species; ++i)
    output_.keep(case_.names[i], owning(input_.solver->values(i).cells, {cells}));
}

void SpeciesFiles::write_summary(const report::SpeciesSummary& summary) {
  report::Page page(title_, case_.settings.mixture() ? fmt::format("Transport of {} species", case_.settings.species)
                                                     : "Transport of a scalar");
  page.warnings(summary.warnings);
  page.headlines(headline_rows(summary));
  page.table(detail_rows(summary));
  if (summary.status != report::Status::diverged) {
    const std::string when =
        summary.steady ? fmt::format("iteration {}", summary.steps) : fmt::format("t = {:.6g} s", summary.time);
    for (int i = 0; i < std::min(case_.settings.species, most_pictures); ++i) {
      output_.write(picture_name(i), input_.paint(i, title_, when));
      if (output_.folder() != nullptr)
        page.media(output_.path() / picture_name(i), case_.names[i] + " in a cut through the middle of the mesh");
    }
    output_.feature(picture_name(0));
    keep_fields();
  }
  std::vector<double> highest(history_[0].values.size(), 1e-20);
  for (const io::Column& column : std::span(history_).subspan(1)) {
    for (std::size_t step = 0; step < highest.size(); ++step)
      highest[step] = std::max(highest[step], std::min(column.values[step], 1e20));
  }
  if (highest.size() > 1) {
    page.heading("Change in each step");
    page.plot({.x_label = summary.steady ? "iteration" : "time (s)",
               .y_label = "highest initial residual",
               .x = history_[0].values,
               .y = highest,
               .log_y = true});
  }
  output_.write(steps_table, history_);
  output_.write_text(file::report, page.html());
  output_.write_text(file::summary, to_json(summary));
}

}  // namespace tailrace::jobs
