#include "tailrace/species/voxels/solutes.hpp"

#include <algorithm>
#include <numeric>

namespace tailrace::species {
namespace {

int any_species(const MassAction& reaction) { return (reaction.left.empty() ? reaction.right : reaction.left).at(0); }

Reaction one_way(const Kinetics::Way& from, const Kinetics::Way& to) {
  const auto terms = [](const Kinetics::Way& way) {
    std::vector<Reaction::Term> all(way.count);
    for (int i = 0; i < way.count; ++i) all[i] = {way.molecules[i], 1, 1};
    return all;
  };
  return {terms(from), terms(to), from.constant};
}

}  // namespace

std::vector<int> families_of(int species, std::span<const MassAction> reactions) {
  std::vector<int> lowest(species);
  std::iota(lowest.begin(), lowest.end(), 0);
  for (const MassAction& reaction : reactions) {
    for (const std::vector<int>* side : {&reaction.left, &reaction.right}) {
      for (const int each : *side) {
        const auto [low, high] = std::minmax({lowest[each], lowest[any_species(reaction)]});
        std::ranges::replace(lowest, high, low);
      }
    }
  }
  return lowest;
}

Solutes::Solutes(const Device& device, const Voxels& faces, const Halo& halo, std::span<const double> diffusivities,
                 std::span<const MassAction> reactions)
    : device_(device),
      faces_(faces),
      fringe_(device, faces, halo, std::min(static_cast<int>(diffusivities.size()), Family::most_members)) {
  const std::vector<int> lowest = families_of(static_cast<int>(diffusivities.size()), reactions);
  for (int i = 0; i < std::ssize(lowest); ++i) {
    const std::size_t family = lowest[i] == i ? families_.size() : places_[lowest[i]].family;
    Arrays& arrays = lowest[i] == i ? families_.emplace_back() : families_[family];
    places_.push_back({family, static_cast<int>(arrays.species.size())});
    arrays.diffusivities.at(arrays.species.size()) = diffusivities[i];
    arrays.species.push_back(i);
  }
  for (std::size_t family = 0; family < families_.size(); ++family) {
    Arrays& arrays = families_[family];
    const std::size_t members = arrays.species.size();
    arrays.values = {device, members * faces.cells};
    arrays.given = {device, members * faces.rims}, arrays.grips = {device, members * faces.rims};
    add_reactions(family, reactions);
  }
}

void Solutes::add_reactions(std::size_t family, std::span<const MassAction> reactions) {
  Arrays& arrays = families_[family];
  const auto way = [&](const std::vector<int>& molecules, double constant) {
    Kinetics::Way w{.constant = constant};
    for (const int species : molecules) w.molecules.at(w.count++) = places_[species].member;
    return w;
  };
  std::vector<Kinetics> kinetics;
  Settings in_fluid{.species = static_cast<int>(arrays.species.size()),
                    .molar_masses = std::vector(arrays.species.size(), 1.0)};
  for (const MassAction& r : reactions) {
    if (places_[any_species(r)].family != family) continue;
    const Kinetics& k = kinetics.emplace_back(Kinetics{way(r.left, r.rate), way(r.right, r.reverse_rate), r.film,
                                                       r.area, arrays.areas.emplace_back(device_, r.areas).data()});
    if (r.film > 0) continue;
    in_fluid.reactions.push_back(one_way(k.forward, k.backward));
    if (r.reverse_rate > 0) in_fluid.reactions.push_back(one_way(k.backward, k.forward));
  }
  arrays.kinetics = {device_, kinetics};
  if (!in_fluid.reactions.empty()) arrays.in_fluid.emplace(device_, in_fluid);
}

Family Solutes::view(Arrays& arrays) const {
  return {.faces = faces_,
          .members = static_cast<int>(arrays.species.size()),
          .reactions = static_cast<int>(arrays.kinetics.size()),
          .diffusivities = arrays.diffusivities,
          .values = arrays.values.data(),
          .given = arrays.given.data(),
          .grips = arrays.grips.data(),
          .feed = arrays.feed.data(),
          .loss = arrays.loss.data(),
          .kinetics = arrays.kinetics.data()};
}

void Solutes::put(Buffer<double> Arrays::* array, int species, std::span<const double> values) {
  const auto [family, member] = places_[species];
  copy(device_, (families_[family].*array).data() + member * values.size(), values.data(), values.size());
}

void Solutes::set_values(int species, std::span<const double> cells) { put(&Arrays::values, species, cells); }

void Solutes::set_rims(int species, std::span<const double> given, std::span<const double> grips) {
  put(&Arrays::given, species, given), put(&Arrays::grips, species, grips);
}

void Solutes::set_sources(int species, std::span<const double> feed, std::span<const double> loss) {
  Arrays& arrays = families_[places_[species].family];
  if (arrays.feed.size() == 0)
    arrays.feed = {device_, arrays.values.size()}, arrays.loss = {device_, arrays.values.size()};
  put(&Arrays::feed, species, feed), put(&Arrays::loss, species, loss);
}

std::vector<double> Solutes::values(int species) const {
  const auto [family, member] = places_[species];
  std::vector<double> cells(faces_.cells);
  copy(device_, cells.data(), families_[family].values.data() + member * cells.size(), cells.size());
  return cells;
}

double* Solutes::values_on_device(int species) {
  const Family family = view(families_[places_[species].family]);
  return family.values + family.at(places_[species].member, 0);
}

double Solutes::production(int species) {
  const auto [family, member] = places_[species];
  return ranks(device_).total(species::production(device_, view(families_[family]), member));
}

std::vector<Settling> Solutes::settle(const std::function<bool(const Settling&)>& go_on) {
  std::vector<Settling> outcomes(places_.size());
  for (Arrays& arrays : families_) {
    const Settling outcome = species::settle(device_, view(arrays), fringe_, go_on);
    for (const int species : arrays.species) outcomes[species] = outcome;
  }
  return outcomes;
}

void Solutes::clip(int species, double least, double most) {
  species::clip(device_, view(families_[places_[species].family]), places_[species].member, least, most);
}

double Solutes::longest_step() {
  double pace = 0;
  for (Arrays& arrays : families_) pace = std::max(pace, pace_of(device_, view(arrays)));
  return 1 / ranks(device_).most(pace);
}

void Solutes::transport(double step) {
  for (Arrays& arrays : families_) {
    if (scratch_.size() < arrays.values.size()) scratch_ = {device_, arrays.values.size()};
    species::transport(device_, view(arrays), fringe_, step, scratch_.data());
  }
}

bool Solutes::react(double time) {
  int unfinished = 0;
  for (Arrays& arrays : families_)
    unfinished += species::react(device_, view(arrays), arrays.in_fluid ? &arrays.in_fluid->network() : nullptr, time);
  return unfinished == 0;
}

}  // namespace tailrace::species
