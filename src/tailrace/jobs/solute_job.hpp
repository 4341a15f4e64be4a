// A case with species that are fields, from its flow to its results.
#pragma once

#include "tailrace/jobs/job.hpp"
#include "tailrace/report/solute_summary.hpp"

namespace tailrace::jobs {

struct SoluteJob {
  Job job;
};

/// Writes all results that there are, also of a run that is interrupted.
[[nodiscard]] report::SoluteSummary run_job(const SoluteJob& job, const Device& device, const Destination& destination,
                                            const simulation::Observer& observer = {});

/// Draws the geometry and estimates the cost. Earlier results stay.
[[nodiscard]] report::SoluteSummary preview_job(const SoluteJob& job, const Device& device,
                                                const Destination& destination,
                                                const simulation::Observer& observer = {});

}  // namespace tailrace::jobs
