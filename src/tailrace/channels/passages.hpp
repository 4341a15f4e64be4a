// The fluid cells of a grid, and what lies beyond each of their faces. In this module lengths are in cells and times in
// seconds, and a plane is one cell deep.
// Of several ranks each has the cells of its slab and their rims. A neighbour from `cells()` on is a ghost, and the
// face between ranks has a flux on both, which is the same number but for its sign.
#pragma once

#include <algorithm>
#include <functional>

#include "tailrace/pores/space.hpp"
#include "tailrace/species/voxels/faces.hpp"

namespace tailrace::channels {

using species::Voxels;

class Passages {
 public:
  struct Rim {
    int cell, side, surface;
  };
  static constexpr int wall = -1, through = -2;
  /// Says what a face is: `wall`, `through` if there is fluid beyond, or the number of a surface that makes it a rim.
  /// Several threads call it at once.
  using Survey = std::function<int(Cell, int side, bool fluid_beyond)>;

  /// So many layers beyond its slab does a rank know which faces are open.
  static constexpr int sight = 9;

  /// All ranks call it. `fluid` holds 1 or 0 for each cell of the rank's slab, and `survey` is asked about those alone.
  Passages(const Device& device, const Grid& grid, const Slabs& slabs, std::span<const std::uint8_t> fluid,
           PerAxis<bool> periodic, const Survey& survey);
  /// For one rank.
  Passages(const Device& device, const Grid& grid, std::span<const std::uint8_t> fluid, PerAxis<bool> periodic,
           const Survey& survey)
      : Passages(device, grid, grid.cells, fluid, periodic, survey) {}

  [[nodiscard]] const Device& device() const { return space_.device(); }
  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] const Slabs& slabs() const { return space_.slabs(); }
  [[nodiscard]] const Communicator& ranks() const { return space_.ranks(); }
  /// This rank's own cells; those with the ghosts; and those of all ranks.
  [[nodiscard]] int cells() const { return space_.count(); }
  [[nodiscard]] int held() const { return space_.held(); }
  [[nodiscard]] std::int64_t total() const { return space_.total(); }
  [[nodiscard]] int sides() const { return 2 * grid_.dimensions; }
  [[nodiscard]] std::size_t face_count() const { return neighbors_.size(); }
  [[nodiscard]] const std::vector<Rim>& rims() const { return rims_; }
  [[nodiscard]] const pores::PoreSpace& space() const { return space_; }
  [[nodiscard]] Voxels faces(const double* fluxes = nullptr) const { return view(device_neighbors_.data(), fluxes); }

  /// The same for the host.
  [[nodiscard]] const pores::PoreSpace& host_space() const { return host_space_; }
  [[nodiscard]] Voxels host_faces(const double* fluxes = nullptr) const { return view(neighbors_.data(), fluxes); }

  /// The values of the own cells, and after them those of the ghosts. All ranks call it.
  template <class T>
  [[nodiscard]] std::vector<T> with_ghosts(std::span<const T> own) const {
    std::vector<T> values(held());
    std::ranges::copy(own.first(cells()), values.begin());
    host_space_.share(values.data());
    return values;
  }
  /// Whether a cell lies beyond that face of `c`, which is within `sight` and may be beyond a periodic side.
  [[nodiscard]] bool leads_on(Cell c, int side) const {
    c = c + -seen_origin_;
    for (int a = 0; a < 3 && !seen_.contains(c); ++a) c[a] = (c[a] % seen_[a] + seen_[a]) % seen_[a];
    return (ways_[seen_.index(c)] >> side & 1) != 0;
  }

  /// Between the host and the device's fluxes.
  [[nodiscard]] std::vector<double> rim_outflows(const double* fluxes) const;
  void set_rim_outflows(std::span<const double> outflows, double* fluxes) const;
  [[nodiscard]] Vec3 center(int cell) const { return grid_.center(host_space_.view().cell(cell)); }
  /// The values of a field on the rank's slab in the fluid cells, times `factor`. Both arrays lie on the device.
  void gather(const float* field, double factor, float* cells) const;

 private:
  [[nodiscard]] Voxels view(const int* neighbors, const double* fluxes) const {
    return {cells(), sides(), static_cast<int>(rims_.size()), neighbors, fluxes};
  }

  void note_ways();

  Grid grid_;
  pores::PoreSpace host_space_, space_;
  std::vector<int> neighbors_;
  std::vector<Rim> rims_;
  Cell seen_origin_;
  Extent seen_;
  std::vector<std::uint8_t> ways_;  ///< for each voxel within sight, a bit for each side that leads on
  Buffer<int> device_neighbors_;
  Buffer<Rim> device_rims_;
};

/// The mean of the flow through opposite faces.
KERNEL Vec3 mean_velocity(const Voxels& faces, int cell) {
  Vec3 u;
  for (int side = 0; side < faces.sides; side += 2)
    u[side / 2] = (faces.outflow(cell, side + 1) - faces.outflow(cell, side)) / 2;
  return u;
}

}  // namespace tailrace::channels
