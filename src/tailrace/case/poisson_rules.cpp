#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "tailrace/base/spelling.hpp"
#include "tailrace/base/units.hpp"
#include "tailrace/base/words.hpp"
#include "tailrace/case/case_file.hpp"
#include "tailrace/case/poisson_case.hpp"
#include "tailrace/error.hpp"

namespace tailrace {
namespace {

using poisson::Side;

std::vector<double> numbers_in(std::string_view list, const std::string& place) {
  std::vector<double> numbers;
  if (list.empty()) return numbers;
  for (const std::string_view text : split(list, ',')) {
    const std::optional<double> number = parse_number(text);
    if (!number)
      throw InputError(fmt::format(R"({}: "{}" is not a number; give one such as 0.5, without a unit)", place, text));
    numbers.push_back(*number);
  }
  return numbers;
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

PoissonCase::Input parse_poisson_input(const std::string& text, const std::string& place, io::Held held) {
  if (const std::optional<double> number = parse_number(text)) return {*number, place};
  std::string lower = text;
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (lower == "nan") return {poisson::no_value, place};
  std::error_code ignored;
  if (text.empty() || !(held.has(text) || std::filesystem::exists(text, ignored)))
    throw InputError(
        fmt::format(R"({}: "{}" is neither a plain number nor a file; check the name and the folder)", place, text));
  return {0, place, text};
}

PoissonCase::Rule parse_poisson_rule(std::string_view side, std::string_view rule, const std::string& place) {
  std::vector<std::string_view> sides(side::names.begin(), side::names.end());
  sides.emplace_back("all");
  side = trimmed(side);
  if (std::ranges::count(sides, side) == 0)
    throw InputError(fmt::format(R"({}: the side "{}" is unknown; {})", place, side, suggest(side, sides)));

  constexpr std::array<std::string_view, 4> kinds{"fixed", "flux", "robin", "periodic"},
      forms{"fixed:V, with one number", "flux:V, with one number", "robin:A,B,C, with three numbers",
            "periodic, alone"};
  constexpr std::array<std::size_t, 4> counts{1, 1, 3, 0};
  const std::size_t colon = std::min(rule.find(':'), rule.size());
  const std::string_view word = trimmed(rule.substr(0, colon));
  const auto kind = static_cast<std::size_t>(std::ranges::find(kinds, word) - kinds.begin());
  if (kind == kinds.size())
    throw InputError(
        fmt::format(R"({}: the rule "{}" is unknown; {})", place, word,
                    parse_number(word) ? fmt::format("give fixed:{0} or flux:{0}", word) : suggest(word, kinds)));
  if (rule.find('=') != std::string_view::npos)
    throw InputError(fmt::format(R"({}: "{}" holds a second rule; separate rules by spaces)", place, rule));
  const std::vector<double> v = numbers_in(rule.substr(std::min(colon + 1, rule.size())), place);
  if (v.size() != counts[kind])
    throw InputError(fmt::format(R"({}: cannot read "{}"; write {})", place, rule, forms[kind]));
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
