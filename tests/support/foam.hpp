// The OpenFOAM cases in tests/species/cases, and how tests change and read them.
#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>

#include "support/files.hpp"
#include "tailrace/io/foam/field_file.hpp"
#include "tailrace/io/foam/poly_mesh.hpp"

namespace tailrace::test {

/// Returns the case's folder, or nothing if it is one of the large ones and those are not here.
inline fs::path unpack(const std::string& name, const fs::path& into) {
  fs::path archive = source_path("tests/species/cases/" + name + ".tar.gz");
  if (!fs::exists(archive)) archive = outside_path("openfoam/cases/" + name + ".tar.gz");
  if (!fs::exists(archive)) return {};
  // NOLINTNEXTLINE(bugprone-command-processor)
  EXPECT_EQ(std::system(fmt::format("tar -xzf '{}' -C '{}'", archive.string(), into.string()).c_str()), 0);
  return into / name;
}

/// A later entry replaces an earlier one, and a later dictionary is merged into it.
inline void append(const fs::path& file, const std::string& text) {
  std::ofstream(file, std::ios::app) << '\n' << text << '\n';
}

inline mesh::Mesh mesh_of(const fs::path& folder) {
  return foam::read_mesh(folder, [&](const char* name) { return folder / "constant/polyMesh" / name; });
}

/// Those of the cells or inner faces, and then those of each plain patch that has any.
inline std::vector<double> stored_values(const fs::path& path, const mesh::Mesh& mesh, bool with_patches = true) {
  const std::string type = foam::File(path, {}).type;
  const foam::FieldFile file(path, path.parent_path().parent_path(), type);
  std::vector<double> all = values_of(file.root.at("internalField"),
                                      type.starts_with("vol") ? mesh.cells : mesh.inner_faces(), file.components);
  for (const mesh::Patch& patch : mesh.patches) {
    if (!with_patches || patch.kind != mesh::Patch::Kind::plain) continue;
    const foam::Entry& entry = *file.patch_entry(patch);
    if (entry.find("value") == nullptr || type_of(entry) == "fixedGradient") continue;
    const std::vector<double> values = values_of(entry.at("value"), patch.size, file.components);
    all.insert(all.end(), values.begin(), values.end());
  }
  return all;
}

inline double largest_magnitude(const std::vector<double>& values) {
  double most = 0;
  for (const double value : values) most = std::isnan(value) ? infinity : std::max(most, std::abs(value));
  return most;
}

inline double largest_difference(std::vector<double> a, const std::vector<double>& b) {
  if (a.size() != b.size() || a.empty()) return infinity;
  for (std::size_t i = 0; i < a.size(); ++i) a[i] -= b[i];
  return largest_magnitude(a);
}

}  // namespace tailrace::test
