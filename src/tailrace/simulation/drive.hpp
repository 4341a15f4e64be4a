// How hard a case drives its fluid, estimated before it runs. docs/method.md has the formulas.
#pragma once

#include <optional>

#include "tailrace/simulation/domain.hpp"

namespace tailrace::simulation {

struct Drive {
  double speed = 0;                    ///< the highest that is imposed or expected
  std::optional<double> stated_speed;  ///< the mean of the inlets, or else the highest of the walls and the start
  double inflow = 0;                   ///< what the inlets add up to at the start
  double pressure_range = 0;
  double base_pressure = 0;  ///< the one at which the lattice has its density of rest
  double width = 0;          ///< of the inlets, or else of the passages
};

/// Throws InputError for values that are not finite, and for a drive that the geometry contradicts.
[[nodiscard]] Drive estimate_drive(const Case& c, const Domain& domain);

}  // namespace tailrace::simulation
