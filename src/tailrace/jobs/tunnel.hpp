// From a drawing or an airfoil to its drag, lift and shedding. docs/tunnel.md explains every option.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tailrace/simulation/run.hpp"

namespace tailrace::jobs {

/// In SI units. What is left out is chosen to suit the body and the flow.
struct TunnelOptions {
  std::filesystem::path input;
  std::optional<double> reynolds, length, speed;
  std::optional<std::string> fluid, collision;
  std::optional<double> resolution, angle, blockage, threshold, time;
  std::optional<std::int64_t> steps, frames;
  bool invert = false, classic = false;
  std::vector<Vec2> probes;
  Precision precision = Precision::float32;
};

struct Destination {
  std::filesystem::path folder;
  bool overwrite = false;
};

/// A case, with what the user should know of how it was made.
struct Tunnel {
  Case description;
  double blockage = 0;
  bool classic = false;
  std::vector<std::string> notes, warnings;
};

/// Reads the body and lays out its tunnel. Throws InputError, also if the grid does not fit on `device`.
[[nodiscard]] Tunnel plan_tunnel(const TunnelOptions& options, const Device& device);

/// Writes all results, also of a run that is interrupted or diverges.
[[nodiscard]] report::Summary run_tunnel(const Tunnel& tunnel, const Device& device, const Destination& destination,
                                         const simulation::Observer& observer = {});

/// Draws the geometry and estimates the cost from a few steps. Earlier results stay.
[[nodiscard]] report::Summary preview_tunnel(const Tunnel& tunnel, const Device& device,
                                             const std::filesystem::path& folder,
                                             const simulation::Observer& observer = {});

}  // namespace tailrace::jobs
