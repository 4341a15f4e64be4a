#pragma once

#include <filesystem>
#include <string>

namespace tailrace::foam {

/// The bytes of a file, unpacked if it is gzipped, with any text in UTF-8. Throws InputError.
[[nodiscard]] std::string read_whole(const std::filesystem::path& path);

}  // namespace tailrace::foam
