// Solves −∇²u = 1 over a port, with u = 0 on its walls at their true distance (Gibou et al. 2002).
#include <cmath>
#include <memory>
#include <numeric>
#include <unordered_map>

#include "tailrace/geometry/ports.hpp"

namespace tailrace::geometry {
namespace {

using Numbers = std::unordered_map<std::int64_t, int>;
using Vector = std::vector<double>;

/// A cell's row of the matrix: −1 for each neighbour.
struct Row {
  double to_walls = 0;
  std::vector<int> neighbors;

  [[nodiscard]] double diagonal() const { return to_walls + static_cast<double>(neighbors.size()); }
};

Row row_of(const Voxels& voxels, Cell c, int axis, const Numbers& numbers, PerSide<bool> walls,
           PerAxis<bool> periodic) {
  const Extent n = voxels.grid().cells;
  Row row;
  for (int side = 0; side < 2 * voxels.grid().dimensions; ++side) {
    const int a = side / 2;
    if (a == axis) continue;
    Cell end = c + side::outward(side);
    const bool leaves = !n.contains(end);
    if (leaves && !walls[side] && !periodic[a]) continue;
    const std::optional<WallHit> hit = voxels.wall(c, side::outward(side));
    end[a] = (end[a] + n[a]) % n[a];
    const auto neighbor = numbers.find(n.index(end));
    if (leaves ? periodic[a] && neighbor != numbers.end() : !hit) {
      row.neighbors.push_back(neighbor->second);
    } else {
      row.to_walls += 1 / std::clamp(hit ? hit->distance : 0.5, 1e-3, leaves ? 0.5 : 1);
    }
  }
  return row;
}

/// Conjugate gradients, scaled by the diagonal.
Vector solve(const std::vector<Row>& rows) {
  const std::size_t n = rows.size();
  const auto dot = [](const Vector& a, const Vector& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  Vector u(n), residual(n, 1), scaled(n), direction(n), image(n);
  double last = 1;
  for (std::size_t round = 0; round < 2 * n && dot(residual, residual) > 1e-16 * static_cast<double>(n); ++round) {
    for (std::size_t i = 0; i < n; ++i) scaled[i] = residual[i] / rows[i].diagonal();
    const double size = dot(residual, scaled);
    for (std::size_t i = 0; i < n; ++i) direction[i] = scaled[i] + size / last * direction[i];
    for (std::size_t i = 0; i < n; ++i) {
      image[i] = rows[i].diagonal() * direction[i];
      for (const int neighbor : rows[i].neighbors) image[i] -= direction[neighbor];
    }
    const double step = size / dot(direction, image);
    for (std::size_t i = 0; i < n; ++i) {
      u[i] += step * direction[i];
      residual[i] -= step * image[i];
    }
    last = size;
  }
  return u;
}

}  // namespace

std::function<double(Vec3)> developed_profile(const Voxels& voxels, const Port& port, PerSide<bool> walls,
                                              PerAxis<bool> periodic) {
  const Grid grid = voxels.grid();
  const int axis = port.side / 2, layer = port.cells[0][axis];
  const auto numbers = std::make_shared<Numbers>();
  for (const Cell c : port.cells) numbers->emplace(grid.cells.index(c), numbers->size());
  std::vector<Row> rows;
  rows.reserve(port.cells.size());
  for (const Cell c : port.cells) rows.push_back(row_of(voxels, c, axis, *numbers, walls, periodic));
  if (std::ranges::none_of(rows, [](const Row& row) { return row.to_walls > 0; })) return [](Vec3) { return 1.0; };

  return [=, speeds = std::make_shared<Vector>(solve(rows))](Vec3 point) {
    const Vec3 p = grid.locate(point);
    double sum = 0;
    for (int corner = 0; corner < 4; ++corner) {
      Cell c;
      c[axis] = layer;
      double weight = 1;
      for (int k = 0; k < 2; ++k) {
        const int a = (axis + 1 + k) % 3, size = grid.cells[a];
        c[a] = static_cast<int>(std::floor(p[a])) + (corner >> k & 1);
        weight *= 1 - std::abs(p[a] - c[a]);
        if (c[a] >= 0 && c[a] < size) continue;
        if (walls[2 * a + (c[a] < 0 ? 0 : 1)]) weight = -weight;  // an odd image is zero on the wall
        c[a] = periodic[a] ? (c[a] + size) % size : std::clamp(c[a], 0, size - 1);
      }
      const auto number = numbers->find(grid.cells.index(c));
      if (number != numbers->end()) sum += weight * (*speeds)[number->second];
    }
    return sum;
  };
}

}  // namespace tailrace::geometry
