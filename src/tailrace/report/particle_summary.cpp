#include "tailrace/report/particle_summary.hpp"

#include <fmt/format.h>

#include "tailrace/base/units.hpp"

namespace tailrace::report {

std::optional<double> ParticleSummary::mean_age(bool only_absorbed) const {
  double count = 0, sum = 0;
  for (const Exit& exit : exits) {
    if (only_absorbed && !exit.absorbed) continue;
    count += static_cast<double>(exit.count), sum += static_cast<double>(exit.count) * exit.mean_age;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

std::vector<Row> headline_rows(const ParticleSummary& s) {
  std::vector<Row> rows;
  rows.reserve(s.species.size() + 3);
  for (const ParticleSummary::Species& each : s.species)
    rows.push_back({each.name + (s.dry_run ? "" : " at the end"), fmt::format("{} molecules", each.count)});
  std::int64_t gone = 0, caught = 0;
  for (const ParticleSummary::Exit& exit : s.exits) gone += exit.count, caught += exit.absorbed ? exit.count : 0;
  if (caught > 0) {
    rows.push_back({"Absorbed", fmt::format("{} molecules", caught)});
    if (caught < gone)
      rows.back().value +=
          fmt::format(", {:.1f}% of all that left", 100 * static_cast<double>(caught) / static_cast<double>(gone));
  }
  const std::optional<double> all = s.mean_age(false), absorbed = s.mean_age(true);
  if (all && all != absorbed) rows.push_back({"Mean residence time", format_number(*all) + " s"});
  if (absorbed) rows.push_back({"Mean first-passage time", format_number(*absorbed) + " s"});
  return rows;
}

std::vector<Row> detail_rows(const ParticleSummary& s) {
  constexpr std::size_t most_exits = 12;
  std::vector<Row> rows;
  for (const ParticleSummary::Species& each : s.species) {
    if (each.count > 0 && !s.dry_run)
      rows.push_back({"Displacement of " + each.name,
                      fmt::format("{:.4g} m\u00b2 in the mean square", each.mean_square_displacement)});
  }
  for (const ParticleSummary::Exit& exit : std::span(s.exits).first(std::min(s.exits.size(), most_exits))) {
    rows.push_back({fmt::format("{} {} {}", exit.species, exit.absorbed ? "absorbed by" : "out through", exit.surface),
                    fmt::format("{}, at the age of {:.4g} s with a deviation of {:.3g} s", exit.count, exit.mean_age,
                                std::sqrt(exit.age_variance))});
  }
  if (s.exits.size() > most_exits)
    rows.push_back({"Other exits", fmt::format("{}, in the summary", s.exits.size() - most_exits)});
  for (const ParticleSummary::Reaction& r : s.reactions) {
    if (r.binding_radius) rows.push_back({r.equation, fmt::format("binding radius {:.4g} m", *r.binding_radius)});
    if (r.unbinding_radius) rows.push_back({r.equation, fmt::format("unbinding radius {:.4g} m", *r.unbinding_radius)});
  }
  rows.push_back({"Steps", fmt::format("{} of {:g} s, to {:.6g} s", s.steps, s.time_step, s.time())});
  rows.push_back({"Noise", fmt::format("{}, seed {}", s.generator, s.seed)});
  if (s.dry_run) rows.push_back({"Memory", format_bytes(s.memory_bytes)});
  rows.push_back({s.dry_run ? "Estimated time" : "Run", fmt::format("{} on {}", format_duration(s.seconds), s.device)});
  if (!s.dry_run)
    rows.back().value += fmt::format(", {:.4g} million particle-steps a second", s.updates_per_second / 1e6);
  return rows;
}

}  // namespace tailrace::report
