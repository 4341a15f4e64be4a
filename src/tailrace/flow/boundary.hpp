// The coefficients of each kind of boundary. docs/method.md has the table.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tailrace/flow/link_rule.hpp"
#include "tailrace/flow/settings.hpp"

namespace tailrace::flow {

/// A link that ends on a surface. Surfaces are the ports, in their order, and then the bodies.
struct Cut {
  int direction, surface;
  double distance;  ///< from the cell's centre, as a share of the link
  Vec3 point;       ///< where it ends
  /// Where two walls meet, neither slides. Their other links then come in pairs whose mass cancels, and a cavity's
  /// error is a third of what it is otherwise.
  bool at_rest = false;
};

struct Surface {
  Boundary boundary;
  Vec3 normal;  ///< out of the box, for a port
};

struct RuleMaker {
  std::vector<Direction> directions;
  std::vector<Surface> surfaces;
  Vec3 force;  ///< the body force, if it is constant

  /// Sets all the rules of a cell, for the values at `time`, in the steps from `step` on.
  void make(std::span<const Cut> cuts, std::int64_t step, double time, std::span<LinkRule<double>> rules) const;
};

}  // namespace tailrace::flow
