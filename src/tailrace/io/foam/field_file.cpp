#include "tailrace/io/foam/field_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace tailrace::foam {
namespace {

using Kind = mesh::Patch::Kind;

bool is_constraint(std::string_view type) {
  return type == "empty" || type == "wedge" || type == "symmetry" || type == "symmetryPlane" || type == "cyclic";
}

/// The types for which OpenFOAM starts from the stored value. Others, such as partialSlip, ignore it.
bool keeps_its_value(std::string_view type) {
  constexpr std::array<std::string_view, 17> types{"fixedValue",
                                                   "calculated",
                                                   "extrapolatedCalculated",
                                                   "uniformFixedValue",
                                                   "inletOutlet",
                                                   "outletInlet",
                                                   "freestream",
                                                   "freestreamVelocity",
                                                   "flowRateInletVelocity",
                                                   "movingWallVelocity",
                                                   "rotatingWallVelocity",
                                                   "pressureInletVelocity",
                                                   "pressureInletOutletVelocity",
                                                   "timeVaryingMappedFixedValue",
                                                   "turbulentInlet",
                                                   "mapped",
                                                   "totalTemperature"};
  return type.ends_with("WallFunction") || std::ranges::count(types, type) > 0;
}

const Entry* last_of_groups(const Entry& all, const mesh::Patch& patch) {
  const Entry* last = nullptr;
  for (const std::string& group : patch.groups) {
    const Entry* entry = all.find_exactly(group);
    if (entry != nullptr && entry->is_dictionary && (last == nullptr || entry > last)) last = entry;
  }
  return last;
}

/// Tokens such as `3 ( 1 2 3 )` or `3 { 1 }`, which no `List<scalar>` announced.
std::vector<double> plain_list(const Entry& entry, std::span<const Token> tokens, int components) {
  std::string text;
  for (const Token& token : tokens) text += token.text + ' ';
  Lexer lexer(text + ';', entry.place);
  std::vector<double> values =
      tokens.size() == 1 && tokens[0].text == "0" ? std::vector<double>() : lexer.scalars(components);
  if (tokens.size() > 1 && lexer.peek() != ';')
    entry.fail(fmt::format("found {} after the list; add a semicolon", lexer.next().quoted()));
  return values;
}

}  // namespace

std::vector<double> values_of(const Entry& entry, int count, int components) {
  const std::span<const Token> tokens = entry.tokens;
  const std::size_t size = static_cast<std::size_t>(count) * components;
  std::vector<double> values;
  if (tokens.size() > 1 && tokens[0].is_word("uniform")) {
    const Entry rest{
        .key = entry.key, .place = entry.place, .tokens = {tokens.begin() + 1, tokens.end()}, .entries = {}};
    const std::vector<double> one = components == 1 ? std::vector{rest.number()} : rest.numbers(components);
    values.resize(size);
    for (std::size_t i = 0; i < size; ++i) values[i] = one[i % components];
    return values;
  }
  if (tokens.size() < 2 || !tokens[0].is_word("nonuniform"))
    entry.fail(
        fmt::format(R"(expected "uniform" and a value, or "nonuniform" and a list, but found "{}")", entry.text()));
  if (tokens[1].kind == Token::Kind::list) {
    if (tokens.size() > 2)
      tokens[2].place.fail(
          fmt::format("found {} after the list of {}; add a semicolon", tokens[2].quoted(), entry.key));
    if (tokens[1].list->components != components)
      entry.fail(
          fmt::format("expected a List<{}>, but found a {}", components == 1 ? "scalar" : "vector", tokens[1].text));
    values = tokens[1].list->values;
  } else {
    values = plain_list(entry, tokens.subspan(1), components);
  }
  if (values.size() != size)
    entry.fail(
        fmt::format("it holds {} values, but the mesh needs {}; use a field of this mesh, or map it with mapFields",
                    values.size() / components, count));
  return values;
}

std::vector<double> constant_values_of(const Entry& patch, int count, int components) {
  const Entry& function = patch.at("uniformValue");
  const Entry& kind = function.is_dictionary ? function.at("type") : function;
  const bool named = !kind.tokens.empty() && kind.tokens[0].is_name();
  if (named && kind.tokens[0].text != "constant" && kind.tokens[0].text != "uniform" &&
      kind.tokens[0].text != "nonuniform")
    kind.fail(fmt::format("the function {} is not supported; use constant", kind.tokens[0].quoted()));
  Entry value = function.is_dictionary ? function.at("value") : function;
  if (!value.tokens.empty() && value.tokens[0].is_word("constant")) value.tokens.erase(value.tokens.begin());
  if (value.tokens.empty() || !value.tokens[0].is_name())
    value.tokens.insert(value.tokens.begin(), {Token::Kind::word, "uniform", 0, {}, value.place});
  return values_of(value, count, components);
}

const std::string& type_of(const Entry& patch) {
  const Entry& type = patch.at("type");
  if (type.word().starts_with("coded"))
    type.place.fail(fmt::format(
        "{} is code, which is never run; use fixedValue or mixed with the values that it would give", type.word()));
  return type.word();
}

FieldFile::FieldFile(const std::filesystem::path& path, const std::filesystem::path& case_folder, std::string_view type)
    : components(type == "volVectorField" ? 3 : 1) {
  File file(path, case_folder);
  if (!file.type.empty() && file.type != type)
    file.header.fail(fmt::format("the class is {}, but this field must be a {}", file.type, type));
  root = file.dictionary();
  if (const Entry* level = root.find_exactly("referenceLevel"))
    level->fail("this entry is not supported; add it to the values, and remove it");
}

