// What a run with molecules warns of. All ranks call both functions, and get the same.
#pragma once

#include "tailrace/report/particle_summary.hpp"
#include "tailrace/simulation/particle_history.hpp"
#include "tailrace/simulation/particle_simulation.hpp"

namespace tailrace::jobs {

[[nodiscard]] std::vector<std::string> early_doubts(simulation::ParticleSimulation& simulation,
                                                    const report::ParticleSummary& summary);
/// Those that `summary` does not hold yet.
[[nodiscard]] std::vector<std::string> late_doubts(simulation::ParticleSimulation& simulation,
                                                   const report::ParticleSummary& summary,
                                                   const simulation::ParticleHistory& history);

}  // namespace tailrace::jobs
