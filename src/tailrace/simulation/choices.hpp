#pragma once

#include <cstdint>
#include <optional>

#include "tailrace/simulation/drive.hpp"
#include "tailrace/simulation/schedule.hpp"

namespace tailrace::simulation {

/// A number of steps that is whole passes on every device.
inline constexpr int whole_passes = 48;

inline constexpr const char* nothing_moves =
    "nothing moves the fluid; give an inlet, a moving wall, two pressures, an acceleration or an initial velocity";

/// What a run needs that a case may leave open.
struct Choices {
  std::string lattice, collision;
  double step = 0;
  double length = 0, area = 0;  ///< of reference; in 2D the area is per depth
  double speed = 0;             ///< that of reference, or a guess at it
  double settling = 0;
  Schedule schedule;
};

/// Makes the choices, and writes them into `c` so that it repeats. May add to `warnings`; throws InputError.
[[nodiscard]] Choices choose(Case& c, const Domain& domain, const Drive& drive, std::vector<std::string>& warnings);

/// `trt` where the grid resolves the flow, and else the collision that stays stable.
[[nodiscard]] std::string default_collision(double cell_reynolds, int dimensions);
/// The smallest that the collision works on.
[[nodiscard]] std::string default_lattice(const std::string& collision, int dimensions);

}  // namespace tailrace::simulation
