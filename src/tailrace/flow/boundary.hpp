#pragma once

#include <cstdint>
#include <functional>

#include "tailrace/base/vec.hpp"
#include "tailrace/flow/link_rule.hpp"

namespace tailrace::flow {

/// What a side of the box does. It lies half a cell outside the last centres.
struct Boundary {
  enum class Type : std::uint8_t {
    wall,         ///< no slip
    slip,         ///< a plane of symmetry
    periodic,     ///< joined to the opposite side, which must be periodic too
    velocity,     ///< imposes `velocity` at the density of rest
    outflow,      ///< lets sound leave, and holds zero pressure where the fluid moves at `velocity`
    equilibrium,  ///< sends in the equilibrium populations of `velocity`, whatever arrives
  };
  Type type = Type::wall;
  /// A function of the position on the side.
  std::function<Vec2(Vec2)> velocity = [](Vec2) { return Vec2{}; };
};

/// A wall at rest that cuts a link at `distance` (0 to 1) from the cell's centre.
[[nodiscard]] LinkRule<double> wall_rule(double distance);

/// The rule for the link along `direction` through a side of a type that cuts links, where the side's velocity is
/// `velocity` and `normal` points out of the box.
[[nodiscard]] LinkRule<double> side_rule(Boundary::Type type, int direction, Vec2 velocity, Vec2 normal);

}  // namespace tailrace::flow
