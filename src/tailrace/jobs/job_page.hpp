#pragma once

#include "tailrace/jobs/job.hpp"
#include "tailrace/simulation/averages.hpp"

namespace tailrace::jobs {

/// The component of the velocity that varies most along a line. Inside solids it is zero.
struct LinePlot {
  std::string line;
  std::vector<double> distances;
  io::Column velocity;
};

/// Of the lines that the page shows. All ranks call it.
[[nodiscard]] std::vector<LinePlot> line_plots(simulation::Simulation& simulation);

/// The stills, and the movie if its name is not empty, already lie in `folder`.
struct Results {
  const Job& job;
  const report::Summary& summary;
  const simulation::Simulation& simulation;
  const simulation::History& history;
  const std::optional<simulation::Averages>& averages;
  const std::vector<simulation::Picture>& stills;
  const std::vector<LinePlot>& lines;
  std::filesystem::path folder;
  std::string movie;
};

/// The text of report.html.
[[nodiscard]] std::string job_page(const Results& results);

}  // namespace tailrace::jobs
