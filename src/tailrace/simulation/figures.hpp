// What a run's record comes to.
#pragma once

#include <optional>
#include <vector>

#include "tailrace/simulation/averages.hpp"
#include "tailrace/simulation/record.hpp"

namespace tailrace::simulation {

/// The drag and lift coefficients of the obstacle, or else of the first solid, at each sample.
struct Coefficients {
  std::vector<double> drag, lift;
};

/// The reference speed: the case's, or else the rms speed of the fluid now. Nothing if that is zero.
[[nodiscard]] std::optional<double> reference_speed(Simulation& simulation);

/// Warnings of a step or a cell that has proved too large for the present flow.
[[nodiscard]] std::vector<std::string> resolution_doubts(Simulation& simulation);

/// ½ ρ U² A.
[[nodiscard]] double force_scale(const Simulation& simulation, std::optional<double> speed);

/// These two need a solid.
[[nodiscard]] Coefficients coefficients(const Simulation& simulation, const History& history, double scale);
[[nodiscard]] bool forces_settled(Simulation& simulation, const History& history);

/// Fills in the figures, bodies, ports and probes. Returns the averages behind the drag, if it is one.
std::optional<Averages> add_figures(report::Summary& summary, Simulation& simulation, const Record& record);

}  // namespace tailrace::simulation
