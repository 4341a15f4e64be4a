// Areas, volumes and centres, by OpenFOAM's definitions.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tailrace/mesh/mesh.hpp"
#include "tailrace/mesh/rotation.hpp"

namespace tailrace::mesh {

/// A face between two cells, seen from one of them, P, with N beyond it.
struct Link {
  Vec3 area;             ///< points away from P
  Vec3 to_face;          ///< from P's centre
  Vec3 span;             ///< from P's centre to N's
  double weight;         ///< of P in a linear interpolation
  const Rotation* turn;  ///< brings N's vectors to P; null unless the face is on a rotational cyclic patch
};

/// Keeps a reference to the mesh.
class Geometry {
 public:
  /// Throws InputError if a cell is open or inverted, or if cyclic patches do not match.
  Geometry(const Mesh& polyhedra, int threads);
  /// Of a rank's part, with what only the whole can tell. Nothing is checked, and `centers` ends with the ghosts'.
  Geometry(const Mesh& part, int threads, std::span<const Vec3> ghost_centers,
           std::vector<std::optional<Rotation>> whole_turns);

  /// For a face that has a cell beyond it.
  [[nodiscard]] Link link(HalfFace half) const;
  /// For a face of the boundary.
  [[nodiscard]] int patch_of(int face) const { return patch_of_[face - mesh.inner_faces()]; }
  /// The flux of a vector field, interpolated linearly, through every face of a whole mesh.
  [[nodiscard]] std::vector<double> flux_of(const Field& vectors) const;

  const Mesh& mesh;
  const CellFaces cell_faces;
  std::vector<Vec3> areas, face_centers, centers;
  std::vector<double> volumes;
  /// By patch: from a cyclic patch's partner to itself, or from a wedge's middle plane to its side.
  std::vector<std::optional<Rotation>> turns;
  /// Cells whose centre lies outside one of their faces.
  std::vector<int> folded_cells;

 private:
  void measure_face(int face);
  void measure_cell(int cell);
  void check_cells(int threads);
  [[nodiscard]] std::optional<Rotation> turn_of_cyclic(const Patch& patch) const;
  [[nodiscard]] std::optional<Rotation> turn_of_wedge(const Patch& patch) const;

  std::vector<int> patch_of_;
};

}  // namespace tailrace::mesh
