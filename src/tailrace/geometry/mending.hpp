// Makes triangles as files hold them into a surface that winds round its inside.
#pragma once

#include <cstddef>
#include <vector>

#include "tailrace/base/vec.hpp"

namespace tailrace::geometry {

struct Mended {
  std::vector<Triangle> triangles;
  std::vector<Triangle> patches;  ///< fans that span the holes and cracks
  std::size_t holes = 0, open_edges = 0;
  bool oriented = true;  ///< if not, only the parity of the winding counts
};

/// Joins corners that only a crack parts, turns triangles to face out, and spans what is still open.
[[nodiscard]] Mended mend(const std::vector<Triangle>& triangles);

}  // namespace tailrace::geometry
