#include "tailrace/mesh/cutter.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace tailrace::mesh {
namespace {

/// With fewer cells than this for each rank, a partitioner may fail, and they are shared out in their order.
constexpr int least_to_partition = 8;

/// As Communicator::partition takes it: without loops or double links.
struct Graph {
  std::vector<int> starts{0}, neighbors;

  explicit Graph(const Mesh& mesh) {
    const CellFaces faces(mesh);
    starts.reserve(faces.starts.size()), neighbors.reserve(faces.beyond.size());
    for (int cell = 0; cell < mesh.cells; ++cell) {
      for (int i = faces.starts[cell]; i < faces.starts[cell + 1]; ++i) {
        const int other = faces.beyond[i];
        if (other >= 0 && other != cell && std::count(neighbors.begin() + starts.back(), neighbors.end(), other) == 0)
          neighbors.push_back(other);
      }
      starts.push_back(static_cast<int>(neighbors.size()));
    }
  }
};

}  // namespace

std::vector<int> ranks_of_cells(const Mesh& mesh, const Communicator& all) {
  if (mesh.cells >= least_to_partition * all.size()) {
    if (const Graph graph(mesh); !graph.neighbors.empty()) return all.partition(graph.starts, graph.neighbors);
  }
  std::vector<int> rank_of(mesh.cells);
  for (int cell = 0; cell < mesh.cells; ++cell)
    rank_of[cell] = static_cast<int>(std::int64_t{cell} * all.size() / mesh.cells);
  return rank_of;
}

Cutter::Cutter(const Geometry& whole, std::span<const int> rank_of, int parts)
    : whole_(whole),
      rank_of_(rank_of),
      cells_(parts),
      faces_(parts),
      cell_places_(whole.mesh.cells),
      point_places_(whole.mesh.points.size(), -1) {
  for (int cell = 0; cell < whole.mesh.cells; ++cell) {
    cell_places_[cell] = static_cast<int>(cells_[rank_of[cell]].size());
    cells_[rank_of[cell]].push_back(cell);
  }
  // So a part has both faces of a cyclic pair, or neither.
  for (int face = 0; face < whole.mesh.faces(); ++face) {
    const int near = rank_of[whole.mesh.owner[face]], far = rank_of[beyond(face)];
    faces_[near].push_back(face);
    if (far != near) faces_[far].push_back(face);
  }
}

int Cutter::beyond(int face) const {
  const Mesh& mesh = whole_.mesh;
  if (face < mesh.inner_faces()) return mesh.neighbor[face];
  const Patch& patch = mesh.patches[whole_.patch_of(face)];
  return mesh.owner[patch.kind == Patch::Kind::cyclic ? mesh.patches[patch.partner].start + face - patch.start : face];
}

Cutting Cutter::cut(int rank) {
  Cutting part;
  part.cells = std::move(cells_[rank]), part.faces = std::move(faces_[rank]);
  add_cells(rank, part);
  add_points(part);
  add_patches(part);
  return part;
}

void Cutter::add_cells(int rank, Cutting& part) const {
  const Mesh& mesh = whole_.mesh;
  std::vector<std::pair<int, int>> ghosts;  // rank and cell
  for (const int face : part.faces) {
    for (const int cell : {mesh.owner[face], beyond(face)}) {
      if (rank_of_[cell] != rank) ghosts.emplace_back(rank_of_[cell], cell);
    }
  }
  std::ranges::sort(ghosts);
  ghosts.erase(std::ranges::unique(ghosts).begin(), ghosts.end());

  const auto place_of = [&](int cell) {
    if (rank_of_[cell] == rank) return cell_places_[cell];
    const auto ghost = std::ranges::lower_bound(ghosts, std::pair(rank_of_[cell], cell));
    return static_cast<int>(std::ssize(part.cells) + (ghost - ghosts.begin()));
  };
  for (const int face : part.faces) {
    part.mesh.owner.push_back(place_of(mesh.owner[face]));
    if (face < mesh.inner_faces()) part.mesh.neighbor.push_back(place_of(mesh.neighbor[face]));
  }
  for (const auto& [owner, cell] : ghosts) {
    part.mesh.ghosts.push_back({owner, cell_places_[cell]});
    part.ghost_centers.push_back(whole_.centers[cell]), part.cells.push_back(cell);
  }
}

void Cutter::add_points(Cutting& part) {
  Mesh& to = part.mesh;
  for (const int face : part.faces) {
    for (const int point : whole_.mesh.points_of(face)) {
      if (point_places_[point] < 0) {
        point_places_[point] = static_cast<int>(to.points.size());
        to.points.push_back(whole_.mesh.points[point]);
      }
      to.face_points.push_back(point_places_[point]);
    }
    to.face_starts.push_back(static_cast<int>(to.face_points.size()));
  }
  for (const int face : part.faces) {
    for (const int point : whole_.mesh.points_of(face)) point_places_[point] = -1;
  }
}

void Cutter::add_patches(Cutting& part) const {
  const auto faces_before = [&](int face) {
    return static_cast<int>(std::ranges::lower_bound(part.faces, face) - part.faces.begin());
  };
  for (const Patch& patch : whole_.mesh.patches) {
    const int start = faces_before(patch.start);
    part.patches.push_back({patch.kind, start, faces_before(patch.start + patch.size) - start, patch.partner});
  }
  part.turns = whole_.turns;
}

}  // namespace tailrace::mesh
