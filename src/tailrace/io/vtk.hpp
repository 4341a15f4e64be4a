// Fields for ParaView and other readers of VTK's XML formats.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "tailrace/grid/field.hpp"

namespace tailrace::io {

/// Writes `fields`, which lie on `device`, as compressed point data at the cell centres. Vectors get three components.
/// The grid is stretched along each axis by those factors.
void write_vti(const std::filesystem::path& path, const Device& device, const Grid& grid, std::span<const Field> fields,
               Vec3 stretch = {1, 1, 1});

/// A field that is never in memory as a whole.
struct FieldSource {
  std::string name;
  int components;
  /// Fills `to` with one component of the cells from `first` on.
  std::function<void(int component, std::int64_t first, std::span<float> to)> fetch;

  /// In a file.
  [[nodiscard]] int width() const { return components == 1 ? 1 : 3; }
};

/// Of `fields`, which lie on `device` and outlive the result.
[[nodiscard]] std::vector<FieldSource> sources_of(const Device& device, std::span<const Field> fields);

/// A box of a grid's cells.
struct Piece {
  Cell origin;
  Extent size;
};

/// With a `piece`, the fields hold only its cells.
void write_vti(const std::filesystem::path& path, int threads, const Grid& grid, std::span<const FieldSource> fields,
               Vec3 stretch = {1, 1, 1}, std::optional<Piece> piece = {});

/// What the headings of a file and of an index share: an extent, the origin and spacing, and what a viewer shows first.
[[nodiscard]] std::string extent_text(const Piece& piece);
[[nodiscard]] std::string placement_text(const Grid& grid, Vec3 stretch);
[[nodiscard]] std::string active_text(std::span<const FieldSource> fields);

struct TimedFile {
  double time;
  std::string name;  ///< relative to the index
};

void write_pvd(const std::filesystem::path& path, std::span<const TimedFile> files);

}  // namespace tailrace::io
