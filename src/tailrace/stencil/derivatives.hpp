// Derivatives of a velocity field, by central differences over cells `spacing` apart. With G_ab = ∂u_a/∂x_b and
// S = (G + Gᵀ)/2, the strain rate is √(2 S:S), and Q = −½ G:Gᵀ is positive where rotation outweighs strain.
#pragma once

#include "tailrace/compute/device.hpp"
#include "tailrace/stencil/shape.hpp"

namespace tailrace::stencil {

/// Writes the vorticity and the strain rate.
void derive_2d(const Device& device, const Domain& domain, double spacing, std::array<const float*, 2> velocity,
               std::array<float*, 2> out);

/// Writes the vorticity's three components, Q and the strain rate.
void derive_3d(const Device& device, const Domain& domain, double spacing, std::array<const float*, 3> velocity,
               std::array<float*, 5> out);

}  // namespace tailrace::stencil
