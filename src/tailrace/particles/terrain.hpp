#pragma once

#include "tailrace/compute/buffer.hpp"
#include "tailrace/particles/settings.hpp"
#include "tailrace/particles/space.hpp"

namespace tailrace::particles {

/// Builds and owns a Space, and converts between its quanta and metres.
class Terrain {
 public:
  /// Throws InputError for a step that does not suit the flow.
  Terrain(const Device& device, const Vessel& vessel, double step);

  void set_flow(const FaceVelocities& flow);

  [[nodiscard]] const Space& space() const { return space_; }
  [[nodiscard]] double quantum() const { return quantum_; }
  [[nodiscard]] Vec3 corner() const { return corner_; }
  /// The nearest position in the box.
  [[nodiscard]] Point locate(Vec3 point) const;

 private:
  Device device_;
  Space space_;
  double step_, quantum_ = 1;
  Vec3 corner_;
  Buffer<Walls> walls_;
  Buffer<Lining> linings_;
  Buffer<CellFlow> flow_;
};

}  // namespace tailrace::particles
