#include "tailrace/io/foam/poly_mesh.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "tailrace/io/foam/dictionary.hpp"

namespace tailrace::foam {
namespace {

using Kind = mesh::Patch::Kind;

constexpr std::string_view remedy = "see checkMesh, and make the mesh again";

Place whole(const File& file) { return {file.header.file}; }

void require_labels(const File& file, std::span<const int> labels, std::size_t limit, std::string_view what) {
  const auto bad =
      std::ranges::find_if(labels, [&](int label) { return label < 0 || std::cmp_greater_equal(label, limit); });
  if (bad != labels.end())
    whole(file).fail(fmt::format("the label {} (number {} in the file) is out of range for {} {}; {}", *bad,
                                 bad - labels.begin(), limit, what, remedy));
}

void read_points(File file, mesh::Mesh& mesh) {
  const std::vector<double> values = file.lexer.scalars(3);
  mesh.points.resize(values.size() / 3);
  for (std::size_t i = 0; i < mesh.points.size(); ++i)
    mesh.points[i] = {values[3 * i], values[3 * i + 1], values[3 * i + 2]};
}

void read_faces(File file, mesh::Mesh& mesh) {
  if (file.type == "faceCompactList") {
    mesh.face_starts.clear();
    file.lexer.labels(mesh.face_starts), file.lexer.labels(mesh.face_points);
  } else {
    const std::optional<std::size_t> count = file.lexer.length();
    file.lexer.expect('(', "before the faces");
    while (file.lexer.peek() != ')') {
      file.lexer.labels(mesh.face_points);
      if (std::cmp_greater(mesh.face_points.size(), std::numeric_limits<int>::max()))
        whole(file).fail("the faces have more than 2^31 corners; use a coarser mesh");
      mesh.face_starts.push_back(static_cast<int>(mesh.face_points.size()));
    }
    if (count && *count + 1 != mesh.face_starts.size())
      whole(file).fail(
          fmt::format("it holds {} faces, but its length says {}; {}", mesh.face_starts.size() - 1, *count, remedy));
  }
  if (mesh.face_starts.size() < 5 || mesh.face_starts[0] != 0 ||
      mesh.face_starts.back() != std::ssize(mesh.face_points))
    whole(file).fail(
        fmt::format("it holds too few faces for a cell, or their offsets do not fit their points; {}", remedy));
  const auto thin =
      std::ranges::adjacent_find(mesh.face_starts, [](std::int64_t a, std::int64_t b) { return b - a < 3; });
  if (thin != mesh.face_starts.end())
    whole(file).fail(fmt::format("face {} has fewer than 3 points; {}", thin - mesh.face_starts.begin(), remedy));
  require_labels(file, mesh.face_points, mesh.points.size(), "points");
}

/// No file says how many cells there are, but each has at least four faces.
void read_cells(File owner, File neighbor, mesh::Mesh& mesh) {
  owner.lexer.labels(mesh.owner), neighbor.lexer.labels(mesh.neighbor);
  if (mesh.owner.size() + 1 != mesh.face_starts.size())
    whole(owner).fail(
        fmt::format("it holds {} labels for {} faces; {}", mesh.owner.size(), mesh.face_starts.size() - 1, remedy));
  while (!mesh.neighbor.empty() && mesh.neighbor.back() == -1) mesh.neighbor.pop_back();  // as very old files have
  if (mesh.inner_faces() > mesh.faces())
    whole(neighbor).fail(fmt::format("it holds {} labels for {} faces; {}", mesh.inner_faces(), mesh.faces(), remedy));

  std::vector<int> faces_of((mesh.owner.size() + mesh.neighbor.size()) / 4);
  const std::array<std::pair<const File*, std::span<const int>>, 2> both{
      {{&owner, mesh.owner}, {&neighbor, mesh.neighbor}}};
  for (const auto& [file, labels] : both) {
    require_labels(*file, labels, faces_of.size(), "cells at most");
    for (const int cell : labels) ++faces_of[cell], mesh.cells = std::max(mesh.cells, cell + 1);
  }
  int sound = mesh.cells;
  while (sound > 0 && faces_of[sound - 1] < 4) --sound;
  for (const auto& [file, labels] : both) require_labels(*file, labels, sound, "cells");
  for (int cell = 0; cell < mesh.cells; ++cell) {
    if (faces_of[cell] < 4) whole(owner).fail(fmt::format("cell {} has {} faces; {}", cell, faces_of[cell], remedy));
  }
  for (int face = 0; face < mesh.inner_faces(); ++face) {
    if (mesh.owner[face] == mesh.neighbor[face])
      whole(neighbor).fail(fmt::format("face {} has cell {} on both sides; {}", face, mesh.owner[face], remedy));
  }
}

Kind kind_of(const Entry& type) {
  const std::string& name = type.word();
  for (const char* plain : {"patch", "wall", "mappedPatch", "mappedWall", "mapped"}) {
    if (name == plain) return Kind::plain;
  }
  if (name == "empty" || name == "wedge") return name == "empty" ? Kind::empty : Kind::wedge;
  if (name == "symmetry" || name == "symmetryPlane") return Kind::symmetry;
  if (name == "cyclic") return Kind::cyclic;
  type.place.fail(fmt::format("the patch type \"{}\" is not supported; {}", name,
                              name.starts_with("processor")
                                  ? "join the case with reconstructPar first"
                                  : "use patch, wall, empty, wedge, symmetry, symmetryPlane or cyclic"));
}

Vec3 vector_of(const Entry& entry) {
  const std::vector<double> v = entry.numbers(3);
  return {v[0], v[1], v[2]};
}

/// The two lines of OpenFOAM differ in the key that says "rotational".
void pair_up(const Entry& entry, mesh::Patch& patch, const Entry& all) {
  const Entry& partner = entry.at("neighbourPatch");
  const Entry* found = all.find_exactly(partner.word());
  if (found == nullptr || found == &entry || found->at("type").word() != "cyclic" ||
      found->at("neighbourPatch").word() != patch.name || found->at("nFaces").whole(0) != patch.size)
    partner.fail(fmt::format("\"{}\" is not a cyclic patch of {} faces that names {} in turn; correct the pair",
                             partner.word(), patch.size, patch.name));
  patch.partner = static_cast<int>(found - all.entries.data());
  patch.match_tolerance = entry.number_or("matchTolerance", patch.match_tolerance);
  for (const Entry* side : {found, &entry}) {
    for (const char* key : {"transform", "transformType"}) {
      if (side->find(key) == nullptr || side->at(key).text() != "rotational") continue;
      patch.axis = vector_of(side->at("rotationAxis")), patch.pivot = vector_of(side->at("rotationCentre"));
      if (norm(*patch.axis) == 0) side->at("rotationAxis").fail("it has no length; give a direction");
    }
  }
}

void read_patches(File file, mesh::Mesh& mesh) {
  const Entry all = file.dictionaries();
  std::int64_t next = mesh.inner_faces();
  for (const Entry& entry : all.entries) {
    mesh::Patch patch{.name = entry.key,
                      .kind = kind_of(entry.at("type")),
                      .start = entry.at("startFace").whole(0),
                      .size = entry.at("nFaces").whole(0),
                      .type = entry.at("type").word(),
                      .place = entry.place.text()};
    if (patch.start != next)
      entry.at("startFace")
          .fail(fmt::format("{} should be {}, where the faces before it end; {}", patch.start, next, remedy));
    next += patch.size;
    if (const Entry* groups = entry.find("inGroups")) patch.groups = groups->words();
    if (patch.kind != Kind::plain || patch.type == "wall") patch.groups.push_back(patch.type);
    if (patch.kind == Kind::cyclic) pair_up(entry, patch, all);
    mesh.patches.push_back(std::move(patch));
  }
  if (next != mesh.faces())
    whole(file).fail(fmt::format("the patches end at face {}, but there are {}; {}", next, mesh.faces(), remedy));
}

}  // namespace

mesh::Mesh read_mesh(const std::filesystem::path& case_folder,
                     const std::function<std::filesystem::path(const char*)>& locate) {
  const auto open = [&](const char* name) { return File(locate(name), case_folder); };
  mesh::Mesh mesh;
  mesh.name = locate("points").parent_path().string();
  read_points(open("points"), mesh);
  read_faces(open("faces"), mesh);
  read_cells(open("owner"), open("neighbour"), mesh);
  read_patches(open("boundary"), mesh);
  return mesh;
}

}  // namespace tailrace::foam
