#include "tailrace/jobs/mixer_mixing.hpp"

#include <fmt/format.h>

#include "tailrace/channels/arrivals.hpp"
#include "tailrace/report/ticks.hpp"

namespace tailrace::jobs {
namespace {

using report::MixerSummary;
using report::SoluteFigures;
using simulation::Observer;

channels::Walk walk_of(const MixerPlan& plan, const MixerFlow& flow, double diffusivity) {
  const double cell = flow.passages().grid().cell_size;
  const std::optional<double> depth = flow.averaged_depth();
  return {.diffusivity = diffusivity / (cell * cell),
          .width = flow.width() / cell,
          .depth = depth ? std::optional(*depth / cell) : std::nullopt,
          .count = plan.particles,
          .seed = static_cast<std::uint64_t>(plan.given.seed.value_or(0))};
}

std::vector<channels::Arrival> follow(const MixerFlow& flow, const channels::Walk& settings, const Observer& observer) {
  return walk(flow.passages(), flow.basin().fluxes, settings, [&](int) { return !observer.should_stop(); });
}

/// Particles do not react, so they are compared with fields that do not.
void add_inert_indices(MixerSummary& s, const MixerPlan& plan, const MixerFlow& flow, const Observer& observer) {
  SolutesCase inert;
  std::vector<SoluteFigures*> reactants;
  for (int i = 0; i < std::ssize(s.species); ++i) {
    if (s.species[i].mixing_index && plan.solutes.reacts(i))
      inert.species.push_back(plan.solutes.species[i]), reactants.push_back(&s.species[i]);
  }
  if (reactants.empty()) return;
  simulation::Dissolved fields(inert, flow.basin());
  if (!fields.settle(observer) || !fields.failure().empty()) return;
  for (int i = 0; i < fields.count(); ++i) reactants[i]->inert_mixing_index = fields.figures(i).mixing_index;
}

void compare(MixerSummary& s, SoluteFigures& species, double by_fields, const channels::Segregation& particles,
             const MixerCase& c) {
  constexpr double noticeable = 0.03, aim = 0.01;
  const double gap = std::abs(by_fields - 1 + particles.ratio);
  if (gap <= std::max(noticeable, 3 * particles.uncertainty)) return;
  // An index grows as a front's width does. Squares of widths add, and the false one goes as the cell.
  const double real = 1 - particles.ratio, shrink = std::sqrt(aim * (2 * real + aim) / (gap * (2 * real + gap)));
  const double cell = species.settling_cell_size.emplace(report::round_down(shrink * s.grid.cell_size));
  s.warnings.push_back(
      fmt::format("the mixing indices of {} disagree: {:.3f} on the grid, and {:.3f} \u00b1 {:.3f} by particles, which "
                  "have no numerical "
                  "diffusion; trust those, or settle it with a {} of about {}",
                  species.name, by_fields, 1 - particles.ratio, particles.uncertainty, c.place("cell"),
                  report::format_length(cell)));
}

}  // namespace

Survey::Survey(const MixerFlow& flow, const simulation::Dissolved& dissolved, std::span<const SoluteFigures> figures)
    : fluxes(flow.passages().face_count()), potential(flow.potential()) {
  copy(flow.passages().device(), fluxes.data(), flow.basin().fluxes, fluxes.size());
  for (int i = 0; i < dissolved.count(); ++i)
    species.push_back({figures[i].name, figures[i].mixing_index.has_value(), dissolved.values(i), dissolved.given(i)});
}

std::vector<io::Column> mixing_table(const channels::Sections& sections, const Survey& survey, double cell_size) {
  constexpr int stretches = channels::Sections::stretches;
  std::vector<io::Column> table{{"distance", {}}};
  for (int k = 0; k <= stretches; ++k) table[0].values.push_back(sections.length() * cell_size * k / stretches);
  for (const Survey::Species& species : survey.species) {
    const std::vector<channels::Spread> spreads = sections.spreads(species.cells, species.given);
    const auto add = [&](const char* suffix, auto figure) {
      table.push_back({species.name + suffix, std::vector<double>(spreads.size())});
      std::ranges::transform(spreads, table.back().values.begin(), figure);
    };
    add("_mean", &channels::Spread::mean);
    if (!species.has_index) continue;
    add("_mixing_index", [&](const channels::Spread& s) { return 1 - s.deviation / spreads[0].deviation; });
    add("_area_mixing_index", [&](const channels::Spread& s) { return 1 - s.area_deviation / spreads[0].deviation; });
  }
  return table;
}

std::vector<io::Column> add_residence(MixerSummary& s, const MixerPlan& plan, const MixerFlow& flow,
                                      const Observer& observer) {
  const channels::Residence r(follow(flow, walk_of(plan, flow, plan.diffusivity), observer));
  if (observer.should_stop()) return {};
  s.particles = {plan.particles,   plan.given.seed.value_or(0),
                 plan.diffusivity, space_time(flow.passages(), flow.basin().fluxes),
                 r.not_out,        r.mean,
                 r.uncertainty,    r.variance,
                 r.quantiles};
  if (r.not_out > 0.001) {
    s.warnings.push_back(
        fmt::format("{:.2g}% of the particles are not out after {} times the volume over the flow, so the mean and "
                    "the variance of the residence time are too low",
                    100 * r.not_out, channels::most_space_times));
  }
  return {{"time", r.times}, {"E", r.density}, {"F", r.cumulative}};
}

void add_particle_indices(MixerSummary& s, const MixerPlan& plan, const MixerFlow& flow,
                          const simulation::Dissolved& dissolved, const Observer& observer) {
  add_inert_indices(s, plan, flow, observer);
  // Arrivals name the rims of all ranks, so each rank takes them all.
  const Communicator& all = flow.passages().ranks();
  const std::vector<double> outflows = all.joined(flow.passages().rim_outflows(flow.basin().fluxes));
  std::map<double, std::vector<channels::Arrival>> origins;  // by diffusivity
  for (int i = 0; i < dissolved.count(); ++i) {
    SoluteFigures& species = s.species[i];
    std::vector<double> given = all.joined(dissolved.given(i));
    const channels::Spread unmixed = channels::spread_at_ends(outflows, given, false, single_rank());
    if (unmixed.deviation <= 1e-9 * unmixed.mean) continue;
    for (double& value : given) value = (value - unmixed.mean) / unmixed.deviation;
    channels::Walk back = walk_of(plan, flow, species.diffusivity);
    back.backward = true, back.company = static_cast<int>(std::sqrt(plan.particles));
    if (!origins.contains(species.diffusivity)) origins[species.diffusivity] = follow(flow, back, observer);
    const std::optional<channels::Segregation> found = segregation(origins[species.diffusivity], back.company, given);
    if (!found || observer.should_stop()) continue;
    species.particle_mixing_index = {1 - found->ratio, found->uncertainty};
    if (const auto index = plan.solutes.reacts(i) ? species.inert_mixing_index : species.mixing_index)
      compare(s, species, *index, *found, plan.given);
  }
}

}  // namespace tailrace::jobs
