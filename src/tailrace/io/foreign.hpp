// Formats that people bring, and that nothing here reads.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tailrace::io {

/// How much of a file's start tells its format.
inline constexpr std::size_t telling_bytes = 4096;

/// If `bytes` begin as such a file does, throws an InputError with `name`, the format and what to make of it.
void refuse_foreign(std::string_view bytes, const std::string& name);

}  // namespace tailrace::io
