#include "tailrace/io/escape.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace tailrace::io {

// By way of JSON, so that a name reads the same as in the summary.
std::string valid_utf8(std::string_view bytes) {
  using nlohmann::json;
  return json::parse(json(bytes).dump(-1, ' ', false, json::error_handler_t::replace)).get<std::string>();
}

std::string markup_text(std::string_view bytes) {
  std::string text;
  for (const char c : valid_utf8(bytes)) {
    if (std::string_view("&<>\"'\t\n\r").find(c) != std::string_view::npos) {
      text += fmt::format("&#{};", int{c});
    } else if (static_cast<unsigned char>(c) < ' ') {  // XML has no way to write these
      text += "\ufffd";
    } else {
      text += c;
    }
  }
  return text;
}

std::string csv_text(std::string_view bytes) {
  std::string text = bytes.find_first_of("=+-@ \t\r\n") == 0 ? "\"'" : "\"";
  for (const char c : valid_utf8(bytes)) text.append(c == '"' ? 2 : 1, c);
  return text + '"';
}

}  // namespace tailrace::io
