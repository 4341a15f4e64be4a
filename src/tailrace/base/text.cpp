#include "tailrace/base/text.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <memory>

#include "tailrace/error.hpp"

namespace tailrace {
namespace {

struct Sign {
  std::string_view text, plain, name;
};

constexpr std::array typographic_signs{
    Sign{"\u00a0", " ", "a no-break space"},    Sign{"\u202f", " ", "a no-break space"},
    Sign{"\u2002", " ", "a wide space"},        Sign{"\u2003", " ", "a wide space"},
    Sign{"\u3000", " ", "a wide space"},        Sign{"\u2009", " ", "a thin space"},
    Sign{"\u200b", "", "an invisible space"},   Sign{"\ufeff", "", "an invisible byte-order mark"},
    Sign{"\u2212", "-", "a typographic minus"}, Sign{"\u2011", "-", "a no-break hyphen"},
    Sign{"\u2013", "-", "a long dash"},         Sign{"\u2014", "-", "a long dash"},
    Sign{"\u00d7", "*", "a times sign"},        Sign{"\u2018", "'", "a curly quote"},
    Sign{"\u2019", "'", "a curly quote"},       Sign{"\u201c", "\"", "a curly quote"},
    Sign{"\u201d", "\"", "a curly quote"},      Sign{"\u201e", "\"", "a curly quote"}};

const Sign* sign_at(std::string_view text, std::size_t at) {
  if (is_ascii(text[at])) return nullptr;
  const auto found =
      std::ranges::find_if(typographic_signs, [&](const Sign& s) { return text.substr(at).starts_with(s.text); });
  return found == typographic_signs.end() ? nullptr : &*found;
}

}  // namespace

bool is_utf16(std::string_view bytes) { return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff"); }

std::string as_utf8(std::string bytes, const std::string& name) {
  if (!is_utf16(bytes)) {
    if (bytes.starts_with("\ufeff")) bytes.erase(0, 3);
    return bytes;
  }
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", "UTF-16"), iconv_close);
  std::string text(bytes.size() / 2 * 3, 0);
  char *from = bytes.data(), *to = text.data();
  std::size_t left = bytes.size(), room = text.size();
  if (iconv(converter.get(), &from, &left, &to, &room) != 0)
    throw InputError(name + ": it begins as UTF-16 text, but does not go on so; save it as UTF-8");
  text.resize(text.size() - room);
  return text;
}

std::string with_plain_line_ends(std::string text) {
  std::size_t kept = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\r' || text[at + 1] != '\n') text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
  return text;
}

std::string plain_spelling(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size();) {
    if (const Sign* sign = sign_at(text, at)) {
      plain += sign->plain, at += sign->text.size();
    } else {
      plain += text[at] == '\t' ? ' ' : text[at], ++at;
    }
  }
  return plain;
}

std::optional<std::string> typographic_fault(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const Sign* sign = sign_at(text, at);
    if (sign == nullptr) continue;
    if (sign->plain.empty()) return fmt::format("has {}; remove it", sign->name);
    return fmt::format("has {}; type a plain {} in its place", sign->name, sign->plain == " " ? "space" : sign->plain);
  }
  return std::nullopt;
}

bool is_decimal_comma(std::string_view text, std::size_t at) {
  if (text[at] != ',') return false;
  std::size_t begin = at, end = at + 1;
  while (begin > 0 && is_digit(text[begin - 1])) --begin;
  while (end < text.size() && is_digit(text[end])) ++end;
  if (begin == at || end == at + 1 || text.substr(end).starts_with('.')) return false;
  const std::string_view before = text.substr(0, begin);
  const bool exponent = before.ends_with("e-") || before.ends_with("e+");
  return before.empty() || (before.back() != '.' && !is_letter(before.back()) && !exponent);
}

bool has_decimal_comma(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (is_decimal_comma(text, at)) return true;
  }
  return false;
}

std::string excerpt(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 120);
  while (length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80) --length;  // within a character
  std::string shown(text.substr(0, length));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, ' ');
  return length < text.size() ? shown + "..." : shown;
}

}  // namespace tailrace
