#pragma once

#include "tailrace/jobs/job.hpp"
#include "tailrace/report/species_summary.hpp"

namespace tailrace::jobs {

struct SpeciesOptions {
  std::filesystem::path folder;  ///< of an OpenFOAM case
  bool terms = false, vtu = false;
  bool from_latest = false;  ///< whatever startFrom says
  bool any_device = false;   ///< lets a small case leave a GPU for the CPU
};

/// If the destination has a folder, it writes the report there, and time folders into the case.
[[nodiscard]] report::SpeciesSummary run_job(const SpeciesOptions& options, const Device& device,
                                             const Destination& destination, const simulation::Observer& observer = {});

/// Checks the whole case, draws its first field, and estimates the cost from a few steps. The case stays as it is.
[[nodiscard]] report::SpeciesSummary preview_job(const SpeciesOptions& options, const Device& device,
                                                 const Destination& destination,
                                                 const simulation::Observer& observer = {});

/// The name of the case's folder.
[[nodiscard]] std::string case_name(const SpeciesOptions& options);

}  // namespace tailrace::jobs
