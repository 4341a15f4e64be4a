// The short texts that give a mixer its inlets, species and reactions.
#include <fmt/format.h>

#include "tailrace/base/spelling.hpp"
#include "tailrace/base/text.hpp"
#include "tailrace/base/words.hpp"
#include "tailrace/case/mixer_case.hpp"
#include "tailrace/case/read_solutes.hpp"

namespace tailrace {
namespace {

using Names = std::vector<std::string>;

double parse_amount(std::string_view text, const QuantityKind& kind, const std::string& place) {
  const double value = parse_quantity(text, kind, place);
  if (value == 0 || (value >= 1e-30 && value <= 1e30)) return value;
  throw InputError(fmt::format("{}: \"{}\" is {}; give {}, such as {}", place, excerpt(text),
                               value < 0 ? "negative" : "out of range", kind.name, kind.example));
}

/// "dye=1", with the name checked.
std::pair<std::string, std::string_view> parse_setting(std::string_view text, const std::string& place) {
  const std::vector<std::string_view> halves = split(text, '=');
  if (halves.size() == 2 && is_species_name(halves[0]) && halves[0] != "time")
    return {std::string(halves[0]), halves[1]};
  throw InputError(fmt::format(
      R"({}: "{}" is not SPECIES=VALUE; name a species by a letter and then letters, digits and _, as in dye=1)", place,
      excerpt(text)));
}

void add_name(const std::string& name, const std::string& place, Names& names) {
  if (std::ranges::count(names, name) > 0) return;
  names.push_back(name);
  require_species_count(names.size(), place);
}

MixerInlet parse_inlet(std::string_view text, const std::string& place, Names& names) {
  const std::string plain = plain_spelling(text);
  const std::vector<std::string_view> parts = split(plain, ':');
  if (parts.size() < 2 || parts[0].empty() || parts[1].find('=') != std::string_view::npos) {
    throw InputError(fmt::format(
        R"({}: "{}" is not PORT:RATE[:SPECIES=VALUE]; give one such as left1:0.5uL/min:dye=1 or left1:20mbar)", place,
        excerpt(text)));
  }
  const bool by_pressure = dimension_of(parts[1]) == quantity::pressure.dimension;
  constexpr QuantityKind rate{quantity::flow_rate.dimension, "a flow rate or a pressure", "0.5uL/min or 20mbar"};
  MixerInlet inlet{std::string(parts[0]),
                   by_pressure,
                   parse_amount(parts[1], by_pressure ? quantity::pressure : rate, place),
                   {{}, place}};
  for (const std::string_view part : std::span(parts).subspan(2)) {
    const auto [name, value] = parse_setting(part, place);
    if (!inlet.concentration.values.emplace(name, parse_amount(value, concentration_kind, place)).second)
      throw InputError(fmt::format("{}: \"{}\" gives {} twice; leave one out", place, excerpt(text), name));
    add_name(name, place, names);
  }
  return inlet;
}

void add_names(std::string_view equation, const std::string& place, Names& names) {
  for (std::size_t at = 0, length = 1; at < equation.size(); at += length) {
    for (length = 1; at + length < equation.size() && is_species_name(equation.substr(at, length + 1));) ++length;
    const std::string word(equation.substr(at, length));
    if (is_species_name(word) && word != "time") add_name(word, place, names);
  }
}

SolutesCase::Reaction parse_reaction(std::string_view text, bool on_wall, const std::string& place, Names& names) {
  const std::string plain = plain_spelling(text);
  const std::vector<std::string_view> parts = split(plain, ':');
  add_names(parts[0], place, names);
  SolutesCase::Reaction r{.equation = parse_equation(parts[0], names, place),
                          .place = fmt::format("{} \"{}\"", place, parts[0])};
  const QuantityKind kind = rate_kind(r.equation.left.size(), on_wall);
  if (parts.size() != (r.equation.reversible ? 3U : 2U)) {
    throw InputError(fmt::format("{}: \"{}\" is not EQUATION:RATE{}; after a colon give {}, such as {}", place,
                                 excerpt(text), r.equation.reversible ? ":REVERSE_RATE" : "", kind.name, kind.example));
  }
  if (on_wall) r.wall.emplace();
  r.rate = parse_amount(parts[1], kind, place);
  if (r.equation.reversible)
    r.reverse_rate = parse_amount(parts[2], rate_kind(r.equation.right.size(), on_wall), place);
  return r;
}

/// A reactant that nothing brings or makes is a slip of the pen.
void require_supplies(const SolutesCase& s, int supplied) {
  const Names names = s.names();
  const auto is_made = [&](int species) {
    return species < supplied ||
           std::ranges::any_of(
               s.reactions,
               [&](const SolutesCase::Reaction& r) {
                 return std::ranges::count(r.equation.right, species) > 0 ||
                        (r.equation.reversible && std::ranges::count(r.equation.left, species) > 0 &&
                         std::ranges::all_of(r.equation.right, [&](int each) { return each < supplied; }));
               });
  };
  for (const SolutesCase::Reaction& r : s.reactions) {
    const auto lacking = std::ranges::find_if_not(r.equation.left, is_made);
    if (lacking == r.equation.left.end()) continue;
    throw InputError(fmt::format("{0}: no inlet brings {1}, and no reaction makes it; add :{1}=1 to an inlet", r.place,
                                 names[*lacking]));
  }
}

double parse_diffusivity(std::string_view text, const std::string& place) {
  const double value = parse_amount(text, quantity::diffusivity, place);
  if (value > 0) return value;
  throw InputError(place + ": without diffusion nothing mixes; give a value above zero, such as 4e-10m^2/s");
}

void set_diffusivities(const MixerCase& c, SolutesCase& s) {
  const std::string place = c.place("diffusivity");
  const Names names = s.names();
  for (const std::string& text : c.diffusivities) {
    if (text.find('=') == std::string::npos) continue;
    const std::string plain = plain_spelling(text);
    const auto [name, value] = parse_setting(plain, place);
    const auto species = std::ranges::find(s.species, name, &SolutesCase::Species::name);
    if (species == s.species.end()) {
      throw InputError(fmt::format("{}: no inlet or reaction has the species \"{}\"; {}", place, name,
                                   names.empty()
                                       ? fmt::format("add :{}=1 to an inlet", name)
                                       : suggest(name, std::vector<std::string_view>(names.begin(), names.end()))));
    }
    if (species->diffusivity > 0) throw InputError(fmt::format("{}: {} is given twice; leave one out", place, name));
    species->diffusivity = parse_diffusivity(value, place);
  }
  const double common = common_diffusivity(c).value_or(0);
  for (SolutesCase::Species& species : s.species)
    species.diffusivity = species.diffusivity > 0 ? species.diffusivity : common;
}

}  // namespace

std::vector<MixerInlet> parse_inlets(const MixerCase& c) {
  std::vector<MixerInlet> inlets;
  inlets.reserve(c.inlets.size());
  Names names;
  for (const std::string& text : c.inlets) inlets.push_back(parse_inlet(text, c.place("inlet"), names));
  return inlets;
}

std::optional<double> common_diffusivity(const MixerCase& c) {
  std::optional<double> common;
  for (const std::string& text : c.diffusivities) {
    if (text.find('=') != std::string::npos) continue;
    if (common) throw InputError(c.place("diffusivity") + ": two values name no species; write each as SPECIES=VALUE");
    common = parse_diffusivity(text, c.place("diffusivity"));
  }
  return common;
}

SolutesCase parse_solutes(const MixerCase& c) {
  Names names;
  for (const std::string& text : c.inlets) static_cast<void>(parse_inlet(text, c.place("inlet"), names));
  const int supplied = static_cast<int>(names.size());
  SolutesCase s;
  for (const std::string& text : c.reactions)
    s.reactions.push_back(parse_reaction(text, false, c.place("reaction"), names));
  for (const std::string& text : c.wall_reactions)
    s.reactions.push_back(parse_reaction(text, true, c.place("wall_reaction"), names));
  for (const std::string& name : names) s.species.push_back({.name = name, .place = c.place("inlet")});
  s.check();
  require_supplies(s, supplied);
  set_diffusivities(c, s);
  return s;
}

}  // namespace tailrace
