#include "tailrace/geometry/interpolation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace tailrace::geometry {
namespace {

constexpr int terms = 10;
using Terms = std::array<double, terms>;

Terms monomials(Vec3 d) { return {1, d.x, d.y, d.z, d.x * d.x, d.y * d.y, d.z * d.z, d.x * d.y, d.y * d.z, d.z * d.x}; }

/// The first column of the inverse of a positive definite matrix.
Terms first_of_inverse(std::array<Terms, terms> matrix) {
  Terms column{1};
  for (int pivot = 0; pivot < terms; ++pivot) {
    for (int row = 0; row < terms; ++row) {
      if (row == pivot) continue;
      const double factor = matrix[row][pivot] / matrix[pivot][pivot];
      for (int k = 0; k < terms; ++k) matrix[row][k] -= factor * matrix[pivot][k];
      column[row] -= factor * column[pivot];
    }
  }
  for (int row = 0; row < terms; ++row) column[row] /= matrix[row][row];
  return column;
}

/// Moving least squares (Lancaster & Šalkauskas 1981), evaluated at `p`. Slopes and, more so, curvatures have a
/// small cost, so that they vanish where there are too few cells to tell them.
std::vector<WeightedCell> fitted(const std::vector<Cell>& cells, Vec3 p) {
  std::vector<WeightedCell> weights;
  std::array<Terms, terms> matrix{};
  for (int k = 1; k < terms; ++k) matrix[k][k] = k < 4 ? 1e-9 : 1e-4;
  for (const Cell c : cells) {
    const Vec3 d = as_vector(c) - p;
    const Terms m = monomials(d);
    weights.push_back({c, std::exp(-dot(d, d) / 3)});
    for (int k = 0; k < terms * terms; ++k)
      matrix[k / terms][k % terms] += weights.back().weight * m[k / terms] * m[k % terms];
  }
  const Terms column = first_of_inverse(matrix);
  for (auto& [cell, weight] : weights) {
    const Terms m = monomials(as_vector(cell) - p);
    weight *= std::inner_product(m.begin(), m.end(), column.begin(), 0.0);
  }
  return weights;
}

std::optional<Cell> nearest_fluid(const Voxels& voxels, Vec3 p) {
  const Cell first{static_cast<int>(std::lround(p.x)) - 1, static_cast<int>(std::lround(p.y)) - 1,
                   static_cast<int>(std::lround(p.z)) - 1};
  std::optional<Cell> nearest;
  for (int k = 0; k < 27; ++k) {
    const Cell c = first + Extent{3, 3, 3}.cell(k);
    if (!voxels.grid().cells.contains(c) || voxels.solid(c)) continue;
    if (!nearest || norm(as_vector(c) - p) < norm(as_vector(*nearest) - p)) nearest = c;
  }
  return nearest;
}

/// The cells near `p` that the fluid joins to `start`.
std::vector<Cell> connected_cells(const Voxels& voxels, Cell start, Vec3 p) {
  constexpr double reach = 3.6;
  std::vector<Cell> cells{start};
  for (std::size_t next = 0; next < cells.size(); ++next) {
    for (int side = 0; side < side::count; ++side) {
      const Cell c = cells[next], end = c + side::outward(side);
      if (norm(as_vector(end) - p) > reach || std::ranges::count(cells, end) > 0) continue;
      if (voxels.open(c, side::outward(side))) cells.push_back(end);
    }
  }
  return cells;
}

}  // namespace

Sampler sampler_at(const Voxels& voxels, Vec3 point) {
  const Grid& grid = voxels.grid();
  if (!grid.bounds().grown(1e-6 * grid.cell_size).contains(point) || voxels.buries(point)) return {point, {}};
  const Vec3 p = grid.locate(point);
  std::vector<WeightedCell> linear;
  bool blocked = false;
  for (int corner = 0; corner < 8; ++corner) {
    Cell c;
    double weight = 1;
    for (int a = 0; a < 3; ++a) {
      c[a] = static_cast<int>(std::floor(p[a])) + (corner >> a & 1);
      weight *= 1 - std::abs(p[a] - c[a]);
    }
    if (weight < 1e-9) continue;
    const bool fluid = grid.cells.contains(c) && !voxels.solid(c);
    blocked = blocked || !fluid || (!linear.empty() && !voxels.open(c, linear[0].cell + -c));
    if (fluid) linear.push_back({c, weight});
  }
  if (!blocked) return {point, linear};
  const std::optional<Cell> nearest = nearest_fluid(voxels, p);
  if (!nearest) return {point, {}};
  return {point, fitted(connected_cells(voxels, *nearest, p), p)};
}

std::vector<std::vector<WallPoint>> wall_points(const Voxels& voxels) {
  const Grid& grid = voxels.grid();
  std::vector<std::vector<WallPoint>> points(voxels.bodies());
  const auto look_around = [&](Cell c) {
    for (int side = 0; side < 2 * grid.dimensions; ++side) {
      const Cell step = side::outward(side);
      const std::optional<WallHit> hit = grid.cells.contains(c + step) ? voxels.wall(c, step) : std::nullopt;
      if (!hit) continue;
      Sampler sampler{grid.center(c) + hit->distance * grid.cell_size * as_vector(step), {{c, 1}}};
      if (voxels.open(c, -step)) sampler.cells = {{c, 1 + hit->distance}, {c + -step, -hit->distance}};
      // The links along an axis meet a wall in proportion to that component of its normal, and the squares sum to 1.
      const double length = norm(hit->normal);
      points[hit->body].push_back(
          {sampler, hit->normal, length > 0 ? std::abs(dot(hit->normal, as_vector(step))) / length : 1});
    }
  };
  const Extent n = voxels.slabs().size();
  for (std::int64_t first = 0; first < n.count(); first += n.x) {
    for (Cell c = voxels.slabs().origin() + n.cell(first); c.x < n.x; ++c.x) {
      if (voxels.near_wall(c) && !voxels.solid(c)) look_around(c);
    }
  }
  return points;
}

}  // namespace tailrace::geometry
