#include "tailrace/particles/chemistry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tailrace/particles/radii.hpp"

namespace tailrace::particles {
namespace {

using Mixture = std::vector<int>;

constexpr double most_rebinding = 0.2;

Mixture sorted(Mixture species) {
  std::ranges::sort(species);
  return species;
}

/// Products that recombine undo their reaction. So that the rates which the user gave are the net ones, each reaction
/// is made faster by the share of it that is undone.
class Kinetics {
 public:
  Kinetics(const Settings& settings, int dimensions)
      : radii(settings.reactions.size()), s_(settings), reactions_(settings.reactions), dimensions_(dimensions) {
    for (std::size_t i = 0; i < reactions_.size(); ++i) {
      const Reaction& r = reactions_[i];
      rates.push_back(r.radius ? 1 : r.rate);
      if (!r.reactants.empty() && rates[i] > 0) groups[sorted(r.reactants)].push_back(i);
    }
    for (const auto& [reactants, members] : groups) {
      if (reactants.size() == 2) check_pair(reactants, members);
    }
    // Where both directions are of second order, each depends on the other.
    for (int round = 0; round < 20; ++round) {
      find_radii();
      if (raise_rates() < 1e-6) break;
    }
  }

  [[nodiscard]] double total(const std::vector<std::size_t>& members) const {
    double sum = 0;
    for (const std::size_t i : members) sum += rates[i];
    return sum;
  }

  std::map<Mixture, std::vector<std::size_t>> groups;  ///< the reactions of the same reactants
  std::map<Mixture, double> binding;
  std::vector<double> rates;
  std::vector<Radii> radii;

 private:
  [[nodiscard]] double spread(const Mixture& pair) const {
    return std::sqrt(2 * (s_.species[pair[0]].diffusivity + s_.species[pair[1]].diffusivity) * s_.step);
  }

  void check_pair(const Mixture& pair, const std::vector<std::size_t>& members) const {
    const std::string names = s_.species[pair[0]].name + " and " + s_.species[pair[1]].name;
    for (const std::size_t i : members) {
      const Reaction& r = reactions_[i];
      if (r.radius && members.size() > 1)
        throw fault(r.place, names + " react in several ways, which one radius cannot share out; keep one of them");
      if (!r.radius && dimensions_ == 2) throw fault(r.place, "in 2D a pair has no rate constant; give a radius");
      if (!r.radius && spread(pair) == 0)
        throw fault(r.place, names + " do not diffuse, so no radius gives this rate; give one of them a diffusivity");
    }
  }

  void find_radii() {
    for (const auto& [pair, members] : groups) {
      if (pair.size() != 2) continue;
      const std::optional<double>& given = reactions_[members[0]].radius;
      binding[pair] =
          given ? *given : binding_radius((pair[0] == pair[1] ? 2 : 1) * total(members) * s_.step, spread(pair));
      for (const std::size_t i : members) radii[i].binding = binding[pair];
    }
    for (std::size_t i = 0; i < reactions_.size(); ++i) {
      const Mixture& products = reactions_[i].products;
      radii[i].unbinding = reactions_[i].unbinding_radius, radii[i].rebinding.reset();
      for (std::size_t a = 0; a < products.size(); ++a) {
        for (std::size_t b = 0; b < a; ++b) keep_apart(sorted({products[a], products[b]}), reactions_[i], radii[i]);
      }
    }
  }

  /// Two of the products of `reaction`, if they can react.
  void keep_apart(const Mixture& pair, const Reaction& reaction, Radii& found) const {
    if (!binding.contains(pair)) return;
    const std::optional<double>& given = reaction.unbinding_radius;
    const double radius = binding.at(pair);
    double distance = given.value_or(radius);
    if (!reactions_[groups.at(pair)[0]].radius) {
      const PairDensity density(spread(pair) / radius);
      if (!given) distance = radius * density.distance_for(most_rebinding);
      found.rebinding = std::max(found.rebinding.value_or(0), density.rebinding(distance / radius));
    }
    found.unbinding = std::max(found.unbinding.value_or(0), distance);
  }

