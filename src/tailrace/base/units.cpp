#include "tailrace/base/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numbers>
#include <utility>

#include "tailrace/base/text.hpp"
#include "tailrace/base/words.hpp"
#include "tailrace/error.hpp"

namespace tailrace {
namespace {

struct Unit {
  double factor = 1;
  Dimension dimension;
};

struct Symbol {
  std::string_view text;
  Unit unit;
  bool takes_prefix = false;
};

constexpr Dimension pascal = quantity::pressure.dimension;
constexpr std::size_t longest_unit = 100;
constexpr double turn = 2 * std::numbers::pi;

constexpr std::array symbols{
    Symbol{"m", {1, {1, 0, 0}}, true},       Symbol{"in", {0.0254, {1, 0, 0}}},
    Symbol{"ft", {0.3048, {1, 0, 0}}},       Symbol{"s", {1, {0, 0, 1}}, true},
    Symbol{"min", {60, {0, 0, 1}}},          Symbol{"h", {3600, {0, 0, 1}}},
    Symbol{"hr", {3600, {0, 0, 1}}},         Symbol{"g", {1e-3, {0, 1, 0}}, true},
    Symbol{"mph", {0.44704, {1, 0, -1}}},    Symbol{"kn", {1852.0 / 3600, {1, 0, -1}}},
    Symbol{"L", {1e-3, {3, 0, 0}}, true},    Symbol{"l", {1e-3, {3, 0, 0}}, true},
    Symbol{"N", {1, {1, 1, -2}}, true},      Symbol{"Pa", {1, pascal}, true},
    Symbol{"bar", {1e5, pascal}, true},      Symbol{"atm", {101325, pascal}},
    Symbol{"psi", {6894.757293168, pascal}}, Symbol{"mmHg", {133.322387415, pascal}},
    Symbol{"Pas", {1, {-1, 1, -1}}, true},   Symbol{"P", {0.1, {-1, 1, -1}}, true},
    Symbol{"St", {1e-4, {2, 0, -1}}, true},  Symbol{"mol", {1, {0, 0, 0, 1}}, true},
    Symbol{"M", {1e3, {-3, 0, 0, 1}}, true}, Symbol{"rad", {1, {}}},
    Symbol{"deg", {turn / 360, {}}},         Symbol{"rev", {turn, {}}},
    Symbol{"rpm", {turn / 60, {0, 0, -1}}},  Symbol{"sec", {1, {0, 0, 1}}, true},
    Symbol{"micron", {1e-6, {1, 0, 0}}},     Symbol{"microns", {1e-6, {1, 0, 0}}},
};

// The micro sign and the Greek letter mu look alike, and keyboards give either.
constexpr std::array<std::pair<std::string_view, double>, 11> prefixes{{{"p", 1e-12},
                                                                        {"n", 1e-9},
                                                                        {"u", 1e-6},
                                                                        {"\u00b5", 1e-6},
                                                                        {"\u03bc", 1e-6},
                                                                        {"m", 1e-3},
                                                                        {"c", 1e-2},
                                                                        {"d", 1e-1},
                                                                        {"h", 1e2},
                                                                        {"k", 1e3},
                                                                        {"M", 1e6}}};

std::optional<Unit> find_unit(std::string_view word) {
  for (const Symbol& symbol : symbols) {
    if (word == symbol.text) return symbol.unit;
    if (!symbol.takes_prefix || !word.ends_with(symbol.text)) continue;
    for (const auto& [prefix, factor] : prefixes) {
      if (prefix == "M" && symbol.text != "Pa") continue;  // any other mega is a slip for milli
      if (word.substr(0, word.size() - symbol.text.size()) == prefix) {
        return Unit{factor * symbol.unit.factor, symbol.unit.dimension};
      }
    }
  }
  return std::nullopt;
}

/// Removes a leading number from `text`.
template <class Number>
std::optional<Number> take_number(std::string_view& text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || !std::isfinite(value)) return std::nullopt;
  text.remove_prefix(end - text.data());
  return value;
}

void skip(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

/// Superscripts, raised dots and ** in plain letters. This is for a unit alone, or 10³ would become 103.
std::string plain_powers(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> signs{{{"\u207b", "-"},
                                                                                {"\u00b9", "1"},
                                                                                {"\u00b2", "2"},
                                                                                {"\u00b3", "3"},
                                                                                {"\u00b7", " "},
                                                                                {"\u22c5", " "},
                                                                                {"**", "^"}}};
  std::string out(text);
  for (const auto& [sign, letter] : signs) {
    for (std::size_t at = 0; (at = out.find(sign, at)) != std::string::npos;) out.replace(at, sign.size(), letter);
  }
  return out;
}

/// A product of units with optional powers; a slash divides by the one unit, or the bracket, that follows it.
std::optional<Unit> parse_product(std::string_view text) {
  Unit product;
  if (text.starts_with("1/")) text.remove_prefix(1);
  for (skip(text, " *."); !text.empty(); skip(text, " *.")) {
    const int sign = text.starts_with('/') ? -1 : 1;
    skip(text, "/ ");
    const bool bracket = text.starts_with('(');
    const std::size_t end = bracket ? text.find_first_of("()", 1) : text.find_first_of(" */.^-0123456789");
    if (bracket && (end == std::string_view::npos || text[end] != ')')) return std::nullopt;
    const std::optional<Unit> unit = bracket ? parse_product(text.substr(1, end - 1)) : find_unit(text.substr(0, end));
    if (!unit) return std::nullopt;
    text.remove_prefix(std::min(bracket ? end + 1 : end, text.size()));
    skip(text, "^");
    const int power = sign * take_number<signed char>(text).value_or(1);
    product.factor *= std::pow(unit->factor, power);
    product.dimension.length += power * unit->dimension.length;
    product.dimension.mass += power * unit->dimension.mass;
    product.dimension.time += power * unit->dimension.time;
    product.dimension.amount += power * unit->dimension.amount;
  }
  return product;
}

/// What follows a number, which may be nothing.
std::optional<Unit> parse_unit(std::string_view text) {
  const bool signs_alone = !text.empty() && std::ranges::none_of(text, is_letter);
  return text.size() > longest_unit || signs_alone ? std::nullopt : parse_product(plain_powers(text));
}

/// As after the first number of 2*10^3 or 10³. The last sign is how the superscripts from 4 on and their minus begin.
bool begins_power(std::string_view text) {
  return std::ranges::any_of(std::array{"*", "x", "^", "\u00b7", "\u00b2", "\u00b3", "\xe2\x81"},
                             [&](std::string_view sign) { return text.starts_with(sign); });
}

/// 5 × 1e-6 misses 5e-6 by a bit, and "5 um" should equal that and be written as it.
double nearest_decimal(double value) {
  const double decimal = parse_number(fmt::format("{:.12g}", value)).value_or(value);
  return std::abs(decimal - value) < 5e-16 * std::abs(value) ? decimal : value;
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  const std::optional<double> value = take_number<double>(text);
  return text.empty() ? value : std::nullopt;
}

std::optional<Dimension> dimension_of(std::string_view text) {
  const std::string spelled = plain_spelling(text);
  text = trimmed(spelled);
  if (!take_number<double>(text)) return std::nullopt;
  skip(text, " ");
  const std::optional<Unit> unit = parse_unit(text);
  return unit ? std::optional(unit->dimension) : std::nullopt;
}

double parse_quantity(std::string_view text, const QuantityKind& kind, std::string_view place) {
  const auto refuse = [&](std::string_view why) {
    return InputError(
        fmt::format("{}: \"{}\" {}; give {}, such as {}", place, excerpt(text), why, kind.name, kind.example));
  };
  const std::string spelled = plain_spelling(text);
  std::string_view rest = trimmed(spelled);
  const std::optional<double> value = take_number<double>(rest);
  if (rest.starts_with(',')) throw refuse("has a comma, but decimals take a point and thousands take nothing");
  if (!value) throw refuse("does not start with a finite number");
  skip(rest, " ");
  if (rest.empty()) return *value;
  const std::optional<Unit> unit = parse_unit(rest);
  if (!unit && begins_power(rest)) throw refuse("is no plain number, which has its power of ten as in 1.5e-3");
  if (!unit && is_digit(rest[0]) && !rest.starts_with("1/"))
    throw refuse("has a second number, but thousands take no space, and values a comma between them");
  if (!unit) throw refuse(fmt::format("has the unknown unit \"{}\"", excerpt(rest)));
  if (unit->dimension != kind.dimension) throw refuse("has the wrong dimension");
  if (!std::isfinite(*value * unit->factor)) throw refuse("is too large");
  return unit->factor == 1 ? *value : nearest_decimal(*value * unit->factor);
}

double parse_length_unit(const std::string& text, const std::string& place) {
  const double metres = parse_quantity(dimension_of(text) ? text : "1 " + text,
                                       {quantity::length.dimension, "a unit of length", "mm"}, place);
  if (metres <= 0) throw InputError(place + ": a unit of length must be above zero; give one such as mm");
  return metres;
}

double parse_share(std::string_view text, std::string_view place) {
  text = trimmed(text);
  const bool percent = text.ends_with('%');
  const double value =
      parse_quantity(text.substr(0, text.size() - (percent ? 1 : 0)), {{}, "a share", "0.05 or 5%"}, place);
  if (!percent && value >= 1) {
    throw InputError(fmt::format("{0}: {1} is not a share below 1; for per cent write {1}%", place, text));
  }
  return percent ? value / 100 : value;
}

std::string format_bytes(double bytes) {
  if (bytes < 1e9) return fmt::format("{:.0f} MB", std::ceil(bytes / 1e6));
  if (bytes < 1e12) return fmt::format("{:.1f} GB", bytes / 1e9);
  return fmt::format("{:.3g} TB", bytes / 1e12);
}

std::string format_duration(double seconds) {
  if (seconds < 9.95) return fmt::format("{:.1f} s", seconds);
  const double whole = std::round(seconds);
  if (whole < 100) return fmt::format("{:.0f} s", whole);
  if (whole < 3600) return fmt::format("{:.0f} min {:.0f} s", std::floor(whole / 60), std::fmod(whole, 60));
  return fmt::format("{:.0f} h {:.0f} min", std::floor(whole / 3600), std::floor(std::fmod(whole, 3600) / 60));
}

}  // namespace tailrace
