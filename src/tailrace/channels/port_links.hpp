#pragma once

#include "tailrace/channels/hele_shaw.hpp"
#include "tailrace/pores/lattice.hpp"

namespace tailrace::channels {

/// The lattice takes a port for a wall, and this mends the links through it around each step. A flow rate is a wall
/// that moves. Beyond a pressure lies a copy of the last cell, with the sign of the pressure's excess changed, so
/// developed flow passes undisturbed.
class PortLinks {
 public:
  struct Link {
    std::uint32_t slot;
    int copy;      ///< the population that comes from beyond a pressure; −1 where there is a flow rate
    double given;  ///< what the port adds
  };
  /// Of a rim.
  struct Donor {
    int cell;  ///< that is copied; −1 where there is a flow rate
    Cell inward;
  };

  /// `outflows` are those of the rims with a flow rate, and a step of the lattice takes `time_step`.
  /// All ranks make it, and step, together.
  PortLinks(const Circuit& circuit, std::span<const double> outflows, double time_step);

  void step(pores::Lattice& lattice);

 private:
  Device device_;
  Buffer<Link> links_;
  Buffer<Donor> donors_;
  Halo halo_;              ///< of the rims
  Buffer<double> copies_;  ///< what comes in from beyond each rim, and then from beyond those of the ghosts
};

}  // namespace tailrace::channels
