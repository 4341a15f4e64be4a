// Dilute species on voxels, steady or in time: ∂c/∂t + ∇·(u c) = D ∇²c + reactions + sources.
// Lengths are in cells, and times in seconds. docs/mixer-method.md has the discrete form.
#pragma once

#include <optional>

#include "tailrace/species/voxels/steady.hpp"
#include "tailrace/species/voxels/stepping.hpp"

namespace tailrace::species {

struct MassAction {
  std::vector<int> left, right;  ///< species, once for each molecule; at most Kinetics::most_molecules each
  double rate = 0, reverse_rate = 0;
  double film = 0, area = 1;      ///< as in Kinetics
  std::vector<float> areas = {};  ///< likewise, for each cell
};

/// For each species, the lowest of those that reactions tie it to.
[[nodiscard]] std::vector<int> families_of(int species, std::span<const MassAction> reactions);

/// All values start at 0, and so does what the rims give. Arrays are on the host, for a rank's own cells and rims.
/// The constructor, `production`, `settle`, `longest_step` and `transport` are collective.
class Solutes {
 public:
  /// The arrays of `faces` lie on `device` and outlive this; the fluxes may change between calls.
  /// `halo` is that of their ghosts.
  /// A family has at most Family::most_members, and diffusivities are positive.
  Solutes(const Device& device, const Voxels& faces, const Halo& halo, std::span<const double> diffusivities,
          std::span<const MassAction> reactions);

  void set_values(int species, std::span<const double> cells);
  /// As in Solute.
  void set_rims(int species, std::span<const double> given, std::span<const double> grips);
  /// As in Family.
  void set_sources(int species, std::span<const double> feed, std::span<const double> loss);

  [[nodiscard]] std::vector<double> values(int species) const;
  [[nodiscard]] double* values_on_device(int species);
  [[nodiscard]] double production(int species);

  /// Solves for the steady state, and returns how that went for each species.
  [[nodiscard]] std::vector<Settling> settle(const std::function<bool(const Settling&)>& go_on);
  /// For what the iterations leave beyond bounds that the equations keep.
  void clip(int species, double least, double most);

  /// Of `transport`, on the present flow; infinity if nothing moves.
  [[nodiscard]] double longest_step();
  void transport(double step);
  /// The sources, and the reactions in the fluid. Returns whether this rank could follow them to the end.
  [[nodiscard]] bool react(double time);

 private:
  struct Arrays {
    std::vector<int> species;
    std::array<double, Family::most_members> diffusivities{};
    Buffer<double> values, given, grips, feed, loss;
    Buffer<Kinetics> kinetics;
    std::vector<Buffer<float>> areas;
    std::optional<Chemistry> in_fluid;
  };
  struct Place {
    std::size_t family;
    int member;
  };

  void add_reactions(std::size_t family, std::span<const MassAction> reactions);
  [[nodiscard]] Family view(Arrays& arrays) const;
  void put(Buffer<double> Arrays::* array, int species, std::span<const double> values);

  Device device_;
  Voxels faces_;
  Fringe fringe_;
  std::vector<Arrays> families_;
  std::vector<Place> places_;
  Buffer<double> scratch_;
};

}  // namespace tailrace::species
