#include "tailrace/channels/shear.hpp"

#include <array>
#include <cmath>

namespace tailrace::channels {
namespace {

/// Of the staircase that a wall face belongs to, along the axis `across`.
double slope_of(const Passages& passages, Cell c, int side, int across) {
  // Follows the tread both ways. Only one that ends in a step up and in a step down is part of a slope.
  int length = 1, rise = 0;
  for (const int way : {2 * across, 2 * across + 1}) {
    const Cell step = side::outward(way);
    Cell at = c;
    for (int i = 1; i < Passages::sight && passages.leads_on(at, way) && !passages.leads_on(at + step, side); ++i)
      at = at + step, ++length;
    const int end = !passages.leads_on(at, way) ? 1 : passages.leads_on(at + step, side) ? -1 : 0;
    rise += way % 2 == 0 ? end : -end;
  }
  if (std::abs(rise) < 2) return 0;
  if (length > 1) return 1.0 / length;
  // A tread of one cell belongs to a steep slope, which the height of its riser shows.
  const int way = 2 * across + (rise > 0 ? 0 : 1);
  int height = 1;
  const Cell back = side::outward(side ^ 1);
  for (Cell at = c; height < 8 && passages.leads_on(at, side ^ 1) && !passages.leads_on(at + back, way); at = at + back)
    ++height;
  return height;
}

}  // namespace

double wall_area(const Passages& passages, int cell, int side) {
  const Cell c = passages.host_space().view().cell(cell);
  Vec3 normal;
  for (int a = 0; a < passages.sides() / 2; ++a) normal[a] = a == side / 2 ? 1 : slope_of(passages, c, side, a);
  return 1 / norm(normal);
}

WallShear wall_shear(const Passages& passages, std::span<const float> velocity, std::optional<double> depth) {
  const Voxels faces = passages.host_faces();
  std::array<std::vector<float>, 3> components;
  for (int a = 0; a < 3; ++a) components[a] = passages.with_ghosts(velocity.subspan(faces.face(0, a)));
  const auto without = [&](int axis, int cell) {
    Vec3 u;
    for (int a = 0; a < 3; ++a) u[a] = a == axis ? 0 : components[a][cell];
    return u;
  };
  // Beside a side wall, a depth-averaged flow rises as 1 − exp(−y/δ). This is its slope over the first cell's mean.
  const double layer = depth.value_or(1) / std::sqrt(10.0);
  const double side_factor = 1.2 / (layer * (1 + layer * std::expm1(-1 / layer)));

  WallShear shear{.of_cells = std::vector<float>(faces.cells)};
  double area = 0;
  const auto add = [&](int cell, double rate, double its_area) {
    shear.mean += rate * its_area, area += its_area, shear.top = std::max(shear.top, rate);
    shear.of_cells[cell] = std::max(shear.of_cells[cell], static_cast<float>(rate));
  };
  for (int cell = 0; cell < faces.cells; ++cell) {
    if (depth) add(cell, 6 * norm(without(2, cell)) / *depth, 2);
    // The steps of a slope bear together what its smaller area does, and the flow along it crosses their axes.
    double force = 0, wall = 0;
    for (int side = 0; side < faces.sides; ++side) {
      if (faces.neighbor(cell, side) != Voxels::wall) continue;
      const double part = wall_area(passages, cell, side);
      const int axis = part < 1 ? -1 : side / 2;
      const int second = faces.neighbor(cell, side ^ 1);
      const Vec3 first = without(axis, cell);
      // The slope of the parabola that has the means of the first two cells.
      force +=
          depth ? side_factor * norm(first) : norm(second >= 0 ? 3.5 * first - 0.5 * without(axis, second) : 6 * first);
      wall += part;
    }
    if (wall == 0) continue;
    wall = std::max(wall, std::sqrt(0.5));  // less is a step that a port has cut short
    add(cell, force / wall, depth.value_or(1) * wall);
  }
  const Communicator& all = passages.ranks();
  shear.mean = all.total(shear.mean) / all.total(area), shear.top = all.most(shear.top);
  return shear;
}

}  // namespace tailrace::channels
