#include "tailrace/commands/values.hpp"

#include <fmt/format.h>

#include <cmath>

#include "tailrace/base/units.hpp"

namespace tailrace::commands {

std::int64_t parse_count(const std::string& text, const std::string& option) {
  const std::optional<double> value = parse_number(text);
  if (value && *value == std::floor(*value) && std::abs(*value) < 1e18) return static_cast<std::int64_t>(*value);
  throw InputError(fmt::format("{}: \"{}\" is not a whole number; give one such as 100", option, text));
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
  throw InputError(fmt::format("{}: \"{}\" is not three angles; give X,Y,Z, such as -90,0,0", option, text));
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

std::vector<std::int64_t> parse_shape(const std::string& text, const std::string& option) {
  return parse_list(text, option, parse_count, 'x');
}

PoissonCase::Rule parse_side_rule(std::string_view text, const std::string& option) {
  const std::size_t equals = text.find('=');
  if (equals != std::string_view::npos)
    return parse_poisson_rule(text.substr(0, equals), text.substr(equals + 1), option);
  throw InputError(fmt::format(R"({}: "{}" is not SIDE=RULE; give one such as left=fixed:1)", option, text));
}

std::string parse_word(const std::string& text, const std::string& option) {
  if (text.empty()) throw InputError(option + ": the value is empty; give one, or leave the option out");
  return text;
}

}  // namespace tailrace::commands
