// A picture of bodies and of a surface in a 3D field, seen from the front, a little upstream and above.
#pragma once

#include <vector>

#include "tailrace/geometry/shape.hpp"
#include "tailrace/report/frame.hpp"

namespace tailrace::report {

struct Scene {
  Box3 view;
  std::vector<geometry::ShapePtr> bodies;
  std::vector<geometry::ShapePtr> vessels;  ///< only their far walls are drawn

  /// Where `values`, on `grid`, pass `level`, in the colour of `tints`. Without values there is no such surface.
  Grid grid = {};
  std::vector<float> values = {}, tints = {};
  double level = 0;
};

/// The projection is parallel, so the frame's ruler holds. `style` needs no view.
[[nodiscard]] io::Image render(const Scene& scene, FramePainter::Style style, std::string_view caption, int threads);

}  // namespace tailrace::report
