#pragma once

#include <filesystem>
#include <functional>

#include "tailrace/mesh/mesh.hpp"

namespace tailrace::foam {

/// `locate` gives the path of "points", "faces" and so on. Throws InputError for a label out of range, a patch that
/// cannot be run, or any other fault in the files.
[[nodiscard]] mesh::Mesh read_mesh(const std::filesystem::path& case_folder,
                                   const std::function<std::filesystem::path(const char*)>& locate);

}  // namespace tailrace::foam
