// Fields that each rank writes its own piece of, under an index that a viewer opens as one file.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "tailrace/compute/slabs.hpp"
#include "tailrace/io/vtk.hpp"

namespace tailrace::io {

/// "fields/00001.vti" has the index "fields/00001.pvti", and pieces such as "fields/pieces/00001.3.vti".
[[nodiscard]] std::string index_name(const std::string& name);
[[nodiscard]] std::string piece_name(const std::string& name, int rank);

/// All ranks call it, with the `fields` of their own slabs. A piece ends with a copy of the next one's first layer, as
/// readers of point data need.
void write_vti_piece(const std::filesystem::path& path, int threads, const Grid& grid, const Slabs& slabs,
                     std::span<const FieldSource> fields, Vec3 stretch);

/// The index of the pieces of `name`.
[[nodiscard]] std::string pvti_text(const std::string& name, const Grid& grid, const Slabs& slabs,
                                    std::span<const FieldSource> fields, Vec3 stretch);

}  // namespace tailrace::io
