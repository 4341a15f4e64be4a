// The flow that a network of straight channels would have. It starts the lattice, and orders the cells downstream.
#pragma once

#include <optional>

#include "tailrace/channels/potential.hpp"

namespace tailrace::channels {

/// inertia · u·∇u = −∇p + ν (shear · ∇²u − drag · u), with p over the density.
struct Momentum {
  double viscosity, shear = 1, drag = 0, inertia = 1;

  /// The mean over a parabolic profile, by Galerkin's method. Its factor of 6/5 gives side walls the drag that they
  /// have in a rectangular duct.
  [[nodiscard]] static Momentum averaged(double viscosity, double depth);
};

/// Of a surface: what flows in through it, or its pressure over the density.
struct Drive {
  bool by_pressure = true;
  double value = 0;
};

/// Every rim is open, and every cell has a path to one with a pressure.
struct Circuit {
  const Passages& passages;
  Momentum momentum;
  std::vector<Drive> drives;

  /// For each rim.
  [[nodiscard]] std::vector<std::uint8_t> has_pressure() const;
};

/// All ranks make it together, and get the same figures.
struct HeleShaw {
  explicit HeleShaw(const Circuit& circuit);

  /// The speed under a unit gradient of p/ν, which solves shear ∇²K − drag K = −1. In a straight channel of any section
  /// that is exact. The ghosts have it too.
  Buffer<float> permeability;
  Buffer<double> fluxes, potential;  ///< the potential is p/ν
  double top_permeability = 0, top_speed = 0, mean_speed = 0;
};

}  // namespace tailrace::channels
