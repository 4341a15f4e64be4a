// Fields on polyhedra, for ParaView.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "tailrace/mesh/mesh.hpp"

namespace tailrace::io {

struct CellArray {
  std::string name;
  std::vector<double> values;
};

/// Every cell is written as a polyhedron, so that its faces are the mesh's own.
void write_vtu(const std::filesystem::path& path, const mesh::Mesh& mesh, std::span<const CellArray> arrays);

}  // namespace tailrace::io
