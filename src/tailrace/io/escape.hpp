// Users' names and text, made to stay text in the formats that are written. A file's name may hold any bytes.
#pragma once

#include <string>
#include <string_view>

namespace tailrace::io {

/// With U+FFFD in place of whatever is not UTF-8.
[[nodiscard]] std::string valid_utf8(std::string_view bytes);

/// For an element or an attribute of HTML, SVG or XML.
[[nodiscard]] std::string markup_text(std::string_view bytes);

/// One cell, in quotes, that no spreadsheet takes for a formula.
[[nodiscard]] std::string csv_text(std::string_view bytes);

}  // namespace tailrace::io
