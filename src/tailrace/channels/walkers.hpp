// Brownian particles on their way through passages, with the flow or against it.
#pragma once

#include <optional>

#include "tailrace/channels/passages.hpp"

namespace tailrace::channels {

struct Walk {
  double diffusivity;
  double width;                 ///< of the channels, which steps must resolve
  std::optional<double> depth;  ///< of a depth-averaged flow, whose profile is then a parabola
  int count;
  std::uint64_t seed;
  bool backward = false;  ///< they start where the flow leaves, and end where it came from
  int company = 1;        ///< so many start from each point
};

struct Arrival {
  double time = 0;
  int rim = -1;  ///< among those of all ranks, end to end; negative if it was still inside at the end
};

/// The mean time in passages that are closed to diffusion at both ends: their volume over the flow through them.
[[nodiscard]] double space_time(const Passages& passages, const double* fluxes);
/// Particles are followed for so many of those.
inline constexpr int most_space_times = 50;

/// They start in proportion to the flow, point after point across the openings. `fluxes` lie on the device.
/// `go_on` hears how many are still inside, and may end the walk. All ranks call it, and all get every arrival.
[[nodiscard]] std::vector<Arrival> walk(const Passages& passages, const double* fluxes, const Walk& settings,
                                        const std::function<bool(int)>& go_on);

}  // namespace tailrace::channels
