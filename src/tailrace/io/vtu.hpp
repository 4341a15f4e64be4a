// Fields on polyhedra, and molecules, for ParaView.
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
/// The index of the pieces of `name` that `ranks` have written, each with such arrays.
[[nodiscard]] std::string pvtu_text(const std::string& name, int ranks, std::span<const CellArray> arrays);

/// The lists are equally long.
struct PointCloud {
  std::vector<Vec3> positions;
  std::vector<std::uint8_t> species;
  std::vector<std::uint64_t> ids;
  std::vector<float> ages;
};

/// Each point is a cell of its own, so that ParaView draws it.
void write_vtu(const std::filesystem::path& path, const PointCloud& cloud);
[[nodiscard]] std::string cloud_pvtu_text(const std::string& name, int ranks);

}  // namespace tailrace::io
