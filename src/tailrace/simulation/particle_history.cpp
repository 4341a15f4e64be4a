#include "tailrace/simulation/particle_history.hpp"

#include <fmt/format.h>

namespace tailrace::simulation {

using particles::Census;
using particles::Fate;

void ParticleHistory::sample(particles::Cloud& cloud) {
  times.push_back(cloud.time());
  for (int i = 0; i < std::ssize(cloud.settings().species); ++i) censuses.push_back(cloud.census(i));
}

void ParticleHistory::visit_state(const std::function<void(NamedState)>& visit) {
  visit(named_state("run.times", times));
  visit(named_state("run.censuses", censuses));
  visit(named_state("run.frames", frame_times));
  visit(named_state("run.positions", position_times));
}

template <class Figure>
std::vector<double> ParticleHistory::series(std::size_t species, Figure figure) const {
  std::vector<double> values(times.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = figure(censuses[i * (censuses.size() / times.size()) + species]);
  return values;
}

std::vector<double> ParticleHistory::counts(std::size_t species) const {
  return series(species, [](const Census& c) { return static_cast<double>(c.count); });
}

std::vector<double> ParticleHistory::mean_square_displacements(std::size_t species) const {
  return series(species, [](const Census& c) { return dot(c.mean_square_displacement, Vec3::all(1)); });
}

std::vector<io::Column> ParticleHistory::count_table(const std::vector<std::string>& names) const {
  std::vector<io::Column> columns{{"time", times}};
  for (std::size_t i = 0; i < names.size(); ++i) columns.push_back({names[i], counts(i)});
  return columns;
}

std::vector<io::Column> ParticleHistory::displacement_table(const std::vector<std::string>& names,
                                                            int dimensions) const {
  std::vector<io::Column> columns{{"time", times}};
  for (std::size_t i = 0; i < names.size(); ++i) {
    columns.push_back({names[i] + "_msd", mean_square_displacements(i)});
    for (int a = 0; a < dimensions; ++a) {
      const auto variance = [&](const Census& c) {
        return std::max(c.mean_square_displacement[a] - c.mean_displacement[a] * c.mean_displacement[a], 0.0);
      };
      columns.push_back({fmt::format("{}_mean_{}", names[i], "xyz"[a]),
                         series(i, [&](const Census& c) { return c.mean_displacement[a]; })});
      columns.push_back({fmt::format("{}_variance_{}", names[i], "xyz"[a]), series(i, variance)});
    }
  }
  return columns;
}

std::vector<io::Column> age_table(const particles::Cloud& cloud) {
  const std::vector<std::string> names = cloud.settings().names();
  std::vector<io::Column> columns{{"age_from", {}}, {"age_to", {}}};
  int first = particles::Ledger::bins, end = 0;
  for (int i = 0; i < std::ssize(names); ++i) {
    for (const Fate fate : {Fate::carried_out, Fate::absorbed}) {
      const std::vector<Counter> counts = cloud.ages(i, fate);
      if (std::ranges::max(counts) == 0) continue;
      columns.push_back(
          {names[i] + (fate == Fate::absorbed ? "_absorbed" : "_carried_out"), {counts.begin(), counts.end()}});
      for (int bin = 0; bin < particles::Ledger::bins; ++bin) {
        if (counts[bin] > 0) first = std::min(first, bin), end = std::max(end, bin + 1);
      }
    }
  }
  if (end == 0) return {};
  for (int bin = 0; bin < end; ++bin) {
    columns[0].values.push_back(cloud.age_at(bin));
    columns[1].values.push_back(cloud.age_at(bin + 1));
  }
  for (io::Column& column : columns) column.values = {column.values.begin() + first, column.values.begin() + end};
  return columns;
}

}  // namespace tailrace::simulation
