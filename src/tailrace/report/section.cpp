#include "tailrace/report/section.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "tailrace/report/frame.hpp"

namespace tailrace::report {
namespace {

Box3 bounds(const mesh::Mesh& mesh, int first_face, int end_face) {
  Box3 box;
  for (int i = mesh.face_starts[first_face]; i < mesh.face_starts[end_face]; ++i)
    box.include(mesh.points[mesh.face_points[i]]);
  return box;
}

int axis_across(const mesh::Mesh& mesh, Vec3 size) {
  for (const mesh::Patch& patch : mesh.patches) {
    if (patch.kind != mesh::Patch::Kind::empty || patch.size == 0) continue;
    const Vec3 face = bounds(mesh, patch.start, patch.start + 1).size();
    for (int a = 0; a < 3; ++a) size[a] = face[a] < 1e-6 * largest(face) ? 0 : size[a];
  }
  int axis = 2;
  for (const int a : {1, 0}) axis = size[a] < 0.99 * size[axis] ? a : axis;
  return axis;
}

/// Where a row of pixels passes through a face of a cell.
struct Crossing {
  int cell, row;
  double x;
};

/// `ends` are where the face's edges meet the plane, in pixels.
void add_crossings(const mesh::Mesh& mesh, int face, std::span<const Vec2> ends, int rows,
                   std::vector<Crossing>& crossings) {
  for (std::size_t i = 0; i + 1 < ends.size(); i += 2) {
    const auto [a, b] = std::minmax(ends[i], ends[i + 1], [](Vec2 p, Vec2 q) { return p.y < q.y; });
    for (int row = std::max(static_cast<int>(std::ceil(a.y - 0.5)), 0); row + 0.5 < b.y && row < rows; ++row) {
      const double x = a.x + (row + 0.5 - a.y) / (b.y - a.y) * (b.x - a.x);
      crossings.push_back({mesh.owner[face], row, x});
      if (face < mesh.inner_faces()) crossings.push_back({mesh.neighbor[face], row, x});
    }
  }
}

}  // namespace

Section::Section(const mesh::Mesh& mesh) {
  const Box3 box = bounds(mesh, mesh.inner_faces(), mesh.faces());
  const int axis = axis_across(mesh, box.size()), right = axis == 0 ? 1 : 0, up = axis == 2 ? 1 : 2;
  // A little off the middle, where faces often lie.
  const double level = box.center()[axis] + 1e-5 * box.size()[axis];
  const Vec2 low{box.low[right], box.low[up]}, size{box.size()[right], box.size()[up]};
  view_ = {low, low + upper(size, {size.y / 12, size.x / 24})};
  caption_ = fmt::format("{} to the right, {} up; {} = {:.4g} m{}", "xyz"[right], "xyz"[up], "xyz"[axis],
                         box.center()[axis], size.x < size.y / 12 || size.y < size.x / 24 ? "; stretched" : "");
  const Extent pixels = FramePainter::pixels_of(view_).cells;

  std::vector<Crossing> crossings;
  std::vector<Vec2> ends;
  for (int face = 0; face < mesh.faces(); ++face) {
    const std::span<const int> points = mesh.points_of(face);
    ends.clear();
    for (std::size_t i = 0; i < points.size(); ++i) {
      const auto [first, second] = std::minmax(points[i], points[(i + 1) % points.size()]);
      const Vec3 a = mesh.points[first], b = mesh.points[second];
      if ((a[axis] < level) == (b[axis] < level)) continue;
      const Vec3 p = a + (level - a[axis]) / (b[axis] - a[axis]) * (b - a);
      ends.push_back({(p[right] - low.x) / size.x * pixels.x, (p[up] - low.y) / size.y * pixels.y});
    }
    add_crossings(mesh, face, ends, pixels.y, crossings);
  }
  std::ranges::sort(crossings, {}, [](const Crossing& c) { return std::tuple(c.cell, c.row, c.x); });
  cells_.assign(pixels.count(), -1);
  for (std::size_t i = 0; i + 1 < crossings.size(); i += 2) {
    const Crossing &from = crossings[i], &to = crossings[i + 1];
    for (int x = std::max(static_cast<int>(std::ceil(from.x - 0.5)), 0); x + 0.5 < to.x && x < pixels.x; ++x)
      cells_[pixels.index({x, from.row})] = from.cell;
  }
}

io::Image Section::paint(std::span<const double> values, const std::string& title, const std::string& quantity,
                         const std::string& when) const {
  double low = infinity, high = -infinity;
  for (const int cell : cells_) {
    if (cell >= 0) low = std::min(low, values[cell]), high = std::max(high, values[cell]);
  }
  if (low > high) low = high = 0;
  // The labels cannot tell the values of a very narrow range apart.
  const double least = low == 0 && high == 0 ? 1 : std::max(1e-3 * std::abs(low), 1e-30);
  FramePainter::Style style = covering(low, std::max(high, low + least), quantity, sequential);
  style.view = view_, style.title = title;
  std::vector<Color> colors(cells_.size(), ink);
  for (std::size_t i = 0; i < colors.size(); ++i) {
    if (cells_[i] >= 0) colors[i] = style.colors(static_cast<float>((values[cells_[i]] - style.middle) / style.range));
  }
  return FramePainter(style).paint(colors, when + "; " + caption_);
}

}  // namespace tailrace::report
