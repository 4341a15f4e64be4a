// How hard a case drives its fluid, estimated before it runs. docs/method.md has the formulas.
#pragma once

#include <optional>

#include "tailrace/simulation/domain.hpp"

namespace tailrace::simulation {

struct Drive {
  double speed = 0;                    ///< the highest that is imposed or expected
  std::optional<double> stated_speed;  ///< the mean of the inlets, or else the highest of the walls and the start
  double inflow = 0;                   ///< what the inlets add up to at the start
  bool fed = false;                    ///< whether an inlet or a far field imposes a stream
  double pressure_range = 0;
  double base_pressure = 0;   ///< that of the lattice's density of rest; it does not depend on when the run ends
  std::optional<Vec3> level;  ///< where that pressure holds, if the fluid starts with a hydrostatic one
  double frequency = 0;       ///< the angular one at which boundaries and force change
  double width = 0;           ///< of the inlets, or else of the passages
  double passage = 0;         ///< the typical distance between walls; 0 if none confine the flow
};

/// Throws InputError for values that are not finite, and for a drive that the geometry contradicts.
[[nodiscard]] Drive estimate_drive(const Case& c, const Domain& domain);

}  // namespace tailrace::simulation
