#include "tailrace/case/solutes_case.hpp"

#include <fmt/format.h>

#include "tailrace/species/voxels/solutes.hpp"

namespace tailrace {

std::vector<std::string> SolutesCase::names() const {
  std::vector<std::string> all(species.size());
  std::ranges::transform(species, all.begin(), &Species::name);
  return all;
}

bool SolutesCase::reacts(int index) const {
  return std::ranges::any_of(reactions, [&](const Reaction& r) {
    return std::ranges::count(r.equation.left, index) != std::ranges::count(r.equation.right, index);
  });
}

void SolutesCase::check() const {
  using species::Family;
  using species::Kinetics;
  constexpr std::size_t most_reactions = 100;
  std::vector<species::MassAction> so_far;
  for (const auto& [equation, rate, reverse_rate, wall, place] : reactions) {
    if (std::max(equation.left.size(), equation.right.size()) > Kinetics::most_molecules) {
      throw particles::fault(
          place, fmt::format("a side has more than {} molecules; write it as several steps", Kinetics::most_molecules));
    }
    so_far.push_back({equation.left, equation.right});
    const std::vector<int> families = species::families_of(static_cast<int>(species.size()), so_far);
    const auto is_crowded = [&](int family) { return std::ranges::count(families, family) > Family::most_members; };
    if (so_far.size() > most_reactions || std::ranges::any_of(families, is_crowded)) {
      throw particles::fault(place, fmt::format("up to {} reactions can tie up to {} species together; use fewer",
                                                most_reactions, Family::most_members));
    }
  }
}

QuantityKind rate_kind(std::size_t order, bool on_wall) {
  constexpr std::array<std::array<std::string_view, 2>, 8> words{
      {{"a concentration a second", "\"1 mM/s\""},
       {"a rate of first order", "\"0.5 1/s\""},
       {"a rate of second order", R"x("1e3 1/(M s)")x"},
       {"a rate of the order of its molecules", R"x("1e6 1/(M^2 s)" for three)x"},
       {"an amount a second and area", R"x("1 umol/(m^2 s)")x"},
       {"a speed, as a wall's rate of first order is", "\"2 um/s\""},
       {"a wall's rate of second order", R"x("1 mm/(M s)")x"},
       {"a wall's rate of the order of its molecules", R"x("1 m/(M^2 s)" for three)x"}}};
  const int beyond = static_cast<int>(order) - 1;
  const auto& [name, example] = words[std::min(beyond, 2) + (on_wall ? 5 : 1)];
  return {{.length = 3 * beyond + (on_wall ? 1 : 0), .time = -1, .amount = -beyond}, name, example};
}

}  // namespace tailrace
