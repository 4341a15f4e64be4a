#include "tailrace/base/lists.hpp"

#include <fmt/format.h>

#include "tailrace/base/text.hpp"
#include "tailrace/base/words.hpp"
#include "tailrace/error.hpp"

namespace tailrace {
namespace {

/// Whether a space parts two values, and not a value from its unit.
bool has_spaced_values(std::string_view text) {
  for (std::size_t at = 1; at + 1 < text.size(); ++at) {
    if (text[at] == ' ' && (text[at - 1] == ',' || is_digit(text[at + 1]) || text[at + 1] == '-')) return true;
  }
  return false;
}

}  // namespace

std::vector<std::string> list_items(std::string_view text, const std::string& place) {
  const std::string plain = plain_spelling(text);
  if (plain.find(';') != std::string::npos) {
    throw InputError(fmt::format(R"({}: "{}" has a semicolon; put commas between values, and points before decimals)",
                                 place, excerpt(text)));
  }
  if (has_decimal_comma(plain) && has_spaced_values(trimmed(plain))) refuse_ambiguous_comma(text, place);
  const std::vector<std::string_view> parts = split(plain, ',');
  return {parts.begin(), parts.end()};
}

void refuse_ambiguous_comma(std::string_view text, const std::string& place) {
  throw InputError(fmt::format(
      R"({}: "{}" may have a decimal comma; decimals take a point, and values a comma and a space, as in "1.5, 2")",
      place, excerpt(text)));
}

}  // namespace tailrace
