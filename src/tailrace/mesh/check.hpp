#pragma once

#include "tailrace/mesh/mesh.hpp"

namespace tailrace::mesh {

/// For a mesh that was given as arrays: counts its cells, and throws InputError unless all its indices fit together.
/// Geometry then checks the shapes.
void count_and_check(Mesh& mesh);

}  // namespace tailrace::mesh
