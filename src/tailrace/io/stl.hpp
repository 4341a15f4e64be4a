#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tailrace/base/vec.hpp"

namespace tailrace::io {

/// One `solid` of an ASCII file, or all of a binary one.
struct StlPart {
  std::string name;
  std::vector<Triangle> triangles;
};

/// By the content; a damaged file counts if `name` ends in .stl.
[[nodiscard]] bool is_stl(std::string_view bytes, std::string_view name);

/// The stored normals are ignored. Throws InputError, beginning with `name`.
[[nodiscard]] std::vector<StlPart> parse_stl(std::string_view bytes, const std::string& name);

}  // namespace tailrace::io
