#pragma once

#include <cstdint>

#include "tailrace/compute/view.hpp"
#include "tailrace/mesh/mesh.hpp"

namespace tailrace::mesh {

/// Equal hexahedra, with x varying fastest, and the patches left, right, bottom, top, back and front.
[[nodiscard]] Mesh make_box(Extent cells, const Box3& box);

/// The same polyhedra, with cells and inner faces in a random order.
[[nodiscard]] Mesh shuffled(const Mesh& mesh, std::uint32_t seed);

}  // namespace tailrace::mesh
