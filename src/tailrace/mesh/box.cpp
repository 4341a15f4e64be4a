#include "tailrace/mesh/box.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

namespace tailrace::mesh {
namespace {

Cell step(int axis) { return {axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0}; }

void add_face(Mesh& mesh, std::span<const int> points, bool reversed, int owner) {
  const auto added = mesh.face_points.insert(mesh.face_points.end(), points.begin(), points.end());
  if (reversed) std::reverse(added, mesh.face_points.end());
  mesh.face_starts.push_back(static_cast<int>(mesh.face_points.size()));
  mesh.owner.push_back(owner);
}

}  // namespace

Mesh make_box(Extent cells, const Box3& box) {
  const Extent corners{cells.x + 1, cells.y + 1, cells.z + 1};
  Mesh mesh;
  mesh.name = "box", mesh.cells = static_cast<int>(cells.count());
  mesh.points.resize(corners.count());
  for (std::int64_t i = 0; i < corners.count(); ++i) {
    for (int a = 0; a < 3; ++a) mesh.points[i][a] = box.low[a] + box.size()[a] * corners.cell(i)[a] / cells[a];
  }
  const auto add = [&](int cell, int axis, bool high) {
    const Cell first = cells.cell(cell) + (high ? step(axis) : Cell{}), u = step((axis + 1) % 3),
               v = step((axis + 2) % 3);
    const auto point = [&](Cell c) { return static_cast<int>(corners.index(c)); };
    add_face(mesh, std::array{point(first), point(first + u), point(first + u + v), point(first + v)}, !high, cell);
  };
  for (int cell = 0; cell < mesh.cells; ++cell) {
    for (int axis = 0; axis < 3; ++axis) {
      const Cell next = cells.cell(cell) + step(axis);
      if (cells.contains(next)) add(cell, axis, true), mesh.neighbor.push_back(static_cast<int>(cells.index(next)));
    }
  }
  for (const char* name : {"left", "right", "bottom", "top", "back", "front"}) {
    const int axis = static_cast<int>(mesh.patches.size() / 2), start = mesh.faces();
    const bool high = mesh.patches.size() % 2 == 1;
    for (int cell = 0; cell < mesh.cells; ++cell) {
      if (cells.cell(cell)[axis] == (high ? cells[axis] - 1 : 0)) add(cell, axis, high);
    }
    mesh.patches.push_back({.name = name, .start = start, .size = mesh.faces() - start});
  }
  return mesh;
}

Mesh shuffled(const Mesh& mesh, std::uint32_t seed) {
  std::vector<int> labels(mesh.cells);
  std::iota(labels.begin(), labels.end(), 0);
  std::ranges::shuffle(labels, std::mt19937(seed));
  // As in any valid file, a face's owner is the lower of its cells, and the faces are sorted by their cells.
  const auto cells_of = [&](int f) -> std::pair<int, int> {
    return std::minmax(labels[mesh.owner[f]], labels[mesh.neighbor[f]]);
  };
  std::vector<std::pair<std::pair<int, int>, int>> inner(mesh.inner_faces());
  for (int f = 0; f < mesh.inner_faces(); ++f) inner[f] = {cells_of(f), f};
  std::ranges::sort(inner);

  Mesh result;
  result.name = mesh.name, result.cells = mesh.cells, result.points = mesh.points, result.patches = mesh.patches;
  for (const auto& [cells, f] : inner) {
    add_face(result, mesh.points_of(f), cells.first != labels[mesh.owner[f]], cells.first);
    result.neighbor.push_back(cells.second);
  }
  for (int f = mesh.inner_faces(); f < mesh.faces(); ++f)
    add_face(result, mesh.points_of(f), false, labels[mesh.owner[f]]);
  return result;
}

}  // namespace tailrace::mesh
