// The steady flow through a circuit, on the lattice of `pores`.
#pragma once

#include "tailrace/channels/hele_shaw.hpp"
#include "tailrace/pores/convergence.hpp"

namespace tailrace::channels {

struct SteadyFlow {
  enum class End : std::uint8_t {
    steady,
    stopped,   ///< by the limits
    restless,  ///< it has ceased to get steadier
    diverged
  };
  End end = End::stopped;
  pores::Convergence convergence;  ///< an estimate's value is the mean pressure
  /// None of these is there if it has diverged.
  Buffer<float> pressure, velocity;  ///< over the density; three components, one after another
  Buffer<double> fluxes;             ///< free of divergence
};

/// All ranks call it, and each gets the flow of its own cells.
[[nodiscard]] SteadyFlow solve_flow(const Circuit& circuit, const HeleShaw& start, const pores::Limits& limits);

}  // namespace tailrace::channels
