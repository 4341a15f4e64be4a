// Turns reactions into radii and chances.
#pragma once

#include <array>
#include <vector>

#include "tailrace/particles/settings.hpp"

namespace tailrace::particles {

/// What was worked out for a reaction.
struct Radii {
  std::optional<double> binding, unbinding;
  /// The chance that two products react with each other before they part for good, where it is known.
  std::optional<double> rebinding;
  double made_up = 0;  ///< the part of that which undoes the reaction, and which a higher rate makes up for
};

/// One outcome for a molecule, or for a pair. Lengths are in quanta.
struct Channel {
  double threshold = 0;         ///< the chance of this one or an earlier one
  std::array<bool, 2> keeps{};  ///< a reactant that is a product too stays as it is
  int made = 0;
  std::array<int, most_products> products{};
  float site = 0;                              ///< from the first reactant, as a share of the way to the second
  std::array<float, most_products> offsets{};  ///< from there, along one random direction
  int births = 0;                              ///< the products that find no slot of a reactant
};

/// The channels of a species, or of two.
struct Rule {
  int first = 0, count = 0;
  float radius = 0;
};

struct Chemistry {
  /// Throws InputError.
  Chemistry(const Settings& settings, const Vessel& vessel, double quantum);

  std::vector<Radii> radii;  ///< of each reaction
  std::vector<Channel> channels;
  std::vector<Rule> singles;  ///< by species
  std::vector<Rule> pairs;    ///< by two species, of which the first is not the later
};

}  // namespace tailrace::particles
