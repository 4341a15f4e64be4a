#include "tailrace/io/vtu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "tailrace/io/file.hpp"

namespace tailrace::io {
namespace {

constexpr std::uint8_t vtk_polyhedron = 42;

/// For each cell its points, and a stream of its faces, which VTK wants to face outwards.
struct Polyhedra {
  std::vector<std::int32_t> points, faces;
  std::vector<std::int64_t> point_ends, face_ends;

  explicit Polyhedra(const mesh::Mesh& mesh) {
    const mesh::CellFaces cells(mesh);
    for (int cell = 0; cell < mesh.cells; ++cell) {
      const std::ptrdiff_t first = std::ssize(points);
      faces.push_back(cells.starts[cell + 1] - cells.starts[cell]);
      for (int i = cells.starts[cell]; i < cells.starts[cell + 1]; ++i) {
        const std::span<const int> corners = mesh.points_of(cells.halves[i].face());
        faces.push_back(static_cast<std::int32_t>(corners.size()));
        const auto added = faces.insert(faces.end(), corners.begin(), corners.end());
        if (cells.halves[i].flipped()) std::reverse(added, faces.end());
        points.insert(points.end(), corners.begin(), corners.end());
      }
      std::sort(points.begin() + first, points.end());
      points.erase(std::unique(points.begin() + first, points.end()), points.end());
      point_ends.push_back(std::ssize(points)), face_ends.push_back(std::ssize(faces));
    }
  }
};

std::string escaped(std::string_view name) {
  std::string text;
  for (const char c : name)
    text += c == '&' || c == '<' || c == '>' || c == '"' ? fmt::format("&#{};", int{c}) : std::string(1, c);
  return text;
}

}  // namespace

void write_vtu(const std::filesystem::path& path, const mesh::Mesh& mesh, std::span<const CellArray> arrays) {
  std::string text = fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="UnstructuredGrid" version="1.0" byte_order="LittleEndian" header_type="UInt64">
<UnstructuredGrid>
<Piece NumberOfPoints="{}" NumberOfCells="{}">
<Points>
)",
                                 mesh.points.size(), mesh.cells);
  std::vector<std::string_view> blocks;
  std::uint64_t offset = 0;
  const auto add = [&](const char* type, std::string_view name, const auto& values, int components = 1) {
    text += fmt::format(R"(<DataArray type="{}" Name="{}" NumberOfComponents="{}" format="appended" offset="{}"/>)",
                        type, escaped(name), components, offset) +
            '\n';
    blocks.emplace_back(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0]));
    offset += sizeof(offset) + blocks.back().size();
  };
  const Polyhedra cells(mesh);
  const std::vector<std::uint8_t> types(mesh.cells, vtk_polyhedron);
  add("Float64", "points", mesh.points, 3);
  text += "</Points>\n<Cells>\n";
  add("Int32", "connectivity", cells.points), add("Int64", "offsets", cells.point_ends), add("UInt8", "types", types);
  add("Int32", "faces", cells.faces), add("Int64", "faceoffsets", cells.face_ends);
  text += fmt::format("</Cells>\n<CellData Scalars=\"{}\">\n", arrays.empty() ? "" : escaped(arrays[0].name));
  for (const CellArray& array : arrays) add("Float64", array.name, array.values);

  OutputFile file(path);
  file.write(text + "</CellData>\n</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_");
  for (const std::string_view block : blocks) {
    const std::uint64_t size = block.size();
    file.write({reinterpret_cast<const char*>(&size), sizeof(size)});
    file.write(block);
  }
  file.write("\n</AppendedData>\n</VTKFile>\n");
  file.commit();
}

}  // namespace tailrace::io
