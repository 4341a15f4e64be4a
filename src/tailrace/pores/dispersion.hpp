// How a cloud of tracers spreads on a current, and when they arrive. All ranks call these, and get the same.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "tailrace/pores/swarm.hpp"

namespace tailrace::pores {

struct DispersionSettings {
  double peclet;
  double length;  ///< of that number, in voxels
  int tracers;    ///< of all ranks
  std::uint64_t seed;
  std::int64_t most_steps;
  /// Hears how many steps have been made and how many are planned so far, and may end the run, on all ranks alike.
  std::function<bool(std::int64_t, std::int64_t)> go_on = [](std::int64_t, std::int64_t) { return true; };
};

/// Half the rate at which the cloud's variance grows, over the molecular diffusivity.
struct Coefficient {
  double value = 0;
  double noise = 0;  ///< its standard error
  double drift = 0;  ///< since the run was half as long

  [[nodiscard]] double uncertainty() const { return std::hypot(noise, drift); }
};

struct Dispersion {
  Coefficient longitudinal, transverse;  ///< to the mean flow
  std::int64_t steps = 0;
  bool settled = false;
};

[[nodiscard]] Dispersion disperse(const Current& current, const DispersionSettings& settings);

/// Of a pulse that starts at the inlet, in one passage through the sample.
struct Breakthrough {
  /// What has passed the far end after each of the given pore volumes; NaN after the run was ended.
  /// It is empty if that would take too many steps.
  std::vector<double> shares;
  /// As a laboratory would read it off that curve, over the molecular diffusivity; none before 84% have arrived,
  /// or if the flow is too slow.
  std::optional<double> longitudinal;
};

/// The pore volumes rise.
[[nodiscard]] Breakthrough breakthrough(const Current& current, const DispersionSettings& settings,
                                        std::span<const double> pore_volumes);

}  // namespace tailrace::pores
