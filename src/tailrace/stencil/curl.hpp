#pragma once

#include "tailrace/compute/device.hpp"
#include "tailrace/stencil/edge.hpp"

namespace tailrace::stencil {

/// out = ∂v/∂x − ∂u/∂y, by central differences over cells `spacing` apart.
void curl(const Device& device, View<const float> u, View<const float> v, double spacing, Edges edges, View<float> out);

}  // namespace tailrace::stencil
