// From a drawing, an airfoil or an STL to its drag, lift and shedding. docs/tunnel.md explains every option.
#pragma once

#include "tailrace/jobs/job.hpp"

namespace tailrace::jobs {

/// In SI units. What is left out is chosen to suit the body and the flow.
struct TunnelOptions : RunOptions {
  std::filesystem::path input;
  std::optional<double> reynolds, length, speed;
  std::optional<std::string> fluid;
  std::optional<double> resolution, angle, blockage, threshold;
  std::optional<Vec3> rotate;
  bool invert = false, classic = false;
  std::vector<std::vector<double>> probes;
};

/// Reads the body and lays out its tunnel. Throws InputError, also if the grid does not fit on `device`.
[[nodiscard]] Job plan_tunnel(const TunnelOptions& options, const Device& device);

}  // namespace tailrace::jobs
