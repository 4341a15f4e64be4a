#include <fmt/format.h>

#include "tailrace/case/foam/case.hpp"

namespace tailrace::foam {
namespace {

using species::Condition;

void read_patch(const Entry& entry, bool inert, std::span<Condition> faces) {
  const int count = static_cast<int>(faces.size());
  const auto put = [&](double Condition::* member, const std::vector<double>& values) {
    for (int j = 0; j < count; ++j) faces[j].*member = values[j];
  };
  const auto fill = [&](double Condition::* member, const char* key) { put(member, values_of(entry.at(key), count)); };
  static_cast<void>(entry.choice("type", {"fixedValue", "zeroGradient", "fixedGradient", "inletOutlet", "mixed",
                                          "calculated", "slip", "uniformFixedValue"}));
  const std::string& type = type_of(entry);
  Condition::Kind kind = Condition::Kind::gradient;
  if (type == "fixedGradient") {
    fill(&Condition::gradient, "gradient");
  } else if (type == "inletOutlet") {
    kind = Condition::Kind::inlet_outlet, fill(&Condition::value, "inletValue");
    if (const Entry* flux = entry.find("phi"); flux != nullptr && flux->word() != "phi")
      flux->fail("only the flux \"phi\" is supported; remove this entry");
  } else if (type == "mixed") {
    kind = Condition::Kind::mixed;
    fill(&Condition::value, "refValue"), fill(&Condition::gradient, "refGradient"),
        fill(&Condition::fraction, "valueFraction");
  } else if (type == "fixedValue") {
    kind = Condition::Kind::mixed, fill(&Condition::value, "value");
  } else if (type == "uniformFixedValue") {
    kind = Condition::Kind::mixed, put(&Condition::value, constant_values_of(entry, count));
  } else if (type == "calculated") {
    if (!inert)
      entry.at("type").fail(
          "\"calculated\" sets no condition, so only the inert species may have it; use fixedValue or zeroGradient");
    kind = Condition::Kind::calculated, fill(&Condition::value, "value");
  }
  for (Condition& face : faces) {
    face.kind = kind;
    if (face.fraction < 0 || face.fraction > 1)
      entry.at("valueFraction").fail(fmt::format("{} is out of range; give values from 0 to 1", face.fraction));
  }
}

}  // namespace

std::vector<Condition> read_conditions(const FieldFile& file, const mesh::Mesh& mesh, bool inert) {
  std::vector<Condition> conditions(mesh.boundary_faces());
  for (const mesh::Patch& patch : mesh.patches) {
    const Entry* entry = file.patch_entry(patch);
    if (patch.kind == mesh::Patch::Kind::plain)
      read_patch(*entry, inert, std::span(conditions).subspan(patch.start - mesh.inner_faces(), patch.size));
  }
  return conditions;
}

}  // namespace tailrace::foam
