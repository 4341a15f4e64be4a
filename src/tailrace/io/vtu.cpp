#include "tailrace/io/vtu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "tailrace/io/escape.hpp"
#include "tailrace/io/file.hpp"
#include "tailrace/io/vtk_pieces.hpp"

namespace tailrace::io {
namespace {

constexpr std::uint8_t vtk_vertex = 1, vtk_polyhedron = 42;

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

/// One piece, whose arrays follow the XML as raw bytes. They must last until it is written.
class VtuFile {
 public:
  VtuFile(std::span<const Vec3> points, std::size_t cells)
      : text_(fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="UnstructuredGrid" version="1.0" byte_order="LittleEndian" header_type="UInt64">
<UnstructuredGrid>
<Piece NumberOfPoints="{}" NumberOfCells="{}">
<Points>
)",
                          points.size(), cells)) {
    add("Float64", "points", points, 3);
    text_ += "</Points>\n<Cells>\n";
  }

  template <class Values>
  void add(const char* type, std::string_view name, const Values& values, int components = 1) {
    text_ += fmt::format(R"(<DataArray type="{}" Name="{}" NumberOfComponents="{}" format="appended" offset="{}"/>)",
                         type, markup_text(name), components, offset_) +
             '\n';
    blocks_.emplace_back(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0]));
    offset_ += sizeof(offset_) + blocks_.back().size();
  }

  /// Ends the cells, and begins "CellData" or "PointData".
  void begin_data(std::string_view kind, std::string_view first) {
    kind_ = kind;
    text_ += fmt::format("</Cells>\n<{} Scalars=\"{}\">\n", kind, markup_text(first));
  }

  void write(const std::filesystem::path& path) const {
    OutputFile file(path);
    file.write(fmt::format("{}</{}>\n</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_", text_, kind_));
    for (const std::string_view block : blocks_) {
      const std::uint64_t size = block.size();
      file.write({reinterpret_cast<const char*>(&size), sizeof(size)});
      file.write(block);
    }
    file.write("\n</AppendedData>\n</VTKFile>\n");
    file.commit();
  }

 private:
  std::string text_, kind_;
  std::vector<std::string_view> blocks_;
  std::uint64_t offset_ = 0;
};

std::string declared(std::string_view type, const std::string& name, int components = 1) {
  return fmt::format("<PDataArray type=\"{}\" Name=\"{}\" NumberOfComponents=\"{}\"/>\n", type, markup_text(name),
                     components);
}

std::string index_text(const std::string& name, int ranks, const std::string& data) {
  std::string text = fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="PUnstructuredGrid" version="1.0" byte_order="LittleEndian" header_type="UInt64">
<PUnstructuredGrid GhostLevel="0">
<PPoints>
{}</PPoints>
{})",
                                 declared("Float64", "points", 3), data);
  for (int rank = 0; rank < ranks; ++rank)
    text +=
        fmt::format("<Piece Source=\"{}\"/>\n", markup_text(piece_name(std::filesystem::path(name).filename(), rank)));
  return text + "</PUnstructuredGrid>\n</VTKFile>\n";
}

}  // namespace

void write_vtu(const std::filesystem::path& path, const mesh::Mesh& mesh, std::span<const CellArray> arrays) {
  const Polyhedra cells(mesh);
  const std::vector<std::uint8_t> types(mesh.cells, vtk_polyhedron);
  VtuFile piece(mesh.points, types.size());
  piece.add("Int32", "connectivity", cells.points), piece.add("Int64", "offsets", cells.point_ends);
  piece.add("UInt8", "types", types);
  piece.add("Int32", "faces", cells.faces), piece.add("Int64", "faceoffsets", cells.face_ends);
  piece.begin_data("CellData", arrays.empty() ? "" : arrays[0].name);
  for (const CellArray& array : arrays) piece.add("Float64", array.name, array.values);
  piece.write(path);
}

std::string pvtu_text(const std::string& name, int ranks, std::span<const CellArray> arrays) {
  std::string data = fmt::format("<PCellData Scalars=\"{}\">\n", markup_text(arrays.empty() ? "" : arrays[0].name));
  for (const CellArray& array : arrays) data += declared("Float64", array.name);
  return index_text(name, ranks, data + "</PCellData>\n");
}

std::string cloud_pvtu_text(const std::string& name, int ranks) {
  return index_text(name, ranks,
                    "<PPointData Scalars=\"species\">\n" + declared("UInt8", "species") + declared("UInt64", "id") +
                        declared("Float32", "age") + "</PPointData>\n");
}

void write_vtu(const std::filesystem::path& path, const PointCloud& cloud) {
  std::vector<std::int32_t> numbers(cloud.positions.size() + 1);
  std::iota(numbers.begin(), numbers.end(), 0);
  const std::vector<std::uint8_t> types(cloud.positions.size(), vtk_vertex);
  VtuFile piece(cloud.positions, types.size());
  piece.add("Int32", "connectivity", std::span(numbers).first(types.size()));
  piece.add("Int32", "offsets", std::span(numbers).subspan(1)), piece.add("UInt8", "types", types);
  piece.begin_data("PointData", "species");
  piece.add("UInt8", "species", cloud.species), piece.add("UInt64", "id", cloud.ids),
      piece.add("Float32", "age", cloud.ages);
  piece.write(path);
}

}  // namespace tailrace::io
