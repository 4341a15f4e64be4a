#pragma once

#include <fmt/format.h>

#include "support/cases.hpp"
#include "support/statistics.hpp"
#include "tailrace/jobs/particle_job.hpp"
#include "tailrace/simulation/particle_simulation.hpp"

namespace tailrace::test {

/// Runs cases with molecules on each device.
class MoleculeRunner : public CaseRunner {
 protected:
  /// The molecules of a case at time 0, in its steady flow if it has one. They last until the next call.
  particles::Cloud& start(const std::string& text);
  /// … and at its end.
  particles::Cloud& finish(const std::string& text) {
    start(text);
    EXPECT_FALSE(simulation->advance(simulation->schedule().limit));
    return simulation->cloud();
  }

  /// With all its files, in `out`.
  report::ParticleSummary run_whole(const std::string& text) {
    report::ParticleSummary summary = run_job(jobs::ParticleJob{plan(text)}, device, {out, true});
    EXPECT_EQ(summary.status, report::Status::ok) << summary.failure;
    return summary;
  }

  double count(int species) { return static_cast<double>(simulation->cloud().census(species).count); }

  std::unique_ptr<simulation::ParticleSimulation> simulation;
};

}  // namespace tailrace::test
