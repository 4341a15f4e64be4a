// The fluid of a mask or an STL, in cells.
#pragma once

#include "tailrace/case/solid.hpp"
#include "tailrace/compute/slabs.hpp"
#include "tailrace/geometry/ports.hpp"
#include "tailrace/jobs/mixer_plan.hpp"

namespace tailrace::jobs {

/// With a depth it is a plane, which every rank has whole. Else it is 3D, and each has a slab across y.
struct Chip {
  Grid grid;
  Slabs slabs;
  std::vector<std::uint8_t> fluid;  ///< 1 or 0, in the rank's slab
  geometry::Ports ports;
  std::optional<double> depth;
  bool boxed_tightly = false;     ///< so its walls, too, touch the sides
  std::optional<Vec3> lost = {};  ///< a place on a line of the mask that is too thin for the cells
};

/// Across y, since a chip is only a few layers deep. `weights` are the fluid cells of each layer, if they are known.
[[nodiscard]] Slabs cut_chip(const Communicator& all, Extent size, std::span<const std::int64_t> weights = {});

class ChipFile {
 public:
  /// Throws InputError, as does `sample`, which all ranks call.
  ChipFile(const MixerCase& c, const Device& device, Remarks& remarks);

  [[nodiscard]] const std::string& bytes() const { return *bytes_; }
  /// What the case asks for, or else what suits the file.
  [[nodiscard]] double cell() const { return cell_; }
  [[nodiscard]] Chip sample(double cell) const;

 private:
  void read_mask(Remarks& remarks);
  void read_stl(Remarks& remarks);
  [[nodiscard]] Grid grid_of(double cell) const;
  [[nodiscard]] Chip sample_mask(double cell) const;
  [[nodiscard]] std::optional<Vec3> find_lost(const Chip& chip) const;
  [[nodiscard]] bool may_be_mask() const;
  [[nodiscard]] Chip sample_stl(double cell) const;

  const MixerCase& case_;
  Device device_;
  std::shared_ptr<const std::string> bytes_;
  Box3 bounds_;
  double cell_ = 0;
  geometry::ShapePtr shape_;  ///< of an STL
  Extent pixels_;
  std::vector<float> lightness_;  ///< of a mask; the fluid's is not negative
};

}  // namespace tailrace::jobs
