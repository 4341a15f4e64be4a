// A case with molecules, on its way to its results.
#pragma once

#include "tailrace/jobs/job.hpp"
#include "tailrace/report/particle_summary.hpp"

namespace tailrace::jobs {

struct ParticleJob {
  Job job;
};

/// Writes all results that there are, also of a run that is interrupted or whose population outgrows its limit.
[[nodiscard]] report::ParticleSummary run_job(const ParticleJob& job, const Device& device,
                                              const Destination& destination,
                                              const simulation::Observer& observer = {});

/// Draws the geometry and estimates the cost from a few steps. Earlier results stay.
[[nodiscard]] report::ParticleSummary preview_job(const ParticleJob& job, const Device& device,
                                                  const Destination& destination,
                                                  const simulation::Observer& observer = {});

}  // namespace tailrace::jobs
