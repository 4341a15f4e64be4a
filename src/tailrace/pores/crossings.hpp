// Tells from the sides of a box which clusters cross it.
#pragma once

#include <cstdint>
#include <vector>

#include "tailrace/pores/bridges.hpp"

namespace tailrace::pores {

/// The clusters of the voxels that face each other in the first and in the last layer across an axis; negative for a
/// solid.
struct Ends {
  int axis;
  std::vector<LabelPair> pairs;
};

struct Crossing {
  Label cluster;
  std::uint8_t axes;  ///< a bit for each
};

/// The clusters that touch both ends of an axis.
[[nodiscard]] std::vector<Crossing> spanning(const std::vector<Ends>& all);

/// Those that reach a copy of themselves when the box is repeated, with the axes along which such a copy is shifted.
[[nodiscard]] std::vector<Crossing> winding(const std::vector<Ends>& all);

}  // namespace tailrace::pores
