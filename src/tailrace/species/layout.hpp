// A mesh on a device, with its cells renumbered. On several ranks it is a part, whose ghosts follow its cells.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tailrace/compute/buffer.hpp"
#include "tailrace/compute/halo.hpp"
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
  /// The stages of one phase, of which all ranks have as many. There may be none.
  [[nodiscard]] Sweep sweep(int phase);
  [[nodiscard]] int phases() const { return static_cast<int>(phase_starts_.size()) - 1; }
  /// Room for a kernel's sums over all phases and ranks.
  [[nodiscard]] std::span<double> totals(std::size_t sums) { return {totals_.data(), sums * stride}; }

  /// The length of an array that is read beyond links. It is never 0, so that the array has an address.
  [[nodiscard]] std::size_t stored() const { return std::max(cells + halo_.ghosts(), 1); }
  /// Fills the ghosts of such an array, if there is one. All ranks call it.
  template <class T>
  void share(T* values, int width = 1) const {
    if (values != nullptr) halo_.refresh(values, cells, width);
  }

  const Device device;
  const mesh::Ordering ordering;
  const int cells, inner_faces, boundary_faces, stride;
  const int all_cells;  ///< of all ranks
  int links = 0, sides = 0, lower_links = 0, upper_links = 0;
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
  Halo halo_;
  std::vector<int> stage_starts_, phase_starts_;
  std::vector<double> sums_, totals_;
};

}  // namespace tailrace::species
