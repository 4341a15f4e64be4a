// `tailrace mixer`, from its chip to its results.
#pragma once

#include "tailrace/jobs/job.hpp"
#include "tailrace/jobs/mixer_plan.hpp"
#include "tailrace/report/mixer_summary.hpp"

namespace tailrace::jobs {

/// Writes all results that there are, also of a flow that does not become steady.
[[nodiscard]] report::MixerSummary run_job(const MixerPlan& plan, const Device& device, const Destination& destination,
                                           const simulation::Observer& observer = {});

/// Draws the ports, and with inlets estimates the cost. Earlier results stay.
[[nodiscard]] report::MixerSummary preview_job(const MixerPlan& plan, const Device& device,
                                               const Destination& destination,
                                               const simulation::Observer& observer = {});

}  // namespace tailrace::jobs
