#include "tailrace/case/foam/case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "tailrace/base/spelling.hpp"
#include "tailrace/base/units.hpp"
#include "tailrace/error.hpp"

namespace tailrace::foam {
namespace {

namespace fs = std::filesystem;

std::span<const Token> in_brackets(const Entry& entry) {
  const auto open = std::ranges::find_if(entry.tokens, [](const Token& token) { return token.is('['); });
  if (open == entry.tokens.end()) return {};
  return {open + 1, std::find_if(open, entry.tokens.end(), [](const Token& token) { return token.is(']'); })};
}

std::string with_unit(std::string number, std::span<const Token> unit) {
  for (const Token& token : unit) number += ' ' + token.text;
  return number;
}

/// `DT 0.01`, with a name, dimensions or a unit before or after the number.
double read_diffusivity(const Entry& entry) {
  require_dimensions(entry, 0, 2, -1);
  const std::span<const Token> unit = in_brackets(entry);
  Entry bare = entry;
  bare.tokens.clear();
  for (const Token& token : entry.tokens) {
    const bool bracketed =
        token.is('[') || token.is(']') || (!unit.empty() && &token >= unit.data() && &token <= &unit.back());
    if (!bracketed && (&token != entry.tokens.data() || !token.is_name() || entry.tokens.size() == 1))
      bare.tokens.push_back(token);
  }
  if (bare.number() < 0) entry.fail("it is negative; give a diffusivity from 0 on");
  if (std::ranges::none_of(unit, &Token::is_name)) return bare.number();
  return parse_quantity(with_unit(bare.text(), unit), {{.length = 2, .time = -1}, "a diffusivity", "0.01 [m^2/s]"},
                        entry.place.text());
}

int index_among(const Entry& entry, const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, entry.word());
  const std::vector<std::string_view> choices(names.begin(), names.end());
  if (found == names.end())
    entry.fail(fmt::format("\"{}\" is not among the species; {}", entry.word(), suggest(entry.word(), choices)));
  return static_cast<int>(found - names.begin());
}

}  // namespace

void require_dimensions(const Entry& entry, int mass, int length, int time) {
  entry.forbid_commas();
  const std::span<const Token> powers = in_brackets(entry);
  const Dimension wanted{length, mass, time};
  bool fits = powers.size() < 5 || (powers[0].number == mass && powers[1].number == length && powers[2].number == time);
  if (std::ranges::any_of(powers, &Token::is_name)) {
    // A field's values are not converted, so its unit must be the SI one.
    const std::string one = with_unit("1", powers);
    const std::optional<Dimension> found = dimension_of(one);
    fits =
        !found || (*found == wanted && (entry.key != "dimensions" || parse_quantity(one, {wanted, "", ""}, "") == 1));
  }
  if (!fits)
    entry.fail(fmt::format("found {}, but this needs [{} {} {} 0 0 0 0]; convert the values", entry.text(), mass,
                           length, time));
}

Case::Case(fs::path case_folder, bool from_latest) : folder(std::move(case_folder)) {
  if (!find_file(folder / "system/controlDict")) {
    throw InputError(fmt::format("{}: {}; name the folder of an OpenFOAM case", folder.string(),
                                 fs::is_directory(folder) ? "there is no system/controlDict here"
                                 : fs::exists(folder)     ? "this is a file"
                                                          : "no such folder"));
  }
  const Entry control = File(folder / "system/controlDict", folder).dictionary("functions");
  clock = Clock(control, folder, from_latest);
  if (const Entry* functions = control.find("functions"); functions != nullptr && !functions->tokens.empty())
    warnings.push_back(functions->place.text() +
                       ": function objects are not run; use OpenFOAM's postProcess on the results");
  refuse_models();
  const bool scalar =
      control.find("application") != nullptr && control.at("application").text() == "scalarTransportFoam";
  !scalar&& find_file(folder / "constant/speciesProperties") ? read_mixture() : read_scalar();
  read_schemes(*this);
  read_solution(*this);
}

void Case::refuse_models() const {
  for (const char* file : {"constant/fvOptions", "system/fvOptions", "constant/fvModels", "system/fvConstraints"}) {
    if (!find_file(folder / file)) continue;
    const Entry root = dictionary(file);
    for (const Entry& entry : (root.find_exactly("options") != nullptr ? root.at("options") : root).entries) {
      if (entry.is_dictionary && !entry.entries.empty() && entry.flag_or("active", true)) {
        entry.fail(fmt::format(R"(the source or constraint "{}" is not supported; remove it, or set "active no")",
                               entry.find("type") != nullptr ? entry.at("type").text() : entry.key));
      }
    }
  }
}

void Case::read_scalar() {
  names = {"T"};
  for (const char* file : {"constant/physicalProperties", "constant/transportProperties"}) {
    if (!find_file(folder / file)) continue;
    const Entry properties = dictionary(file);
    if (const Entry* entry = properties.find("DT")) return void(diffusivity = read_diffusivity(*entry));
  }
  throw InputError(
      fmt::format("{}: nothing says what to transport (function objects such as scalarTransport are not run); give DT "
                  "in transportProperties for the scalar T, or add speciesProperties",
                  (folder / "constant").string()));
}

void Case::read_mixture() {
  const Entry properties = dictionary("constant/speciesProperties");
  const Entry& list = properties.at("species");
  names = list.words();
  if (names.size() < 2 || names.size() > species::Settings::most_species)
    list.fail(fmt::format("there are {}; give from 2 to {}, with the inert one", names.size(),
                          species::Settings::most_species));
  for (const std::string& name : names) {
    if (std::ranges::count(names, name) > 1) list.fail(fmt::format("{} is named twice; remove one", name));
    if (name.empty() || name[0] == '.' || name.find_first_of("/ \t") != std::string::npos)
      list.fail(fmt::format("\"{}\" cannot name a field's file; rename it", name));
  }
  settings.species = static_cast<int>(names.size());
  settings.inert =
      index_among(properties.at(properties.find("defaultSpecie") != nullptr ? "defaultSpecie" : "inertSpecie"), names);
  if (const Entry* entry = properties.find("Sct")) settings.turbulent_schmidt = entry->positive();
  unity_lewis = properties.flag_or("unityLewis", false), settings.enthalpies = !unity_lewis;
  settings.continuity = properties.flag_or("solveContinuity", false);
  matrix_species = properties.find("matrixSpecie") != nullptr ? index_among(properties.at("matrixSpecie"), names)
                                                              : settings.species_in(0);
  read_reactions(*this, properties);

  // Other entries may be there for macros, so only those that look like a slip are mentioned.
  constexpr std::array<std::string_view, 9> known{"species",      "inertSpecie", "defaultSpecie",
                                                  "Sct",          "unityLewis",  "solveContinuity",
                                                  "matrixSpecie", "molWeight",   "reactions"};
  for (const Entry& entry : properties.entries) {
    if (const std::string hint = suggest(entry.key, known);
        std::ranges::count(known, entry.key) == 0 && hint.starts_with("did"))
      warnings.push_back(fmt::format("{}: the entry \"{}\" is not used; {}", entry.place.text(), entry.key, hint));
  }
}

std::optional<fs::path> Case::latest(std::initializer_list<std::string> files) const {
  const std::vector<TimeFolder> folders = time_folders(folder);
  for (const TimeFolder& time : std::views::reverse(folders)) {
    for (const std::string& file : files) {
      if (time.time <= clock.start.time && find_file(folder / time.name / file)) return folder / time.name / file;
    }
  }
  return {};
}

}  // namespace tailrace::foam
