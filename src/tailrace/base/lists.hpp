// Values with commas between them, as options and rules have them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tailrace {

/// Throws InputError, beginning with `place`, where commas seem to mark decimals: as in "1,5;2", "1,5 2,5" or "1,5, 2".
[[nodiscard]] std::vector<std::string> list_items(std::string_view text, const std::string& place);

/// For a list that, with a point in place of a comma, would be another that is just as good.
[[noreturn]] void refuse_ambiguous_comma(std::string_view text, const std::string& place);

/// Of `parse(item, place)`.
template <class Parse>
auto parse_list(std::string_view text, const std::string& place, Parse parse) {
  std::vector<decltype(parse(place, place))> values;
  for (const std::string& item : list_items(text, place)) values.push_back(parse(item, place));
  return values;
}

}  // namespace tailrace
