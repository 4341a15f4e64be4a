// Polyhedra, given by their faces.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tailrace/base/vec.hpp"

namespace tailrace::mesh {

/// Consecutive faces of the boundary.
struct Patch {
  enum class Kind : std::uint8_t { plain, empty, wedge, symmetry, cyclic };

  std::string name;
  Kind kind = Kind::plain;
  int start = 0, size = 0;
  int partner = -1;               ///< of a cyclic patch: face j of one lies on face j of the other
  std::optional<Vec3> axis = {};  ///< about which the partner is turned; without it, its normals tell
  Vec3 pivot = {};                ///< a point on that axis
  double match_tolerance = 1e-4;
  std::string type = "patch";  ///< as its file calls it
  std::vector<std::string> groups = {};
  std::string place = {};  ///< where it was defined, for messages
};

/// A cell of another rank's part of a mesh.
struct Ghost {
  int rank, cell;
};

/// The inner faces come first, and then those of each patch. A face's points run anticlockwise seen from outside its
/// owner.
struct Mesh {
  std::string name;  ///< for messages
  int cells = 0;
  std::vector<Vec3> points;
  std::vector<int> face_starts{0}, face_points;
  std::vector<int> owner, neighbor;
  std::vector<Patch> patches;
  /// In a rank's part: the cells beyond its border, by rising rank. Faces know them by the numbers from `cells` on.
  std::vector<Ghost> ghosts = {};

  [[nodiscard]] int faces() const { return static_cast<int>(owner.size()); }
  [[nodiscard]] int inner_faces() const { return static_cast<int>(neighbor.size()); }
  [[nodiscard]] int boundary_faces() const { return faces() - inner_faces(); }
  [[nodiscard]] std::span<const int> points_of(int face) const {
    return {face_points.data() + face_starts[face], face_points.data() + face_starts[face + 1]};
  }
};

/// Values in the cells and on all faces of the boundary, in the mesh's order. A vector's components lie side by side.
struct Field {
  std::vector<double> cells, boundary;
  int components = 1;
};

/// A face as one of its cells sees it.
struct HalfFace {
  int code;

  static HalfFace of(int face, bool flipped) { return {2 * face + (flipped ? 1 : 0)}; }
  [[nodiscard]] KERNEL int face() const { return code >> 1; }
  /// Whether the cell is the face's neighbour, and so sees it from behind.
  [[nodiscard]] KERNEL bool flipped() const { return (code & 1) != 0; }
};

/// The faces of each cell but the ghosts, in rising order.
struct CellFaces {
  std::vector<int> starts;
  std::vector<HalfFace> halves;
  /// The cell beyond each of those, also across a cyclic patch; −1 on the rest of the boundary.
  std::vector<int> beyond;

  explicit CellFaces(const Mesh& mesh);
};

}  // namespace tailrace::mesh
