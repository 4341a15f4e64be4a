#include "tailrace/io/vtk_pieces.hpp"

#include <fmt/format.h>

#include "tailrace/io/escape.hpp"

namespace tailrace::io {
namespace {

namespace fs = std::filesystem;

Piece piece_of(const Slabs& slabs, int rank) {
  Piece piece{{}, slabs.layers(std::min(slabs.end(rank) + 1, slabs.whole()[slabs.axis()]) - slabs.begin(rank))};
  piece.origin[slabs.axis()] = slabs.begin(rank);
  return piece;
}

/// `field`, with the first layer of the next slab. Across y, that adds a row to each plane.
FieldSource with_next_layer(const FieldSource& field, const Slabs& slabs) {
  const std::int64_t planes = slabs.axis() == 1 ? slabs.whole().z : 1;
  const std::int64_t own = slabs.size().count() / planes, added = slabs.layers(1).count() / planes;
  std::vector<float> first(field.components * planes * added), next(first.size());
  for (std::int64_t i = 0; i < field.components * planes; ++i)
    field.fetch(static_cast<int>(i / planes), i % planes * own, std::span(first).subspan(i * added, added));
  slabs.exchange({}, false, {std::as_bytes(std::span(first)), {}}, {{}, std::as_writable_bytes(std::span(next))})
      ->finish();
  if (!slabs.neighbor(1, false)) return field;

  return {field.name, field.components,
          [=, next = std::move(next)](int component, std::int64_t at, std::span<float> to) {
            while (!to.empty()) {
              const std::int64_t plane = at / (own + added), place = at % (own + added);
              const std::int64_t count = std::min(std::ssize(to), (place < own ? own : own + added) - place);
              if (place < own) {
                field.fetch(component, plane * own + place, to.first(count));
              } else {
                std::copy_n(&next[(component * planes + plane) * added + place - own], count, to.begin());
              }
              at += count, to = to.subspan(count);
            }
          }};
}

}  // namespace

std::string index_name(const std::string& name) {
  return fs::path(name).replace_extension(".p" + fs::path(name).extension().string().substr(1));
}

std::string piece_name(const std::string& name, int rank) {
  const fs::path path(name);
  return path.parent_path() / "pieces" / fmt::format("{}.{}{}", path.stem().string(), rank, path.extension().string());
}

void write_vti_piece(const fs::path& path, int threads, const Grid& grid, const Slabs& slabs,
                     std::span<const FieldSource> fields, Vec3 stretch) {
  std::vector<FieldSource> extended;
  for (const FieldSource& field : fields) extended.push_back(with_next_layer(field, slabs));
  write_vti(path, threads, grid, extended, stretch, piece_of(slabs, slabs.ranks().rank()));
}

std::string pvti_text(const std::string& name, const Grid& grid, const Slabs& slabs,
                      std::span<const FieldSource> fields, Vec3 stretch) {
  std::string text = fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="PImageData" version="1.0" byte_order="LittleEndian" header_type="UInt64">
<PImageData WholeExtent="{}" GhostLevel="0" {}>
<PPointData{}>
)",
                                 extent_text({{}, grid.cells}), placement_text(grid, stretch), active_text(fields));
  for (const FieldSource& field : fields) {
    text += fmt::format("<PDataArray type=\"Float32\" Name=\"{}\" NumberOfComponents=\"{}\"/>\n",
                        markup_text(field.name), field.width());
  }
  text += "</PPointData>\n";
  for (int rank = 0; rank < slabs.ranks().size(); ++rank) {
    text += fmt::format("<Piece Extent=\"{}\" Source=\"{}\"/>\n", extent_text(piece_of(slabs, rank)),
                        piece_name(fs::path(name).filename(), rank));
  }
  return text + "</PImageData>\n</VTKFile>\n";
}

}  // namespace tailrace::io
