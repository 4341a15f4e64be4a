// Derivatives of a velocity field, by central differences over cells `spacing` apart.
#pragma once

#include <array>

#include "tailrace/compute/device.hpp"
#include "tailrace/stencil/edge.hpp"

namespace tailrace::stencil {

/// out = ∂v/∂x − ∂u/∂y.
void curl(const Device& device, View<const float> u, View<const float> v, double spacing, Edges edges, View<float> out);

/// The curl, and Q = −½ Σ ∂u_a/∂x_b ∂u_b/∂x_a, which is positive where rotation outweighs strain.
void curl_and_q(const Device& device, std::array<View<const float>, 3> velocity, double spacing, Edges edges,
                std::array<View<float>, 3> curl, View<float> q);

}  // namespace tailrace::stencil
