// The values of options, from their texts. Each function throws InputError, beginning with `option`.
#pragma once

#include <string>
#include <vector>

#include "tailrace/base/words.hpp"
#include "tailrace/case/poisson_case.hpp"

namespace tailrace::commands {

[[nodiscard]] std::int64_t parse_count(const std::string& text, const std::string& option);
/// "10", "10deg" or "10°".
[[nodiscard]] double parse_degrees(std::string_view text, const std::string& option);
[[nodiscard]] Vec3 parse_turn(const std::string& text, const std::string& option);
[[nodiscard]] Precision parse_precision(const std::string& text, const std::string& option);
[[nodiscard]] int parse_threads(const std::string& text, const std::string& option);
[[nodiscard]] std::vector<double> parse_lengths(const std::string& text, const std::string& option);
[[nodiscard]] std::vector<std::int64_t> parse_shape(const std::string& text, const std::string& option);
[[nodiscard]] PoissonCase::Rule parse_side_rule(std::string_view text, const std::string& option);
[[nodiscard]] std::string parse_word(const std::string& text, const std::string& option);

template <class Parse>
auto parse_list(std::string_view text, const std::string& option, Parse parse, char separator = ',') {
  std::vector<decltype(parse(option, option))> values;
  for (const std::string_view part : split(text, separator)) values.push_back(parse(std::string(part), option));
  return values;
}

}  // namespace tailrace::commands
