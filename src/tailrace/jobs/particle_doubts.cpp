#include "tailrace/jobs/particle_doubts.hpp"

#include <fmt/format.h>

#include <numbers>
#include <optional>

#include "tailrace/simulation/figures.hpp"

namespace tailrace::jobs {
namespace {

using report::ParticleSummary;
using simulation::at;
using simulation::ParticleSimulation;

bool near_wall(const particles::Vessel& vessel, Vec3 point, double distance) {
  const Box3 box = vessel.bounds();
  const Grid& grid = vessel.voxels.grid();
  for (int side = 0; side < side::count; ++side) {
    const Vec3 probe = point + distance * as_vector(side::outward(side));
    const int axis = side / 2;
    if (probe[axis] < box.low[axis] || probe[axis] >= box.high[axis]) {
      if (vessel.periodic[axis]) continue;
      return true;
    }
    Cell c;
    for (int a = 0; a < 3; ++a)
      c[a] = std::min(static_cast<int>((probe - box.low)[a] / grid.cell_size), grid.cells[a] - 1);
    if (vessel.voxels.solid(c)) return true;
  }
  return false;
}

/// A rate constant holds for a pair that is alone within its reach, in the open. `counts` is by species.
void add_pair_doubts(ParticleSimulation& simulation, const ParticleSummary& summary, const std::vector<double>& counts,
                     std::vector<std::string>& warnings) {
  particles::Cloud& cloud = simulation.cloud();
  const Communicator& all = ranks(simulation.device());
  std::optional<std::vector<particles::Molecule>> drawn;
  for (std::size_t i = 0; i < summary.reactions.size(); ++i) {
    const particles::Reaction& r = cloud.settings().reactions[i];
    const double radius = summary.reactions[i].binding_radius.value_or(0);
    if (radius == 0 || r.radius) continue;
    const std::string spheres = at(r.place) + "the binding spheres of " + summary.reactions[i].equation;
    const double most = std::max(counts[r.reactants[0]], counts[r.reactants[1]]);
    if (most * 4 / 3 * std::numbers::pi * std::pow(radius, 3) > 0.05 * summary.fluid_volume) {
      warnings.push_back(spheres +
                         " fill over 5% of the fluid, so it departs from mass action; take a shorter step, or check "
                         "the rate and the numbers");
    }
    if (!drawn) drawn = cloud.molecules(1e5 / std::max(static_cast<double>(cloud.load()), 1e5));
    const std::vector<particles::Molecule>& sample = *drawn;
    const auto hemmed_in = [&](int species) {
      const auto cut = all.total(std::ranges::count_if(sample, [&](const particles::Molecule& m) {
        return m.species == species && near_wall(simulation.vessel(), m.position, radius / 2);
      }));
      return cut >= 10 && 5 * cut > all.total(std::ranges::count(sample, species, &particles::Molecule::species));
    };
    if (std::ranges::any_of(r.reactants, hemmed_in)) {
      warnings.push_back(fmt::format(
          "{} are cut by walls, which lowers its rate, by half for a molecule on a wall; keep the reactants {:.2g} m "
          "from them, or allow for it in the rate",
          spheres, radius));
    }
  }
}

}  // namespace

std::vector<std::string> early_doubts(ParticleSimulation& simulation, const ParticleSummary& summary) {
  const particles::Settings& s = simulation.cloud().settings();
  std::vector<std::string> warnings =
      simulation.lattice() != nullptr ? simulation.lattice()->warnings() : simulation.domain().warnings;
  const double end = s.step * static_cast<double>(simulation.schedule().limit);
  for (std::size_t i = 0; i < s.reactions.size(); ++i) {
    const particles::Reaction& r = s.reactions[i];
    const particles::Radii& radii = simulation.cloud().radii()[i];
    if (const double share = radii.rebinding.value_or(0) - radii.made_up; share > 0.05 && !r.unbinding_radius) {
      warnings.push_back(fmt::format(
          "{}about {:.0f}% of the products of {} react with each other at once, which mass action leaves out; give a "
          "larger unbinding_radius for fewer",
          at(r.place), 100 * share, summary.reactions[i].equation));
    }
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
  std::vector<double> counts(summary.species.size());
  for (std::size_t i = 0; i < counts.size(); ++i) counts[i] = static_cast<double>(summary.species[i].count);
  add_pair_doubts(simulation, summary, counts, warnings);
  return warnings;
}

std::vector<std::string> late_doubts(ParticleSimulation& simulation, const ParticleSummary& summary,
                                     const simulation::ParticleHistory& history) {
  std::vector<std::string> warnings;
  if (simulation.lattice() != nullptr && summary.status != report::Status::diverged)
    warnings = resolution_doubts(*simulation.lattice());
  std::vector<double> peaks;
  for (const ParticleSummary::Species& each : summary.species) {
    peaks.push_back(std::ranges::max(history.counts(peaks.size())));
    std::int64_t left = 0;
    for (const ParticleSummary::Exit& exit : summary.exits) left += exit.species == each.name ? exit.count : 0;
    if (left == 0 || 100 * each.count < left) continue;
    warnings.push_back(
        fmt::format("{:.3g}% of {} has not left yet, so the mean times, which count only what has, are too short",
                    100.0 * static_cast<double>(each.count) / static_cast<double>(each.count + left), each.name));
  }
  add_pair_doubts(simulation, summary, peaks, warnings);
  std::erase_if(warnings, [&](const std::string& text) { return std::ranges::count(summary.warnings, text) > 0; });
  return warnings;
}

}  // namespace tailrace::jobs
