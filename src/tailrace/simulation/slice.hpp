#pragma once

#include <string>
#include <vector>

#include "tailrace/report/frame.hpp"
#include "tailrace/simulation/simulation.hpp"

namespace tailrace::simulation {

/// A plane across one axis, as far as a view reaches. The other two axes point right and up, in their order.
/// A 2D case has one: across z.
class Slice {
 public:
  Slice(const Simulation& simulation, const Box3& view, int axis, Vec3 through);

  /// Pixels as cells in space.
  [[nodiscard]] const Grid& pixels() const { return pixels_; }
  [[nodiscard]] Vec2 flatten(Vec3 point) const { return {point[right_], point[up_]}; }
  /// "z = 0.2 m", or nothing in 2D.
  [[nodiscard]] std::string position() const;

  /// All ranks call it, and the first gets them.
  [[nodiscard]] std::vector<float> values(const Scalars& field) const;
  /// The share of each pixel that is solid.
  [[nodiscard]] const std::vector<float>& solid() const { return solid_; }
  /// `style` needs no view and no title.
  [[nodiscard]] report::FramePainter painter(report::FramePainter::Style style, bool with_solids = true) const;

 private:
  const Simulation& simulation_;
  int axis_, right_, up_;
  Box2 view_;
  Grid pixels_;
  std::vector<float> solid_;
};

}  // namespace tailrace::simulation
