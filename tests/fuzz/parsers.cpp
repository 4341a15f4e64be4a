// libFuzzer's way into the parsers: `tailrace_fuzz --NAME CORPUS`. run.py supplies the samples.
// A parser may return or throw InputError. All else is a finding, and so is a result that breaks what its header
// promises.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <map>
#include <source_location>

#include "tailrace/base/units.hpp"
#include "tailrace/case/equation.hpp"
#include "tailrace/case/foam/case.hpp"
#include "tailrace/error.hpp"
#include "tailrace/io/airfoil.hpp"
#include "tailrace/io/checkpoint.hpp"
#include "tailrace/io/file.hpp"
#include "tailrace/io/foam/poly_mesh.hpp"
#include "tailrace/io/npy.hpp"
#include "tailrace/io/stl.hpp"
#include "tailrace/io/volume/volume.hpp"

namespace tailrace::test {
namespace {

namespace fs = std::filesystem;

void require(bool promise, std::source_location where = std::source_location::current()) {
  if (!promise) throw std::logic_error("a promise is broken at line " + std::to_string(where.line()));
}

template <class Parse>
void unless_refused(Parse parse) {
  try {
    parse();
  } catch (const InputError& error) {
    require(*error.what() != 0);
  }
}

fs::path saved(const fs::path& path, std::string_view bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

void airfoil(std::string_view text) {
  const std::vector<Vec2> corners = io::parse_airfoil(text, "wing.dat");
  require(corners.size() >= 3);
  for (const Vec2 corner : corners) require(std::isfinite(corner.x) && std::isfinite(corner.y));
}

void stl(std::string_view bytes) {
  if (!io::is_stl(bytes, "body.stl")) return;
  for (const io::StlPart& part : io::parse_stl(bytes, "body.stl")) {
    for (const Triangle& triangle : part.triangles) {
      for (const Vec3 corner : triangle)
        require(std::isfinite(corner.x) && std::isfinite(corner.y) && std::isfinite(corner.z));
    }
  }
}

void npy(std::string_view bytes) {
  const fs::path path = saved("array.npy", bytes);
  if (!io::is_npy(path)) return;
  unless_refused([&] {
    const io::NpyArray array = io::read_npy(path);
    double count = 1;
    for (const std::int64_t length : array.shape) count *= static_cast<double>(length);
    require(count == static_cast<double>(array.values.size()));
  });
  const io::Volume volume = io::read_volume(path);
  std::visit([&](const auto& values) { require(std::ssize(values) == volume.size.count()); }, volume.values);
}

void units(std::string_view text) {
  unless_refused([&] { require(std::isfinite(parse_share(text, "share"))); });
  unless_refused([&] { require(parse_length_unit(std::string(text), "unit") > 0); });
  const Dimension dimension = dimension_of(text).value_or(Dimension{});
  require(std::isfinite(parse_quantity(text, {dimension, "a quantity", "1"}, "value")));
}

void reactions(std::string_view text) {
  static const std::vector<std::string> names{"A", "B", "C", "H2O", "e1"};
  const Equation equation = parse_equation(text, names, "equation");
  Equation again;
  unless_refused([&] { again = parse_equation(to_text(equation, names), names, "equation"); });
  require(again.left == equation.left && again.right == equation.right && again.reversible == equation.reversible);
}

void checkpoint(std::string_view bytes) {
  io::Checkpoint file(saved("checkpoint.bin", bytes));
  file.require(file.traits());
  std::vector<double> numbers;
  for (const char* name : {"run.rows", "run.history", "species.0", "flow.steps"})
    unless_refused([&] { file.load(named_state(name, numbers)); });
}

mesh::Mesh mesh_in(const fs::path& folder) {
  return foam::read_mesh(folder, [&](const char* name) { return folder / "constant/polyMesh" / name; });
}

void read_field(const fs::path& path, const fs::path& folder, const mesh::Geometry& geometry) {
  const std::string type = foam::File(path, folder).type;
  if (type != "volScalarField" && type != "volVectorField" && type != "surfaceScalarField") return;
  const foam::FieldFile field(path, folder, type);
  unless_refused([&] { foam::require_dimensions(field.root.at("dimensions"), 0, 0, 0); });
  if (type == "surfaceScalarField") return require(std::ssize(field.on_faces(geometry.mesh)) == geometry.mesh.faces());
  if (type == "volScalarField") unless_refused([&] { (void)foam::read_conditions(field, geometry.mesh, false); });
  require(field.as_given(geometry).cells.size() == 1UL * geometry.mesh.cells * field.components);
}

/// A sound case in the working folder.
struct Sample {
  explicit Sample(const fs::path& folder) : mesh(mesh_in(folder)), geometry(mesh, 1) {}
  mesh::Mesh mesh;
  mesh::Geometry geometry;
};

/// The first line names a file of a sample, and the rest takes its place.
void openfoam(std::string_view text) {
  static const std::map<std::string, std::string, std::less<>> originals = [] {
    std::map<std::string, std::string, std::less<>> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator("cases")) {
      if (entry.is_regular_file()) files[entry.path()] = io::read_file(entry.path());
    }
    return files;
  }();
  static std::map<fs::path, Sample> samples;
  const std::size_t end = text.find('\n');
  const auto original = originals.find(text.substr(0, end));
  if (end == std::string_view::npos || original == originals.end()) return;
  const fs::path path = original->first, folder = "cases" / *std::next(path.begin());
  const Sample& sample = samples.try_emplace(folder, folder).first->second;

  saved(path, text.substr(end + 1));
  unless_refused([&] {
    if (path.parent_path().filename() == "0") return read_field(path, folder, sample.geometry);
    if (path.parent_path().filename() == "polyMesh") return require(Sample(folder).mesh.cells > 0);
    require(!foam::Case(folder, false).names.empty());
  });
  saved(path, original->second);
}

using Parser = void (*)(std::string_view);
const std::map<std::string_view, Parser> parsers{{"--airfoil", airfoil},   {"--checkpoint", checkpoint}, {"--npy", npy},
                                                 {"--openfoam", openfoam}, {"--reactions", reactions},   {"--stl", stl},
                                                 {"--units", units}};
Parser chosen = nullptr;

}  // namespace
}  // namespace tailrace::test

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" int LLVMFuzzerInitialize(const int* count, char*** words) {
  tailrace::test::chosen = tailrace::test::parsers.at(*count > 1 ? (*words)[1] : "");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t count) {
  tailrace::test::unless_refused([&] { tailrace::test::chosen({bytes, count}); });
  return 0;
}
// NOLINTEND(readability-identifier-naming)
