// What is said of a run with molecules: its figures, the doubts about them, and its page.
#pragma once

#include <filesystem>

#include "tailrace/report/particle_summary.hpp"
#include "tailrace/simulation/particle_history.hpp"
#include "tailrace/simulation/particle_simulation.hpp"

namespace tailrace::jobs {

/// In bytes, by all ranks together.
[[nodiscard]] double memory_held(const Device& device);

/// All that is known before the first step.
[[nodiscard]] report::ParticleSummary describe_particles(simulation::ParticleSimulation& simulation);

/// From the last sample, and from the molecules that have left. Returns the doubts that they raise.
[[nodiscard]] std::vector<std::string> add_particle_figures(report::ParticleSummary& summary,
                                                            simulation::ParticleSimulation& simulation,
                                                            const simulation::ParticleHistory& history);

/// `ages` is the table of that name. The pictures lie in `folder`.
[[nodiscard]] std::string particle_page(const std::string& title, const report::ParticleSummary& summary,
                                        const simulation::ParticleHistory& history, std::span<const io::Column> ages,
                                        const std::filesystem::path& folder, const std::string& movie);

}  // namespace tailrace::jobs
