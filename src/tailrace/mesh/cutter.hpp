// Cuts a mesh into a part for each rank. Nothing here is collective.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tailrace/compute/communicator.hpp"
#include "tailrace/mesh/geometry.hpp"

namespace tailrace::mesh {

/// Cells that meet across a cyclic patch count as neighbours too.
[[nodiscard]] std::vector<int> ranks_of_cells(const Mesh& mesh, const Communicator& all);

/// A part as lists of plain values, which can be sent.
struct Cutting {
  struct Patch {
    mesh::Patch::Kind kind;
    int start, size, partner;
  };

  Mesh mesh;  ///< only its lists, and without the patches
  std::vector<Patch> patches;
  std::vector<std::optional<Rotation>> turns;
  std::vector<Vec3> ghost_centers;
  std::vector<int> cells, faces;  ///< their numbers in the whole; the ghosts follow the cells

  template <class Visit>
  void for_lists(Visit visit) {
    visit(mesh.points), visit(mesh.face_starts), visit(mesh.face_points), visit(mesh.owner), visit(mesh.neighbor);
    visit(mesh.ghosts), visit(patches), visit(turns), visit(ghost_centers), visit(cells), visit(faces);
  }
};

/// Keeps references to the geometry and to `rank_of`, which has a rank for each cell.
class Cutter {
 public:
  Cutter(const Geometry& whole, std::span<const int> rank_of, int parts);

  /// Once for each rank.
  [[nodiscard]] Cutting cut(int rank);

 private:
  /// The cell beyond a face, seen from its owner; on the boundary but for cyclic patches, the owner itself.
  [[nodiscard]] int beyond(int face) const;
  void add_cells(int rank, Cutting& part) const;
  void add_points(Cutting& part);
  void add_patches(Cutting& part) const;

  const Geometry& whole_;
  std::span<const int> rank_of_;
  std::vector<std::vector<int>> cells_, faces_;  ///< of each rank
  std::vector<int> cell_places_;                 ///< each cell's number in its own part
  std::vector<int> point_places_;                ///< in the part that is being cut, or −1
};

}  // namespace tailrace::mesh
