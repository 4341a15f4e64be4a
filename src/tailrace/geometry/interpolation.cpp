#include "tailrace/geometry/interpolation.hpp"

#include <cmath>

namespace tailrace::geometry {
namespace {

/// The least-squares plane through `cells`, evaluated at `p`.
std::vector<WeightedCell> fitted_plane(const std::vector<Cell>& cells, Vec2 p) {
  const auto count = static_cast<double>(cells.size());
  const auto position = [](Cell c) { return Vec2{1.0 * c.x, 1.0 * c.y}; };
  Vec2 mean;
  for (const Cell c : cells) mean = mean + position(c) / count;
  double xx = 1e-9, xy = 0, yy = 1e-9;  // cells in one line then give no slope across it
  for (const Cell c : cells) {
    const Vec2 d = position(c) - mean;
    xx += d.x * d.x;
    xy += d.x * d.y;
    yy += d.y * d.y;
  }
  const Vec2 offset = p - mean;
  const Vec2 lever = Vec2{yy * offset.x - xy * offset.y, xx * offset.y - xy * offset.x} / (xx * yy - xy * xy);
  std::vector<WeightedCell> weights;
  weights.reserve(cells.size());
  for (const Cell c : cells) weights.push_back({c, 1 / count + dot(lever, position(c) - mean)});
  return weights;
}

}  // namespace

std::vector<WeightedCell> interpolation_weights(const Voxels& voxels, Vec2 point) {
  if (!voxels.grid().bounds().contains(point)) return {};
  const Vec2 p = voxels.grid().locate(point);
  const Cell low{static_cast<int>(std::floor(p.x)), static_cast<int>(std::floor(p.y))};
  const auto fluid = [&](Cell c) { return voxels.grid().cells.contains(c) && !voxels.solid(c); };

  std::vector<WeightedCell> bilinear;
  bool blocked = false;
  for (const Cell corner : {Cell{0, 0}, Cell{1, 0}, Cell{0, 1}, Cell{1, 1}}) {
    const Cell c = low + corner;
    const double weight = (1 - std::abs(p.x - c.x)) * (1 - std::abs(p.y - c.y));
    if (weight < 1e-9) continue;
    blocked = blocked || !fluid(c);
    if (fluid(c)) bilinear.push_back({c, weight});
  }
  if (!blocked || bilinear.empty()) return bilinear;

  std::vector<Cell> around;
  for (int y = -1; y <= 2; ++y) {
    for (int x = -1; x <= 2; ++x) {
      if (fluid(low + Cell{x, y})) around.push_back(low + Cell{x, y});
    }
  }
  return fitted_plane(around, p);
}

}  // namespace tailrace::geometry
