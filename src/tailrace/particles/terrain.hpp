#pragma once

#include <limits>
#include <vector>

#include "tailrace/compute/buffer.hpp"
#include "tailrace/particles/settings.hpp"
#include "tailrace/particles/territory.hpp"

namespace tailrace::particles {

/// Builds and owns a Space, and converts between its quanta and metres.
/// A rank holds the cells of its slab and of a margin. All ranks call the functions that are not const.
class Terrain {
 public:
  /// How far from where it was a molecule can look at a cell, without the flow. In quanta.
  struct Reach {
    double each_step = 0;
    double once = 0;  ///< between two migrations
  };

  /// Without the vessel's flow.
  Terrain(const Device& device, const Vessel& vessel, double step);

  /// Before the flow is set.
  void set_reach(Reach reach);
  /// Takes that of this rank's slab. Throws InputError for a step that does not suit it.
  void set_flow(const FaceVelocities& flow);

  [[nodiscard]] const Space& space() const { return space_; }
  [[nodiscard]] const Territory& territory() const { return territory_; }
  /// The steps that can follow a migration, before a molecule could leave the margin.
  [[nodiscard]] int safe_steps() const { return safe_steps_; }
  [[nodiscard]] double quantum() const { return quantum_; }
  [[nodiscard]] Vec3 corner() const { return corner_; }
  /// The nearest position in the box.
  [[nodiscard]] Point locate(Vec3 point) const;

 private:
  void divide();
  /// `drift` is the most cells that the flow carries a molecule across the slabs in a step.
  void fit_margin(double drift);
  /// Of the slab, on the host.
  [[nodiscard]] std::vector<Walls> own_walls() const;
  /// Fills `to` with the values of this slab, and those of its margin from the other ranks.
  template <class T>
  void hold(std::vector<T> own, Buffer<T>& to) const;

  Device device_;
  Slabs slabs_;
  Space space_;
  Territory territory_;
  double step_, quantum_ = 1;
  Vec3 corner_;
  Reach reach_;
  int margin_ = 0, safe_steps_ = std::numeric_limits<int>::max();
  int first_, last_;  ///< the layers that are held, which may go on through a periodic side
  Buffer<std::int32_t> cuts_;
  Buffer<Walls> walls_;
  Buffer<Lining> linings_;
  Buffer<CellFlow> flow_;
};

}  // namespace tailrace::particles
