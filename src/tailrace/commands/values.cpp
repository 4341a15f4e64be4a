#include "tailrace/commands/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "tailrace/base/text.hpp"
#include "tailrace/base/units.hpp"
#include "tailrace/base/words.hpp"
#include "tailrace/error.hpp"

namespace tailrace::commands {
namespace {

bool is_file(const std::string& word) {
  std::error_code ignored;
  return std::filesystem::exists(word, ignored);
}

/// Whether `word` begins with a unit that completes the last quantity in `value`.
bool completes(const std::string& value, const std::string& word) {
  const std::string number = value.substr(value.find_last_of(":=,") + 1),
                    unit = word.substr(0, word.find_first_of(":,"));
  if (unit.empty() || !dimension_of(number)) return false;
  return (unit == "%" || unit == "\u00b0" || dimension_of(number + ' ' + unit)) && !is_file(word);
}

void require_typed(const std::string& word) {
  const std::string plain = plain_spelling(word);
  const std::size_t name = plain.find_first_not_of('-');
  const bool option = name > 0 && name < plain.size() && is_letter(plain[name]);
  if (!option && !plain.starts_with('"') && !plain.starts_with('\'')) return;
  const std::optional<std::string> fault = typographic_fault(word.substr(0, word.find('=')));
  if (fault && !is_file(word)) throw InputError(fmt::format("{}: this {}", excerpt(word), *fault));
}

}  // namespace

std::vector<std::string> as_meant(const std::vector<std::string>& words) {
  std::vector<std::string> meant;
  bool after_option = false, after_value = false;
  for (const std::string& word : words) {
    require_typed(word);
    if (after_value && completes(meant.back(), word)) {
      meant.back() += ' ' + word;
      continue;
    }
    const bool option = word.starts_with("--"), whole = word.find('=') != std::string::npos;
    after_value = option ? whole : after_option;
    after_option = option && !whole;
    meant.push_back(word);
  }
  return meant;
}

std::int64_t parse_count(const std::string& text, const std::string& option) {
  if (text.ends_with(".000") || has_decimal_comma(text)) {
    throw InputError(
        fmt::format(R"({}: "{}" has a comma or a point; give a whole number in digits alone, such as 10000)", option,
                    excerpt(text)));
  }
  const std::optional<double> value = parse_number(trimmed(plain_spelling(text)));
  if (value && *value == std::floor(*value) && std::abs(*value) < 1e18) return static_cast<std::int64_t>(*value);
  throw InputError(fmt::format("{}: \"{}\" is not a whole number; give one such as 100", option, excerpt(text)));
}

double parse_degrees(std::string_view text, const std::string& option) {
  for (const std::string_view unit : {"deg", "\u00b0"}) {
    if (text.ends_with(unit)) text.remove_suffix(unit.size());
  }
  return parse_quantity(text, {{}, "degrees", "10"}, option);
}

Vec3 parse_turn(const std::string& text, const std::string& option) {
  const std::vector<double> degrees = parse_list(text, option, parse_degrees);
  if (degrees.size() == 3) return {degrees[0], degrees[1], degrees[2]};
  throw InputError(
      fmt::format("{}: \"{}\" is not three angles; give X,Y,Z with decimal points, such as -90,0,2.5", option, text));
}

Precision parse_precision(const std::string& text, const std::string& option) {
  for (const Precision precision : {Precision::float16, Precision::float32, Precision::float64}) {
    if (text == name(precision)) return precision;
  }
  throw InputError(fmt::format("{}: \"{}\" is not offered; choose half, single or double", option, text));
}

int parse_threads(const std::string& text, const std::string& option) {
  const std::int64_t threads = parse_count(text, option);
  if (threads >= 1 && threads <= Device::most_threads) return static_cast<int>(threads);
  throw InputError(
      fmt::format("{}: {} is out of range; give a value from 1 to {}", option, text, Device::most_threads));
}

std::vector<double> parse_lengths(const std::string& text, const std::string& option) {
  return parse_list(text, option, [](const std::string& each, const std::string& place) {
    return parse_quantity(each, quantity::length, place);
  });
}

std::vector<double> parse_spacing(const std::string& text, const std::string& option) {
  std::vector<double> lengths = parse_lengths(text, option);
  // In 1,5mm,2mm a bare whole number stands before a length with a unit.
  const std::vector<std::string> items = list_items(text, option);
  const auto halves = [](const std::string& whole, const std::string& rest) {
    return std::ranges::all_of(whole, is_digit) && is_digit(rest[0]) && !parse_number(rest);
  };
  if (has_decimal_comma(text) && (lengths.size() != 3 || std::ranges::count(lengths, 0) > 0 ||
                                  std::ranges::adjacent_find(items, halves) != items.end()))
    refuse_ambiguous_comma(text, option);
  return lengths;
}

std::vector<double> parse_peclet_numbers(const std::string& text, const std::string& option) {
  std::vector<double> numbers = parse_list(text, option, [](const std::string& each, const std::string& place) {
    return parse_quantity(each, quantity::number, place);
  });
  // Decimals seldom end in 0, and a series such as 1,10 mostly does.
  if (has_decimal_comma(text) && (numbers[0] == 0 || (numbers.size() == 2 && !text.ends_with('0'))))
    refuse_ambiguous_comma(text, option);
  return numbers;
}

std::vector<std::int64_t> parse_shape(const std::string& text, const std::string& option) {
  std::string plain = plain_spelling(text);
  std::ranges::replace_if(plain, [](char c) { return c == 'X' || c == '*'; }, 'x');
  if (plain.find(',') != std::string::npos)
    throw InputError(fmt::format(R"({}: "{}" has a comma; give a size such as 200x100x50)", option, excerpt(text)));
  std::vector<std::int64_t> shape;
  for (const std::string_view size : split(plain, 'x')) shape.push_back(parse_count(std::string(size), option));
  return shape;
}

std::string parse_word(const std::string& text, const std::string& option) {
  if (text.empty()) throw InputError(option + ": the value is empty; give one, or leave the option out");
  return text;
}

}  // namespace tailrace::commands
