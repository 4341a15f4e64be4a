#include "tailrace/simulation/slice.hpp"

#include <fmt/format.h>

#include <cmath>

#include "tailrace/grid/slab_fields.hpp"

namespace tailrace::simulation {

Slice::Slice(const Simulation& simulation, const Box3& view, int axis, Vec3 through)
    : simulation_(simulation),
      axis_(axis),
      right_(axis == 0 ? 1 : 0),
      up_(axis == 2 ? 1 : 2),
      view_{flatten(view.low), flatten(view.high)},
      pixels_(simulation.description().grid) {
  const Grid flat = report::FramePainter::pixels_of(view_);
  pixels_.cell_size = flat.cell_size;
  pixels_.cells[right_] = flat.cells.x;
  pixels_.cells[up_] = flat.cells.y;
  pixels_.cells[axis] = 1;
  pixels_.origin = view.low;
  pixels_.origin[axis] = through[axis] - flat.cell_size * pixels_.half_cell()[axis];
  std::vector<geometry::ShapePtr> shapes;
  for (const Solid& solid : simulation.description().solids) shapes.push_back(solid.shape);
  solid_ = geometry::coverage(shapes, pixels_);
}

std::string Slice::position() const {
  const double at = pixels_.center({})[axis_];
  return pixels_.dimensions == 2
             ? ""
             : fmt::format("{} = {:.3g} m", "xyz"[axis_], std::abs(at) < 1e-3 * pixels_.cell_size ? 0 : at);
}

std::vector<float> Slice::values(const Scalars& field) const {
  return resample(simulation_.device(), field, simulation_.domain().slabs, simulation_.description().grid, pixels_);
}

report::FramePainter Slice::painter(report::FramePainter::Style style, bool with_solids) const {
  style.view = view_;
  style.title = simulation_.description().name;
  report::FramePainter painter(style);
  if (with_solids) painter.set_solid(solid_);
  return painter;
}

}  // namespace tailrace::simulation
