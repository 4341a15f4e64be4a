#pragma once

#include <string>
#include <string_view>

namespace tailrace::report {

/// `text` as it may stand in an element or an attribute of HTML or SVG.
[[nodiscard]] inline std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    const bool plain = std::string_view("&<>\"'").find(c) == std::string_view::npos;
    safe += plain ? std::string(1, c) : "&#" + std::to_string(c) + ';';
  }
  return safe;
}

}  // namespace tailrace::report
