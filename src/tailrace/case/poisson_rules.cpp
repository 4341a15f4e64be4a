#include <fmt/format.h>

#include <algorithm>

#include "tailrace/base/lists.hpp"
#include "tailrace/base/spelling.hpp"
#include "tailrace/base/text.hpp"
#include "tailrace/base/units.hpp"
#include "tailrace/base/words.hpp"
#include "tailrace/case/case_file.hpp"
#include "tailrace/case/poisson_case.hpp"
#include "tailrace/error.hpp"

namespace tailrace {
namespace {

using poisson::Side;

double parse_coefficient(std::string_view text, const std::string& place) {
  return parse_quantity(text, {{}, "a number without a unit", "0.5"}, place);
}

Side robin(double a, double b, double c, const std::string& place) {
  if (a == 0 && b == 0)
    throw InputError(place + ": A and B of a Robin rule are both 0; give A u + B du/dn = C a left side");
  if ((a < 0 && b > 0) || (a > 0 && b < 0)) {
    throw InputError(place +
                     ": A and B of a Robin rule have opposite signs, so the side would feed what it should damp; "
                     "n points outwards on every side");
  }
  return {Side::Kind::robin, std::abs(a), std::abs(b), a + b < 0 ? -c : c};
}

}  // namespace

std::string PoissonCase::place(std::string key) const { return setting_name(file, std::move(key)); }

PoissonCase::Input parse_poisson_input(const std::string& text, const std::string& place, io::Held held,
                                       const std::filesystem::path& folder) {
  if (const std::optional<double> number = parse_number(trimmed(plain_spelling(text)))) return {*number, place};
  if (text == "nan" || text == "NaN" || text == "NAN") return {poisson::no_value, place};
  const std::filesystem::path file = folder / text;
  std::error_code ignored;
  if (!text.empty() && (held.has(file) || std::filesystem::exists(file, ignored))) return {0, place, file};
  throw InputError(fmt::format(R"({}: "{}" is neither a plain number nor a file; {})", place,
                               has_decimal_comma(text) ? text : file.string(),
                               has_decimal_comma(text) ? "decimals take a point" : "check the name and the folder"));
}

PoissonCase::Rule parse_poisson_rule(std::string_view text, const std::string& place) {
  const std::string plain = plain_spelling(text);
  const std::vector<std::string_view> halves = split(plain, '=');
  if (halves.size() != 2) {
    throw InputError(fmt::format(R"({}: "{}" {})", place, excerpt(text),
                                 halves.size() > 2 ? "holds a second rule; separate rules by spaces"
                                                   : "is not SIDE=RULE; give one such as left=fixed:1"));
  }
  const std::string_view side = halves[0], rule = halves[1];
  std::vector<std::string_view> sides(side::names.begin(), side::names.end());
  sides.emplace_back("all");
  if (std::ranges::count(sides, side) == 0)
    throw InputError(fmt::format(R"({}: the side "{}" is unknown; {})", place, excerpt(side), suggest(side, sides)));

  constexpr std::array<std::string_view, 4> kinds{"fixed", "flux", "robin", "periodic"},
      forms{"fixed:V, with one number", "flux:V, with one number", "robin:A,B,C, with three numbers",
            "periodic, alone"};
  constexpr std::array<std::size_t, 4> counts{1, 1, 3, 0};
  const std::size_t colon = std::min(rule.find(':'), rule.size());
  const std::string_view word = trimmed(rule.substr(0, colon));
  const auto kind = static_cast<std::size_t>(std::ranges::find(kinds, word) - kinds.begin());
  if (kind == kinds.size())
    throw InputError(
        fmt::format(R"({}: the rule "{}" is unknown; {})", place, excerpt(word),
                    parse_number(word) ? fmt::format("give fixed:{0} or flux:{0}", word) : suggest(word, kinds)));
  const std::string_view list = rule.substr(std::min(colon + 1, rule.size()));
  const std::vector<double> v = list.empty() ? std::vector<double>{} : parse_list(list, place, parse_coefficient);
  if (v.size() != counts[kind]) {
    throw InputError(fmt::format(R"({}: cannot read "{}"; write {}{})", place, excerpt(rule), forms[kind],
                                 v.size() > counts[kind] && has_decimal_comma(list) ? "; decimals take a point" : ""));
  }
  if (v.empty()) return {std::string(side), {Side::Kind::periodic}, place};
  if (word == "robin") return {std::string(side), robin(v[0], v[1], v[2], place), place};
  return {std::string(side), word == "fixed" ? Side::fixed(v[0]) : Side::flux(v[0]), place};
}

PerSide<Side> sides_of(const PoissonCase& c, int dimensions) {
  using Rule = PoissonCase::Rule;
  const auto rule_for = [&](std::string_view name) {
    const auto found = std::ranges::find(c.boundaries, name, &Rule::side);
    return found == c.boundaries.end() ? nullptr : &*found;
  };
  for (const Rule& rule : c.boundaries) {
    if (rule_for(rule.side) != &rule)
      throw InputError(fmt::format("{}: {} has two rules; give one", rule.place, rule.side));
    if (dimensions == 2 && (rule.side == "back" || rule.side == "front"))
      throw InputError(
          fmt::format("{}: a 2D problem has no {}; its sides are left, right, bottom and top", rule.place, rule.side));
  }
  PerSide<Side> sides{};
  const auto periodic = [](const Rule* rule) { return rule != nullptr && rule->value.kind == Side::Kind::periodic; };
  for (int s = 0; s < 2 * dimensions; ++s) {
    const Rule *own = rule_for(side::names[s]), *opposite = rule_for(side::names[s ^ 1]);
    const Rule* rule = own != nullptr ? own : periodic(opposite) ? opposite : rule_for("all");
    if (periodic(rule) && opposite != nullptr && !periodic(opposite)) {
      throw InputError(fmt::format("{}: {} is periodic and {} is not; make both periodic, or give each its own rule",
                                   opposite->place, side::names[s], side::names[s ^ 1]));
    }
    if (rule != nullptr) sides[s] = rule->value;
  }
  return sides;
}

}  // namespace tailrace
