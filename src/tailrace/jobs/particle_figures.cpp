#include "tailrace/jobs/particle_figures.hpp"

#include <fmt/format.h>

#include <numbers>

#include "tailrace/case/equation.hpp"
#include "tailrace/simulation/particle_setup.hpp"

namespace tailrace::jobs {
namespace {

using report::ParticleSummary;
using simulation::at;
using simulation::ParticleSimulation;

std::vector<std::string> early_doubts(ParticleSimulation& simulation, const ParticleSummary& summary) {
  const particles::Settings& s = simulation.cloud().settings();
  std::vector<std::string> warnings =
      simulation.lattice() != nullptr ? simulation.lattice()->warnings() : simulation.domain().warnings;
  const double end = s.step * static_cast<double>(simulation.schedule().limit);
  for (std::size_t i = 0; i < s.reactions.size(); ++i) {
    const particles::Reaction& r = s.reactions[i];
    // Exact for a lone decay; but what it makes can react only in the next step.
    if (r.reactants.size() == 1 && r.rate * s.step > 0.1 && (!r.products.empty() || s.reactions.size() > 1)) {
      warnings.push_back(fmt::format(
          "{}{} is too fast for the step, which slows it or what follows it; set step = {:.2g} or less in [time]",
          at(r.place), summary.reactions[i].equation, 0.02 / r.rate));
    }
  }
  for (const particles::Release& release : s.releases) {
    if (release.start > end) warnings.push_back(at(release.place) + "this release comes after the end");
  }
  const auto supplies = [](const particles::Release& r) { return r.count > 0 || r.rate > 0 || r.concentration > 0; };
  const auto creates = [](const particles::Reaction& r) { return r.reactants.empty() && r.rate > 0; };
  if (std::ranges::none_of(s.releases, supplies) && std::ranges::none_of(s.reactions, creates))
    warnings.emplace_back("there are no molecules; give a species some particles, or add a [[release]]");
  return warnings;
}

/// A rate constant holds for a pair that is alone within its reach.
std::vector<std::string> crowding_doubts(const ParticleSummary& summary, const particles::Settings& s,
                                         const simulation::ParticleHistory& history) {
  std::vector<std::string> warnings;
  for (std::size_t i = 0; i < s.reactions.size(); ++i) {
    const particles::Reaction& r = s.reactions[i];
    const std::optional<double> radius = summary.reactions[i].binding_radius;
    if (!radius || r.radius) continue;
    const double most =
        std::max(std::ranges::max(history.counts(r.reactants[0])), std::ranges::max(history.counts(r.reactants[1])));
    const double filled = most * 4 / 3 * std::numbers::pi * std::pow(*radius, 3) / summary.fluid_volume;
    if (filled < 0.05) continue;
    warnings.push_back(fmt::format(
        "{}the binding spheres of {} fill {:.0f}% of the fluid, so it departs from mass action; take a shorter "
        "step, or check the rate and the numbers",
        at(r.place), summary.reactions[i].equation, 100 * filled));
  }
  return warnings;
}

}  // namespace

ParticleSummary describe_particles(ParticleSimulation& simulation) {
  const Case& c = simulation.description();
  particles::Cloud& cloud = simulation.cloud();
  const particles::Settings& settings = cloud.settings();
  const std::vector<std::string> names = settings.names();
  ParticleSummary s;
  s.device = name(simulation.device()), s.hardware = describe(simulation.device());
  s.generator = random::generator_names[static_cast<int>(settings.noise.generator)], s.seed = settings.noise.seed;
  s.time_step = settings.step;
  s.memory_bytes = static_cast<double>(buffer_bytes);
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
  summary.memory_bytes = static_cast<double>(buffer_bytes);
  for (std::size_t i = 0; i < count; ++i) {
    const particles::Census& last = history.censuses[history.censuses.size() - count + i];
    summary.species[i] = {summary.species[i].name, last.count, cloud.released(static_cast<int>(i)),
                          last.mean_displacement, history.mean_square_displacements(i).back()};
  }
  const std::vector<std::string> surfaces = surface_names(simulation.description(), simulation.domain());
  std::vector<std::int64_t> left(count);
  for (const particles::Exit& exit : cloud.exits()) {
    summary.exits.push_back({surfaces[exit.surface], summary.species[exit.species].name,
                             exit.fate == particles::Fate::absorbed, exit.count, exit.mean_age, exit.age_variance});
    left[exit.species] += exit.count;
  }

  std::vector<std::string> warnings = crowding_doubts(summary, cloud.settings(), history);
  for (std::size_t i = 0; i < count; ++i) {
    const ParticleSummary::Species& each = summary.species[i];
    if (left[i] == 0 || 100 * each.count < left[i]) continue;
    warnings.push_back(
        fmt::format("{:.3g}% of {} has not left yet, so the mean times, which count only what has, are too short",
                    100.0 * static_cast<double>(each.count) / static_cast<double>(each.count + left[i]), each.name));
  }
  return warnings;
}

}  // namespace tailrace::jobs
