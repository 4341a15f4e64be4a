// What a rank must know of its ghosts before it can number its cells, and afterwards.
#pragma once

#include <span>
#include <vector>

#include "tailrace/compute/halo.hpp"
#include "tailrace/mesh/geometry.hpp"

namespace tailrace::species {

/// All ranks call its functions. Keeps a reference to the geometry.
class Border {
 public:
  Border(const Device& device, const mesh::Geometry& geometry);

  /// For each cell, the phase of a sweep in which it is taken: after those of its neighbours on lower ranks. So all
  /// ranks together make one sweep over the whole mesh, and only a layer of cells waits for an exchange.
  [[nodiscard]] std::vector<int> phases() const;
  /// For arrays on the device, once the cells have new numbers.
  [[nodiscard]] Halo halo(std::span<const int> old_cells) const;

 private:
  Device device_;
  const mesh::Geometry& geometry_;
  Halo on_host_;  ///< in the mesh's numbers
};

}  // namespace tailrace::species