  /// Returns the largest relative change.
  double raise_rates() {
    std::vector<double> undone(rates.size());
    std::vector<std::vector<std::size_t>> reverses(rates.size());
    for (std::size_t i = 0; i < rates.size(); ++i) {
      const std::optional<double> rebinding = radii[i].rebinding;
      if (!rebinding || reactions_[i].unbinding_radius || reactions_[i].radius || reactions_[i].products.size() > 2)
        continue;
      const std::vector<std::size_t>& members = groups.at(sorted(reactions_[i].products));
      std::ranges::copy_if(members, std::back_inserter(reverses[i]), [&](std::size_t j) {
        return sorted(reactions_[j].products) == sorted(reactions_[i].reactants);
      });
      undone[i] = radii[i].made_up = *rebinding * total(reverses[i]) / total(members);
    }
    double change = 0;
    for (std::size_t i = 0; i < rates.size(); ++i) {
      if (undone[i] == 0 || rates[i] == 0) continue;
      const double rate = reactions_[i].rate * (1 - undone[i] * undone[reverses[i][0]]) / (1 - undone[i]);
      if (reactions_[i].reactants.size() == 2) change = std::max(change, std::abs(rate / rates[i] - 1));
      rates[i] = rate;
    }
    return change;
  }

  const Settings& s_;
  const std::vector<Reaction>& reactions_;
  int dimensions_;
};

/// The products lie on a line, `separation` apart.
Channel make_channel(const Settings& settings, const Mixture& reactants, Mixture products, double separation) {
  const auto share_of_first = [&](const Mixture& two) {
    const double first = settings.species[two[0]].diffusivity, sum = first + settings.species[two[1]].diffusivity;
    return sum > 0 ? first / sum : 0.5;
  };
  Channel channel;
  int free_slots = 0;
  for (std::size_t i = 0; i < reactants.size(); ++i) {
    const auto same = std::ranges::find(products, reactants[i]);
    channel.keeps[i] = same != products.end();
    channel.keeps[i] ? void(products.erase(same)) : void(++free_slots);
  }
  if (reactants.size() == 2 && !channel.keeps[0])
    channel.site = channel.keeps[1] ? 1 : static_cast<float>(share_of_first(reactants));
  channel.made = static_cast<int>(products.size());
  channel.births = std::max(0, channel.made - free_slots);
  std::ranges::copy(products, channel.products.begin());
  const bool beside_reactant = channel.keeps[0] || channel.keeps[1];
  const double first = beside_reactant     ? channel.made
                       : channel.made == 2 ? share_of_first(products)
                                           : (channel.made - 1) / 2.0;
  for (int i = 0; i < channel.made; ++i) channel.offsets[i] = static_cast<float>((first - i) * separation);
  return channel;
}

void require_fitting(const Reaction& reaction, const Radii& radii, const Vessel& vessel, double quantum) {
  const Vec3 size = vessel.bounds().size();
  double room = largest(size);
  for (int axis = 0; axis < 3; ++axis) room = vessel.periodic[axis] ? std::min(room, size[axis] / 2) : room;
  const double binding = radii.binding.value_or(0), unbinding = radii.unbinding.value_or(0);
  if (binding > room || unbinding > largest(size)) {
    throw fault(reaction.place,
                fmt::format("this reaction reaches over {:.3g} m, which is too far for the box; check its units",
                            std::max(binding, unbinding)));
  }
  if (radii.binding && binding < 16 * quantum) {
    throw fault(reaction.place, fmt::format("the binding radius, {:.3g} m, is too small to resolve in so large a box; "
                                            "check the units, or take a longer step",
                                            binding));
  }
}

}  // namespace

Chemistry::Chemistry(const Settings& settings, const Vessel& vessel, double quantum)
    : singles(settings.species.size()), pairs(singles.size() * singles.size()) {
  const Kinetics kinetics(settings, vessel.voxels.grid().dimensions);
  radii = kinetics.radii;
  for (const auto& [reactants, members] : kinetics.groups) {
    const bool single = reactants.size() == 1;
    const double total = kinetics.total(members), chance = single ? -std::expm1(-total * settings.step) : 1;
    Rule& rule = single ? singles[reactants[0]] : pairs[reactants[0] * singles.size() + reactants[1]];
    rule = {static_cast<int>(channels.size()), static_cast<int>(members.size())};
    if (!single) rule.radius = static_cast<float>(kinetics.binding.at(reactants) / quantum);
    double sum = 0;
    for (const std::size_t i : members) {
      require_fitting(settings.reactions[i], radii[i], vessel, quantum);
      channels.push_back(
          make_channel(settings, reactants, settings.reactions[i].products, radii[i].unbinding.value_or(0) / quantum));
      sum += kinetics.rates[i];
      channels.back().threshold = chance * (sum / total);
    }
  }
}

}  // namespace tailrace::particles
