#include "tailrace/jobs/particle_figures.hpp"

#include "tailrace/case/equation.hpp"
#include "tailrace/jobs/particle_doubts.hpp"
#include "tailrace/simulation/particle_setup.hpp"

namespace tailrace::jobs {

using report::ParticleSummary;
using simulation::ParticleSimulation;

double memory_held(const Device& device) { return static_cast<double>(ranks(device).total(buffer_bytes())); }

ParticleSummary describe_particles(ParticleSimulation& simulation) {
  const Case& c = simulation.description();
  particles::Cloud& cloud = simulation.cloud();
  const particles::Settings& settings = cloud.settings();
  const std::vector<std::string> names = settings.names();
  ParticleSummary s;
  s.device = name(simulation.device()), s.hardware = describe(simulation.device());
  s.generator = random::generator_names[static_cast<int>(settings.noise.generator)], s.seed = settings.noise.seed;
  s.time_step = settings.step;
  s.memory_bytes = memory_held(simulation.device());
  s.grid = c.grid;
  s.solid_cells = c.grid.cells.count() - simulation.domain().voxels.fluid_cells();
  s.fluid_volume = simulation.vessel().volume();
  for (int i = 0; i < std::ssize(names); ++i)
    s.species.push_back({names[i], cloud.census(i).count, cloud.released(i), {}});
  for (std::size_t i = 0; i < settings.reactions.size(); ++i) {
    const particles::Reaction& r = settings.reactions[i];
    s.reactions.push_back(
        {to_text({r.reactants, r.products}, names), cloud.radii()[i].binding, cloud.radii()[i].unbinding});
  }
  s.warnings = early_doubts(simulation, s);
  return s;
}

std::vector<std::string> add_particle_figures(ParticleSummary& summary, ParticleSimulation& simulation,
                                              const simulation::ParticleHistory& history) {
  const particles::Cloud& cloud = simulation.cloud();
  const std::size_t count = summary.species.size();
  summary.steps = std::llround(history.times.back() / summary.time_step);
  summary.memory_bytes = memory_held(simulation.device());
  for (std::size_t i = 0; i < count; ++i) {
    const particles::Census& last = history.censuses[history.censuses.size() - count + i];
    summary.species[i] = {summary.species[i].name, last.count, cloud.released(static_cast<int>(i)),
                          last.mean_displacement, history.mean_square_displacements(i).back()};
  }
  const std::vector<std::string> surfaces = surface_names(simulation.description(), simulation.domain());
  for (const particles::Exit& exit : cloud.exits()) {
    summary.exits.push_back({surfaces[exit.surface], summary.species[exit.species].name,
                             exit.fate == particles::Fate::absorbed, exit.count, exit.mean_age, exit.age_variance});
  }
  return late_doubts(simulation, summary, history);
}

}  // namespace tailrace::jobs
