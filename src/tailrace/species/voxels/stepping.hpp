// A family in time. Transport and wall reactions are explicit; reactions in the fluid may be stiff, and come apart.
// Each function sees a rank's own cells, and only `transport` is collective.
#pragma once

#include "tailrace/species/chemistry.hpp"
#include "tailrace/species/voxels/fringe.hpp"

namespace tailrace::species {

/// 1 over the longest step that keeps every value within its bounds.
[[nodiscard]] double pace_of(const Device& device, const Family& family);

/// One step of Heun's method, which is a mean of Euler steps and so keeps their bounds. `scratch` holds all values.
void transport(const Device& device, const Family& family, Fringe& fringe, double step, double* scratch);

/// Lets the sources act for a time, and the reactions of `fluid` if that is not null. Returns the number of cells in
/// which those could not be followed to its end.
[[nodiscard]] int react(const Device& device, const Family& family, const Network* fluid, double time);

/// What reactions and sources make of one member in a second, in all cells.
[[nodiscard]] double production(const Device& device, const Family& family, int member);

/// Moves values that lie beyond the bounds onto them.
void clip(const Device& device, const Family& family, int member, double least, double most);

}  // namespace tailrace::species
