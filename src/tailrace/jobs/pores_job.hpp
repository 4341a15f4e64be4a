// `tailrace pores`, from its scans to its results.
#pragma once

#include "tailrace/jobs/job.hpp"
#include "tailrace/jobs/pores_plan.hpp"
#include "tailrace/report/pores_summary.hpp"

namespace tailrace::jobs {

/// One scan that is refused throws InputError. Of several it is only marked, and the others are measured.
[[nodiscard]] report::PoresSummary run_job(const PoresPlan& plan, const Device& device, const Destination& destination,
                                           const simulation::Observer& observer = {});

/// Draws the first scan and estimates the cost of all. Earlier results stay.
[[nodiscard]] report::PoresSummary preview_job(const PoresPlan& plan, const Device& device,
                                               const Destination& destination,
                                               const simulation::Observer& observer = {});

}  // namespace tailrace::jobs
