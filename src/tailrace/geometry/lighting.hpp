// The light that fell on a photographed drawing.
#pragma once

#include "tailrace/geometry/silhouette.hpp"

namespace tailrace::geometry {

/// If the background's brightness drifts smoothly by more than a tenth, divides the drift out and returns true.
/// The grey levels are those of the picture, with 0 as black.
bool even_out_light(Drawing& drawing);

}  // namespace tailrace::geometry
