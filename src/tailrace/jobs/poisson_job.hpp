#pragma once

#include "tailrace/case/poisson_case.hpp"
#include "tailrace/jobs/job.hpp"
#include "tailrace/report/poisson_summary.hpp"

namespace tailrace::jobs {

/// Writes all results, also of a solve that is interrupted or does not converge.
[[nodiscard]] report::PoissonSummary run_job(const PoissonCase& c, const Device& device, const Destination& destination,
                                             const simulation::Observer& observer = {});

/// Draws the masked and fixed cells, and estimates the cost from a few iterations. Earlier results stay.
[[nodiscard]] report::PoissonSummary preview_job(const PoissonCase& c, const Device& device,
                                                 const Destination& destination,
                                                 const simulation::Observer& observer = {});

/// The case file, or else the first file among the inputs, or else "poisson".
[[nodiscard]] std::filesystem::path main_input(const PoissonCase& c);

}  // namespace tailrace::jobs
