// Ever coarser graphs for first-order transport. Nodes are paired along their strongest exchange, so that groups are
// stretches of streamlines for as long as the flow outweighs diffusion.
// A group lies within one rank. Once a level is small, or the cuts keep it from shrinking, each rank gets all of it.
#pragma once

#include <vector>

#include "tailrace/compute/halo.hpp"
#include "tailrace/species/voxels/faces.hpp"

namespace tailrace::species {

/// One level, with its nodes gathered in groups, which are the nodes of the next. The last has no links.
struct Rung {
  /// The node gains (inflow + D · conductance) times the difference to the other one.
  struct Link {
    int node;
    float inflow, conductance;
  };
  int nodes = 0, groups = 0;
  Buffer<int> first_link;
  Buffer<int> first_outer;  ///< the links before it lead to nodes that come earlier in the same group
  Buffer<Link> links;
  Buffer<int> group_of, first_child, children;  ///< children are listed downstream
  Halo halo;  ///< of the ghosts, which follow the nodes in `group_of`, and which links may lead to
  /// If the next level is the first that is gathered: where each rank's groups begin in it, and where the last end.
  std::vector<int> starts;
};

/// `faces` lies on `device`, and so does the result. All ranks call it.
[[nodiscard]] std::vector<Rung> make_ladder(const Device& device, const Voxels& faces,
                                            const std::vector<Halo::Ghost>& ghosts, double diffusivity);

}  // namespace tailrace::species
