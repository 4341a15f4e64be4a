// Pairs in 3D that react whenever a step leaves them closer than a binding radius (Andrews & Bray 2004).
#pragma once

#include <vector>

namespace tailrace::particles {

/// The steady density of partners around a molecule, after a step and before its reactions. Lengths are in binding
/// radii.
class PairDensity {
 public:
  /// `spread` is √(2 D Δt), with D the sum of both diffusivities.
  explicit PairDensity(double spread);

  /// The volume whose partners react in each step.
  [[nodiscard]] double swept_volume() const;
  /// The chance that a pair which starts this far apart will ever react.
  [[nodiscard]] double rebinding(double distance) const;
  /// The least distance at which that is no more than `chance`.
  [[nodiscard]] double distance_for(double chance) const;

 private:
  [[nodiscard]] std::vector<double> equation_at(double r) const;

  double spread_;
  std::vector<double> deficit_;
};

/// The radius within which `volume`, the rate times the step, is swept in each step.
[[nodiscard]] double binding_radius(double volume, double spread);

}  // namespace tailrace::particles