const Entry* FieldFile::patch_entry(const mesh::Patch& patch) const {
  const Entry& all = root.dictionary("boundaryField");
  const Entry* found = all.find_exactly(patch.name);
  if (found == nullptr) found = last_of_groups(all, patch);
  if (found == nullptr && patch.kind == Kind::empty) return nullptr;
  if (found == nullptr) found = all.find(patch.name);
  if (found == nullptr) all.fail(fmt::format("there is no entry for the patch {}; add one", patch.name));
  if (!found->is_dictionary) found->fail("expected a dictionary in { }");

  // A pattern such as ".*" also catches constraint patches, which keep their own type.
  const std::string& type = type_of(*found);
  if (is_constraint(type) ? type != patch.type : patch.kind != Kind::plain && !found->pattern) {
    found->at("type").place.fail(
        fmt::format("the type {} does not suit the patch {}, which is of type {} in the mesh; make them agree", type,
                    patch.name, patch.type));
  }
  return patch.kind == Kind::empty ? nullptr : found;
}

/// Nothing for a type that takes its cells' values if it has none.
std::optional<std::vector<double>> FieldFile::stored_on(const Entry& patch, int faces) const {
  const std::string& type = type_of(patch);
  const Place& place = patch.at("type").place;
  if (boundary_matters && !keeps_its_value(type))
    place.fail(fmt::format(R"(the patch type "{}" is not supported; use fixedValue with the values that it gives{})",
                           type, components == 3 ? ", or give phi" : ""));
  if (patch.find("value") != nullptr || type == "fixedValue" || type == "calculated")
    return values_of(patch.at("value"), faces, components);
  if (type == "uniformFixedValue") return constant_values_of(patch, faces, components);
  if (type == "inletOutlet" || type == "extrapolatedCalculated" || !boundary_matters) return {};
  place.fail(
      fmt::format(R"(the patch type "{}" is not supported without a "value" entry; add one, or use fixedValue)", type));
}

std::vector<double> FieldFile::given_on(const mesh::Geometry& geometry, std::size_t index,
                                        std::span<const double> cells) const {
  const mesh::Patch& patch = geometry.mesh.patches[index];
  const Entry* entry = patch_entry(patch);
  const std::string type = patch.kind == Kind::plain ? type_of(*entry) : patch.type;
  std::vector<double> values(static_cast<std::size_t>(patch.size) * components);
  if (type == "noSlip") return values;
  const bool slips = type == "slip" || patch.kind == Kind::symmetry,
             sloped = type == "fixedGradient" || type == "mixed";
  const bool follows = slips || sloped || patch.kind != Kind::plain || type == "zeroGradient";
  if (!follows) {
    if (std::optional<std::vector<double>> stored = stored_on(*entry, patch.size)) return *stored;
  }

  const auto list = [&](const char* key, int width) { return values_of(entry->at(key), patch.size, width); };
  const std::vector<double> slope = sloped ? list(type == "mixed" ? "refGradient" : "gradient", components) : values;
  const std::vector<double> held = type == "mixed" ? list("refValue", components) : values;
  const std::vector<double> fraction = type == "mixed" ? list("valueFraction", 1) : values;
  for (int j = 0; j < patch.size; ++j) {
    const int face = patch.start + j, cell = geometry.mesh.owner[face];
    const Vec3 normal = geometry.areas[face] / std::max(norm(geometry.areas[face]), 1e-300);
    const double distance = std::abs(dot(normal, geometry.face_centers[face] - geometry.centers[cell]));
    const std::size_t at = static_cast<std::size_t>(j) * components;
    Vec3 v;
    for (int a = 0; a < components; ++a)
      v[a] = fraction[j] * held[at + a] +
             (1 - fraction[j]) * (cells[static_cast<std::size_t>(cell) * components + a] + slope[at + a] * distance);
    if (components == 3 && slips) v = v - dot(normal, v) * normal;
    if (components == 3 && patch.kind == Kind::wedge) v = geometry.turns[index].value_or(mesh::Rotation{})(v);
    for (int a = 0; a < components; ++a) values[at + a] = v[a];
  }
  return values;
}

mesh::Field FieldFile::as_given(const mesh::Geometry& geometry) const {
  mesh::Field field{values_of(root.at("internalField"), geometry.mesh.cells, components), {}, components};
  for (std::size_t index = 0; index < geometry.mesh.patches.size(); ++index) {
    const std::vector<double> values = given_on(geometry, index, field.cells);
    field.boundary.insert(field.boundary.end(), values.begin(), values.end());
  }
  return field;
}

std::vector<double> FieldFile::on_faces(const mesh::Mesh& mesh) const {
  std::vector<double> values = values_of(root.at("internalField"), mesh.inner_faces());
  values.resize(mesh.faces());
  for (const mesh::Patch& patch : mesh.patches) {
    const Entry* entry = patch_entry(patch);
    if (entry == nullptr || (patch.kind == Kind::symmetry && entry->find("value") == nullptr)) continue;
    std::ranges::copy(values_of(entry->at("value"), patch.size), values.begin() + patch.start);
  }
  return values;
}

}  // namespace tailrace::foam
