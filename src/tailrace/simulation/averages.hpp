// What a force history says, and whether it has said it for long enough. docs/tunnel.md states the rules.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "tailrace/report/summary.hpp"
#include "tailrace/simulation/spectrum.hpp"

namespace tailrace::simulation {

enum class Settling : std::uint8_t {
  unsettled,
  roughly,  ///< irregular but without a trend, and the drag is known to 5%
  tightly,  ///< steady or periodic, and the drag is known to 0.5%
};

struct Averages {
  report::Estimate drag, lift;
  double lift_rms = 0;
  std::optional<report::Estimate> frequency;  ///< of the lift, if at least three periods were seen
  bool steady = false;
  Settling settling = Settling::unsettled;
  std::size_t first_sample = 0;  ///< the averages run from here to the end
  Spectrum spectrum;             ///< of the lift; empty for a very short history
};

/// From two equally long histories, from the sample `first` on, or else from their second half. They have at least
/// that sample, and samples are `interval` apart.
[[nodiscard]] Averages average(std::span<const double> drag, std::span<const double> lift, double interval,
                               std::optional<std::size_t> first = {});

}  // namespace tailrace::simulation
