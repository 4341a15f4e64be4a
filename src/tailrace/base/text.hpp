// Text as editors, spreadsheets and word processors leave it. Nothing here depends on the locale.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tailrace {

[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
[[nodiscard]] constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
[[nodiscard]] constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

/// Whether they begin with its byte-order mark.
[[nodiscard]] bool is_utf16(std::string_view bytes);

/// A file's bytes without a byte-order mark, and in UTF-8 if that said UTF-16.
/// Throws InputError, beginning with `name`.
[[nodiscard]] std::string as_utf8(std::string bytes, const std::string& name);

/// With \n in place of \r\n and of \r.
[[nodiscard]] std::string with_plain_line_ends(std::string text);

/// With a keyboard's characters in place of typographic spaces, dashes, quotes and times signs, and spaces for tabs.
[[nodiscard]] std::string plain_spelling(std::string_view text);

/// For where those signs cannot stand: the first of them and its remedy, as in "has a curly quote; type ...".
[[nodiscard]] std::optional<std::string> typographic_fault(std::string_view text);

/// Whether a comma stands at `at` that a point could replace to give one number, as in 0,5 but not in 0.1,5 or 0, 5.
[[nodiscard]] bool is_decimal_comma(std::string_view text, std::size_t at);
[[nodiscard]] bool has_decimal_comma(std::string_view text);

/// As much of `text` as suits a message of one line.
[[nodiscard]] std::string excerpt(std::string_view text);

}  // namespace tailrace
