#pragma once

#include "tailrace/channels/passages.hpp"
#include "tailrace/poisson/network.hpp"

namespace tailrace::channels {

/// What flows out through a face is its weight times the fall of the potential.
struct Conduction {
  Voxels faces;
  const float* mobilities;   ///< of the cells and the ghosts; 1 without an array
  const std::uint8_t* held;  ///< for each rim, whether the potential is 0 on it
  float wall_weight, sink;   ///< to a potential of 0: through each wall, and within each cell

  [[nodiscard]] KERNEL float weight(int cell, int next) const {
    if (next == Voxels::wall) return wall_weight;
    if (next < 0 && held[Voxels::rim(next)] == 0) return 0;
    const float own = mobilities != nullptr ? mobilities[cell] : 1;
    return next < 0 ? 2 * own : mobilities != nullptr ? (own + mobilities[next]) / 2 : 1;
  }
  [[nodiscard]] KERNEL double outflow(const double* potential, int cell, int side) const {
    const int next = faces.neighbor(cell, side);
    return weight(cell, next) * (potential[cell] - (next >= 0 ? potential[next] : 0));
  }
};

/// Poisson's equation on passages, which must outlive it. All ranks make it, and solve, together.
class Potential {
 public:
  struct Medium {
    const float* mobilities = nullptr;  ///< on the device, with the ghosts'; they too outlive it
    std::vector<std::uint8_t> held;
    float wall_weight = 0, sink = 0;
  };

  Potential(const Passages& passages, const Medium& medium);

  [[nodiscard]] const Conduction& conduction() const { return conduction_; }
  /// What each cell gathers before a solve, and its potential afterwards, which the ghosts then have too.
  [[nodiscard]] double* values() { return values_.data(); }

  /// Until the error's energy is this share of the solution's, which it returns.
  double solve(double tolerance);

  /// Adds the flow that takes away the divergence of `fluxes`, and leaves its potential in `values`.
  void project(double* fluxes, double tolerance);
  /// The same in rounds, until next to no divergence is left.
  void project_fully(double* fluxes);

  /// Sets the fluxes between cells, and those of the rims that `follow`, from the own cells' `velocity`: component
  /// after component.
  void average_onto_faces(const float* velocity, const std::uint8_t* follow, double* fluxes);

 private:
  const pores::PoreSpace& space_;
  Device device_;
  Extent cells_;
  Buffer<std::uint8_t> held_;
  Conduction conduction_;
  poisson::Network network_;
  Buffer<double> values_;
  Buffer<float> ghost_speeds_;  ///< across the faces between ranks
};

}  // namespace tailrace::channels
