#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tailrace/base/spelling.hpp"
#include "tailrace/base/text.hpp"
#include "tailrace/base/units.hpp"
#include "tailrace/base/words.hpp"
#include "tailrace/case/foam/case.hpp"

namespace tailrace::foam {
namespace {

using species::Reaction;

/// "2H2" or "O2^1.3".
Reaction::Term read_term(const Entry& equation, const std::string& text, const std::vector<std::string>& names) {
  const std::size_t caret = std::min(text.find('^'), text.size()),
                    digits = std::min(text.find_first_not_of("0123456789. "), caret);
  // A name may itself begin with a digit.
  std::size_t split = 0;
  while (split < digits && std::ranges::count(names, text.substr(split, caret - split)) == 0) ++split;
  const std::string name = text.substr(split, caret - split), before = text.substr(0, std::min(split, text.find(' ')));
  const auto found = std::ranges::find(names, name);
  if (text.find(',', caret) != std::string::npos || (found == names.end() && has_decimal_comma(text)))
    equation.fail(fmt::format("\"{}\" has a comma; decimals take a point", text));
  const std::vector<std::string_view> choices(names.begin(), names.end());
  if (found == names.end())
    equation.fail(fmt::format("\"{}\" is not among the species; {}", name, suggest(name, choices)));
  const double coefficient = split == 0 ? 1 : parse_number(before).value_or(0);
  const double order = caret == text.size() ? coefficient : parse_number(text.substr(caret + 1)).value_or(0);
  if (coefficient <= 0 || order <= 0 || text.find_first_not_of(' ', before.size()) != split)
    equation.fail(fmt::format("\"{}\" needs a coefficient and an order above 0; write it as in 2H2 or O2^1.3", text));
  return {static_cast<int>(found - names.begin()), coefficient, order};
}

/// "2H2 + O2 = 2H2O". A plus needs blanks around it, as an ion's name may hold one.
Reaction read_equation(const Entry& equation, const std::vector<std::string>& names) {
  Reaction reaction;
  std::vector<Reaction::Term>* side = &reaction.reactants;
  constexpr std::size_t longest = 1000;
  if (equation.word().size() > longest)
    equation.fail(fmt::format("it is longer than {} characters; write it as several steps", longest));
  const std::string text = plain_spelling(equation.word()) + " +";
  std::string term;
  for (const std::string_view word : split(text, ' ')) {
    if (word.empty()) continue;
    const bool arrow = word == "=" || word == "->" || word == "=>";
    if (!arrow && word != "+") {
      term.append(term.empty() ? "" : " ").append(word);
      continue;
    }
    if (term.empty() || (arrow && side == &reaction.products))
      equation.fail(R"(a term is missing or an "=" is too many; write it as in "2H2 + O2 = 2H2O")");
    side->push_back(read_term(equation, term, names));
    term.clear();
    if (arrow) side = &reaction.products;
  }
  if (reaction.products.empty()) equation.fail(R"(it has no products; write it as in "2H2 + O2 = 2H2O")");
  return reaction;
}

Reaction with_rate(Reaction reaction, const Entry& rate, std::initializer_list<std::string_view> others = {}) {
  std::vector<std::string_view> known{"A", "beta", "Ta"};
  known.insert(known.end(), others);
  for (const Entry& entry : rate.entries) {
    if (std::ranges::count(known, entry.key) == 0)
      entry.fail(fmt::format("this entry is not supported; {}", suggest(entry.key, known)));
  }
  reaction.factor = rate.at("A").number();
  if (reaction.factor < 0) rate.at("A").fail("it is negative; give a factor from 0 on");
  reaction.temperature_exponent = rate.number_or("beta", 0), reaction.activation_temperature = rate.number_or("Ta", 0);
  return reaction;
}

/// Notes the molar masses, and checks that they balance.
void weigh(Case& c, const Reaction& reaction, const Entry& equation, const Entry& masses) {
  const auto mass_of = [&](const std::vector<Reaction::Term>& terms) {
    double sum = 0;
    for (const Reaction::Term& term : terms)
      sum += term.coefficient * (c.settings.molar_masses[term.species] = masses.at(c.names[term.species]).positive());
    return sum;
  };
  const double used = mass_of(reaction.reactants), made = mass_of(reaction.products);
  if (std::abs(made - used) > 1e-3 * used)
    equation.fail(fmt::format("it turns {:g} kg into {:g} kg; balance it, or correct molWeight", used, made));
}

}  // namespace

void read_reactions(Case& c, const Entry& properties) {
  const bool apart = properties.find("reactions") == nullptr;
  if (apart && !find_file(c.folder / "constant/reactions")) return;
  const Entry source = apart ? c.dictionary("constant/reactions") : properties;
  const Entry& all = source.dictionary("reactions");
  std::vector<Reaction>& reactions = c.settings.reactions;
  c.settings.molar_masses.resize(c.names.size());
  for (const Entry& entry : all.entries) {
    const bool both_ways =
        entry.choice("type", {"irreversibleArrhenius", "nonEquilibriumReversibleArrhenius",
                              "irreversibleArrheniusReaction", "nonEquilibriumReversibleArrheniusReaction"}) %
            2 ==
        1;
    Reaction reaction = read_equation(entry.at("reaction"), c.names);
    weigh(c, reaction, entry.at("reaction"), properties.dictionary("molWeight"));
    reactions.push_back(both_ways ? with_rate(reaction, entry.dictionary("forward"))
                                  : with_rate(reaction, entry, {"type", "reaction"}));
    std::swap(reaction.reactants, reaction.products);
    if (both_ways) reactions.push_back(with_rate(reaction, entry.dictionary("reverse")));
  }
  const auto reacting = std::ranges::count_if(c.settings.molar_masses, [](double mass) { return mass > 0; });
  if (reacting > species::Settings::most_reacting || reactions.size() > species::Settings::most_reactions) {
    all.fail(
        fmt::format("{} species take part in {} one-way reactions, but the limits are {} and {}; reduce the mechanism",
                    reacting, reactions.size(), species::Settings::most_reacting, species::Settings::most_reactions));
  }
}

}  // namespace tailrace::foam
