#include "tailrace/mesh/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tailrace/error.hpp"

namespace tailrace::mesh {
namespace {

void require_indices(std::span<const int> indices, std::int64_t limit, std::string_view name, std::string_view what) {
  const auto bad = std::ranges::find_if(indices, [&](int index) { return index < 0 || index >= limit; });
  if (bad != indices.end())
    throw InputError(fmt::format("{}: {} is out of range for {} {}; count from 0", name, *bad, limit, what));
}

void check_faces(const Mesh& mesh) {
  if (std::ssize(mesh.face_starts) != mesh.faces() + 1 || mesh.faces() < 4) {
    throw InputError(fmt::format("owner: there are {} cells for {} faces; give one for each of at least 4 faces",
                                 mesh.faces(), mesh.face_starts.size() - 1));
  }
  if (mesh.inner_faces() > mesh.faces())
    throw InputError("neighbor: it is longer than owner; give a cell for each inner face, and put those faces first");
  for (int face = 0; face < mesh.faces(); ++face) {
    if (mesh.points_of(face).size() < 3)
      throw InputError(fmt::format("faces: face {} has fewer than 3 points; give it more", face));
    if (face < mesh.inner_faces() && mesh.owner[face] == mesh.neighbor[face])
      throw InputError(fmt::format("neighbor: face {} has cell {} on both sides; correct one", face, mesh.owner[face]));
  }
  require_indices(mesh.face_points, std::ssize(mesh.points), "faces", "points");
  if (!std::ranges::all_of(mesh.points, [](Vec3 point) { return std::isfinite(norm(point)); }))
    throw InputError("points: a coordinate is not finite; give numbers");
}

void check_patches(const Mesh& mesh) {
  std::int64_t faces = 0;
  for (const Patch& patch : mesh.patches) {
    faces += patch.size;
    if (patch.size < 0)
      throw InputError(fmt::format("patches: {} has {} faces; give 0 or more", patch.name, patch.size));
    if (patch.kind == Patch::Kind::cyclic && mesh.patches.at(patch.partner).size != patch.size) {
      throw InputError(fmt::format("periodic: {} and {} differ in their number of faces; give them the same",
                                   patch.name, mesh.patches[patch.partner].name));
    }
  }
  if (faces != mesh.boundary_faces()) {
    throw InputError(fmt::format("patches: they have {} faces, but {} have no neighbor; put each of those in one patch",
                                 faces, mesh.boundary_faces()));
  }
}

}  // namespace

void count_and_check(Mesh& mesh) {
  check_faces(mesh);
  check_patches(mesh);
  std::vector<int> faces_of((mesh.owner.size() + mesh.neighbor.size()) / 4);
  for (const auto& [name, cells] : {std::pair{"owner", &mesh.owner}, {"neighbor", &mesh.neighbor}}) {
    require_indices(*cells, std::ssize(faces_of), name, "cells, which is the most that these faces can close");
    for (const int cell : *cells) ++faces_of[cell], mesh.cells = std::max(mesh.cells, cell + 1);
  }
  for (int cell = 0; cell < mesh.cells; ++cell) {
    if (faces_of[cell] < 4)
      throw InputError(fmt::format("owner: cell {} has {} faces; give each at least 4", cell, faces_of[cell]));
  }
}

}  // namespace tailrace::mesh
