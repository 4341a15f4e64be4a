// Reactions of first and second order. No molecule takes part in more than one in a step. All ranks run them together.
#pragma once

#include "tailrace/particles/borders.hpp"
#include "tailrace/particles/chemistry.hpp"

namespace tailrace::particles {

class Decays {
 public:
  Decays(const Device& device, const Chemistry& chemistry);
  /// Throws Overcrowded.
  void run(const Space& space, Store& store, std::uint32_t step);

 private:
  Buffer<Channel> channels_;
  Buffer<Rule> rules_;
};

/// Finds all pairs in reach. Where they share molecules, they react in a random order for as long as both are free.
/// A pair across a border is found and settled by both ranks, each of which keeps what becomes of its own molecule.
class Encounters {
 public:
  struct Pair {
    int first, second;  ///< the first is −1 once it is settled
    Counter rank;
  };
  /// Of a species: how far it looks for later species and its own, and whether any looks for it.
  struct Role {
    std::int32_t reach = 0;
    bool sought = false;
  };

  Encounters(const Device& device, const Chemistry& chemistry);
  /// The molecules that are free to react must lie in their rank's territory. Throws Overcrowded.
  void run(const Space& space, Store& store, Borders& borders, std::uint32_t step);

 private:
  /// Returns how many there are.
  int find_pairs(const Space& space, Store& store, std::uint32_t step);

  int species_, most_births_ = 0;
  std::int32_t reach_ = 0;
  Buffer<Channel> channels_;
  Buffer<Rule> rules_;
  Buffer<Role> roles_;
  Buffer<std::uint8_t> reactive_;  ///< by species: 1 if it seeks or is sought
  Buffer<int> heads_;
  Buffer<Counter> claims_;
  Buffer<Pair> pairs_;
};

}  // namespace tailrace::particles
