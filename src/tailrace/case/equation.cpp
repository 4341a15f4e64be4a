#include "tailrace/case/equation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "tailrace/base/spelling.hpp"
#include "tailrace/base/text.hpp"
#include "tailrace/base/units.hpp"
#include "tailrace/base/words.hpp"
#include "tailrace/error.hpp"

namespace tailrace {
namespace {

constexpr std::size_t longest_equation = 1000, most_molecules = 100;

struct Arrow {
  std::string_view text;
  bool reversible;
};

/// Each comes before those that it holds.
constexpr std::array<Arrow, 8> arrows{{{"<->", true},
                                       {"<=>", true},
                                       {"\u21cc", true},
                                       {"\u2194", true},
                                       {"-->", false},
                                       {"->", false},
                                       {"=>", false},
                                       {"\u2192", false}}};

template <class Refuse>
std::vector<int> parse_side(std::string_view text, std::span<const std::string> names, Refuse refuse) {
  std::vector<int> molecules;
  text = trimmed(text);
  if (text.empty() || text == "0" || text == "\u2205") return molecules;
  for (const std::string_view term : split(text, '+')) {
    const std::size_t digits = std::min(term.find_first_not_of("0123456789."), term.size());
    const std::string_view name = trimmed(term.substr(digits));
    const double count = digits == 0 ? 1 : parse_number(term.substr(0, digits)).value_or(0);
    if (count + static_cast<double>(molecules.size()) > most_molecules)
      throw refuse(fmt::format("has more than {} molecules on a side; write it as several steps", most_molecules));
    if (!is_species_name(name) || count < 1 || count != static_cast<int>(count))
      throw refuse(fmt::format(
          R"(has the term "{}"; write each as a name, or a whole number and a name, as in "2 A + B")", excerpt(term)));
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
      throw refuse(fmt::format("has the unknown species \"{}\"; add it to [species], or {}", name,
                               suggest(name, std::vector<std::string_view>(names.begin(), names.end()))));
    }
    molecules.insert(molecules.end(), static_cast<std::size_t>(count), static_cast<int>(found - names.begin()));
  }
  return molecules;
}

}  // namespace

bool is_species_name(std::string_view name) {
  const auto fit = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
  return !name.empty() && name.size() <= 100 && is_letter(name[0]) && std::ranges::all_of(name, fit);
}

Equation parse_equation(std::string_view text, std::span<const std::string> names, std::string_view place) {
  const auto refuse = [&](std::string_view why) {
    return InputError(fmt::format("{}: \"{}\" {}", place, excerpt(text), why));
  };
  if (text.size() > longest_equation)
    throw refuse(fmt::format("is longer than {} characters; write it as several steps", longest_equation));
  const std::string spaced = plain_spelling(text);
  const std::string_view plain = spaced;
  for (const Arrow& arrow : arrows) {
    const std::size_t at = plain.find(arrow.text);
    if (at == std::string_view::npos) continue;
    Equation equation{parse_side(plain.substr(0, at), names, refuse),
                      parse_side(plain.substr(at + arrow.text.size()), names, refuse), arrow.reversible};
    if (std::ranges::is_permutation(equation.left, equation.right)) throw refuse("changes nothing; correct one side");
    return equation;
  }
  throw refuse(R"(has no arrow; write it as in "A + B -> C", or with <-> if it is reversible)");
}

std::string to_text(const Equation& equation, std::span<const std::string> names) {
  const auto side = [&](const std::vector<int>& molecules) {
    std::string text;
    for (const int species : molecules) text += (text.empty() ? "" : " + ") + names[species];
    return text.empty() ? "0" : text;
  };
  return fmt::format("{} {} {}", side(equation.left), equation.reversible ? "<->" : "->", side(equation.right));
}

}  // namespace tailrace
