#pragma once

#include "tailrace/jobs/job.hpp"
#include "tailrace/simulation/averages.hpp"

namespace tailrace::jobs {

/// The stills, and the movie if its name is not empty, already lie in `folder`.
struct Results {
  const Job& job;
  const report::Summary& summary;
  simulation::Simulation& simulation;
  const simulation::History& history;
  const std::optional<simulation::Averages>& averages;
  const std::vector<simulation::Picture>& stills;
  std::filesystem::path folder;
  std::string movie;
};

/// The text of report.html.
[[nodiscard]] std::string job_page(const Results& results);

}  // namespace tailrace::jobs
