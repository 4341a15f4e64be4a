#include "tailrace/species/chemistry.hpp"

#include <algorithm>
#include <stdexcept>

namespace tailrace::species {
namespace {

/// Brings `rows` to reduced echelon form, drops those that become 0, and returns the column of each one's pivot.
std::vector<int> reduce_rows(std::vector<double>& rows, std::size_t width) {
  std::vector<int> pivots;
  const std::size_t height = rows.size() / width;
  const auto row = [&](std::size_t i) { return std::span(rows).subspan(i * width, width); };
  for (std::size_t column = 0; column < width && pivots.size() < height; ++column) {
    const std::size_t top = pivots.size();
    std::size_t best = top;
    for (std::size_t i = top; i < height; ++i) best = std::abs(row(i)[column]) > std::abs(row(best)[column]) ? i : best;
    const double pivot = row(best)[column];
    if (std::abs(pivot) < 1e-10) continue;
    if (best != top) std::ranges::swap_ranges(row(best), row(top));
    for (double& value : row(top)) value /= pivot;
    for (std::size_t i = 0; i < height; ++i) {
      const double factor = i == top ? 0 : row(i)[column];
      for (std::size_t k = 0; k < width; ++k) row(i)[k] -= factor * row(top)[k];
    }
    pivots.push_back(static_cast<int>(column));
  }
  rows.resize(pivots.size() * width);
  std::ranges::replace_if(rows, [](double value) { return std::abs(value) < 1e-13; }, 0);
  return pivots;
}

}  // namespace

Chemistry::Chemistry(const Device& device, const Settings& settings) : device_(device) {
  std::vector<int> member_of(settings.species, -1);
  std::vector<Network::Member> members;
  for (const Reaction& reaction : settings.reactions) {
    for (const auto* terms : {&reaction.reactants, &reaction.products}) {
      for (const Reaction::Term& term : *terms) {
        if (member_of.at(term.species) >= 0) continue;
        member_of[term.species] = static_cast<int>(members.size());
        members.push_back({settings.lane(term.species), settings.molar_masses.at(term.species)});
      }
    }
  }
  if (members.empty() || members.size() > Settings::most_reacting ||
      settings.reactions.size() > Settings::most_reactions)
    throw std::invalid_argument("species::Chemistry: too many or too few reactions or reacting species");

  std::vector<Network::Rate> rates;
  std::vector<Network::Factor> factors;
  std::vector<double> changes;
  for (const Reaction& reaction : settings.reactions) {
    const std::size_t row = changes.size();
    const int first = static_cast<int>(factors.size());
    changes.resize(row + members.size());
    for (const Reaction::Term& term : reaction.products) changes[row + member_of[term.species]] += term.coefficient;
    for (const Reaction::Term& term : reaction.reactants) {
      changes[row + member_of[term.species]] -= term.coefficient;
      const auto same =
          std::ranges::find(factors.begin() + first, factors.end(), member_of[term.species], &Network::Factor::member);
      same == factors.end() ? factors.push_back({member_of[term.species], term.order})
                            : void(same->order += term.order);
    }
    rates.push_back({reaction.factor,
                     reaction.temperature_exponent,
                     reaction.activation_temperature,
                     {first, static_cast<int>(factors.size())}});
  }
  std::vector<double> basis = changes;
  const std::vector<int> pivots = reduce_rows(basis, members.size());

  members_ = {device, members}, rates_ = {device, rates}, factors_ = {device, factors};
  changes_ = {device, changes}, basis_ = {device, basis}, pivots_ = {device, pivots};
  network_ = {static_cast<int>(members.size()),
              static_cast<int>(rates.size()),
              static_cast<int>(pivots.size()),
              members_.data(),
              rates_.data(),
              factors_.data(),
              changes_.data(),
              basis_.data(),
              pivots_.data()};
}

}  // namespace tailrace::species
