// What a rank needs of the others' cells: two layers beyond each cut, as the limiter reaches that far.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "tailrace/compute/halo.hpp"
#include "tailrace/species/voxels/family.hpp"

namespace tailrace::species {

class Fringe {
 public:
  /// What kernels get.
  struct View {
    Ghosts ghosts;
    int count;
    const int* cells;           ///< the own ones whose gain depends on a ghost
    const std::uint8_t* marks;  ///< 1 for each of those; null if there is none
  };
  /// A face of an own cell that is a rim.
  struct End {
    int cell, side;
  };

  /// All ranks make one together. `halo` fills the ghosts of `faces`, and no family has more than `members`.
  Fringe(const Device& device, const Voxels& faces, const Halo& halo, int members);

  /// Whose cell each ghost is.
  [[nodiscard]] const std::vector<Halo::Ghost>& ghosts() const { return ghosts_; }

  /// Starts to fetch the family's values, which the view shows once that has finished. All ranks call it.
  [[nodiscard]] std::unique_ptr<Transfer> start(const Family& family);
  [[nodiscard]] View view(const Family& family) const {
    return {{slots_.data(), inbox_.data(), family.members, 0},
            static_cast<int>(cells_.size()),
            cells_.data(),
            marks_.data()};
  }

 private:
  /// These two take the host's faces.
  void find_cells(const Voxels& faces);
  void find_sources(const Voxels& faces);

  Device device_;
  std::vector<Halo::Ghost> ghosts_;
  Halo sources_;  ///< of a list that holds the cells, and after them the ends that others have asked for
  Buffer<End> ends_;
  Buffer<Ghosts::Slots> slots_;
  Buffer<double> inbox_;
  Buffer<int> cells_;
  Buffer<std::uint8_t> marks_;
};

}  // namespace tailrace::species
