// A mesh on a device, with its cells renumbered.
#pragma once

#include "tailrace/compute/buffer.hpp"
#include "tailrace/species/faces.hpp"
#include "tailrace/species/settings.hpp"

namespace tailrace::species {

class Layout {
 public:
  /// `flux`, on every face, guides the numbering.
  Layout(const Device& on, const mesh::Geometry& geometry, const Settings& settings, std::span<const double> flux);

  [[nodiscard]] Polyhedra faces() const;
  [[nodiscard]] Pattern pattern() const;
  /// For kernels over the solved species.
  [[nodiscard]] Sweep sweep();

  const Device device;
  const mesh::Ordering ordering;
  const int cells, inner_faces, boundary_faces, stride;
  int links = 0, sides = 0, lower_links = 0;
  Buffer<int> old_cells;   ///< the mesh's number for each cell
  Buffer<int> side_faces;  ///< for each side, the mesh's face, counted from the first on the boundary
  Buffer<int> side_cells;

 private:
  void connect(const mesh::Geometry& geometry, const mesh::Numbering& numbering, std::vector<mesh::HalfFace>& halves);
  void measure_links(const mesh::Geometry& geometry, const Settings& settings, std::span<const mesh::HalfFace> halves);
  void add_sides(const mesh::Geometry& geometry, const mesh::Numbering& numbering);
  void add_turns(const mesh::Geometry& geometry, std::span<const mesh::HalfFace> halves);

  Buffer<int> link_starts_, neighbors_, side_starts_, lower_starts_, lower_, upper_starts_, upper_, level_starts_;
  Buffer<double> volumes_, weights_, conductances_, partial_;
  Buffer<Vec3> areas_, corrections_, spans_, offsets_;
  Buffer<mesh::HalfFace> halves_;
  Buffer<Side> sides_;
  Buffer<std::uint16_t> link_turns_, side_turns_;
  Buffer<mesh::Rotation> rotations_;
  Buffer<Tile> tiles_;
  std::vector<int> stage_starts_;
  std::vector<double> sums_;
};

}  // namespace tailrace::species
