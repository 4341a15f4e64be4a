#include "tailrace/geometry/voxels.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tailrace::geometry {
namespace {

/// A cell's centre, nudged so that no corner, edge or face of a drawn shape lies exactly on it or along a link.
Vec3 sample_point(const Grid& grid, Cell c) {
  constexpr Vec3 nudge{1.4142e-7, 0.5772e-7, 0.3010e-7};
  return grid.center(c) - grid.cell_size * nudge;
}

struct Block {
  Cell low;
  Extent size;

  template <class Visit>
  void for_each_row(Visit visit) const {
    for (int z = 0; z < size.z; ++z) {
      for (int y = 0; y < size.y; ++y) visit(low + Cell{0, y, z});
    }
  }
};

/// Halves `block` until its parts are single cells, for `by_surface`, or lie more than `margin` cells from the surface.
/// Of those, it hands the ones inside the shape to `inside`.
template <class Inside, class BySurface>
void survey(const Shape& shape, const Grid& grid, Block block, double margin, Inside inside, BySurface by_surface) {
  const Vec3 span = as_vector(block.size) - Vec3::all(1);
  const Vec3 middle = sample_point(grid, block.low) + 0.5 * grid.cell_size * span;
  if (!shape.near(middle, grid.cell_size * (0.5 * norm(span) + margin))) {
    if (shape.contains(middle)) inside(block);
    return;
  }
  if (block.size.count() == 1) return by_surface(block.low);
  int axis = 0;
  while (span[axis] < largest(span)) ++axis;
  Block first = block, second = block;
  first.size[axis] /= 2;
  second.low[axis] += first.size[axis];
  second.size[axis] -= first.size[axis];
  survey(shape, grid, first, margin, inside, by_surface);
  survey(shape, grid, second, margin, inside, by_surface);
}

}  // namespace

Voxels::Voxels(const Grid& grid, int threads) : grid_(grid), threads_(threads), labels_(grid.cells.count()) {}

void Voxels::add(ShapePtr shape, Walls walls) {
  const Extent n = grid_.cells;
  const int edge = grid_.dimensions == 3 ? 32 : 256;
  const Extent blocks{(n.x - 1) / edge + 1, (n.y - 1) / edge + 1, (n.z - 1) / edge + 1};
  const double longest_link = 1.001 * std::sqrt(grid_.dimensions);
  std::int64_t cells = 0;
#pragma omp parallel for num_threads(threads_) schedule(dynamic) reduction(+ : cells) if (blocks.count() > 1)
  for (std::int64_t index = 0; index < blocks.count(); ++index) {
    Block block;
    for (int a = 0; a < 3; ++a) {
      block.low[a] = edge * blocks.cell(index)[a];
      block.size[a] = std::min(edge, n[a] - block.low[a]);
    }
    const auto fill = [&](const Block& part) {
      part.for_each_row([&](Cell start) {
        for (std::uint8_t& label : std::span(&labels_[n.index(start)], part.size.x)) {
          cells += (label & solid_bit) == 0 ? 1 : 0;
          label |= solid_bit;
        }
      });
    };
    survey(*shape, grid_, block, longest_link, fill, [&](Cell c) {
      labels_[n.index(c)] |= near_bit;
      if (shape->contains(sample_point(grid_, c))) fill({c, {1}});
    });
  }
  const Box3 bounds = shape->bounds().grown(2 * grid_.cell_size);
  bodies_.push_back({std::move(shape), bounds, walls, cells});
}

std::int64_t Voxels::fluid_cells() const {
  std::int64_t cells = grid_.cells.count();
  for (const Body& body : bodies_) cells -= body.cells;
  return cells;
}

std::optional<WallHit> Voxels::wall(Cell c, Cell step) const {
  const Cell end = c + step;
  const bool in_grid = grid_.cells.contains(end);
  if (step == Cell{} || !near_wall(c) || (in_grid && !near_wall(end))) return std::nullopt;
  // Both ends ask the same question, and so get the same answer.
  const bool forward = 9 * step.z + 3 * step.y + step.x > 0;
  const Vec3 from = sample_point(grid_, forward ? c : end), to = sample_point(grid_, forward ? end : c);
  std::optional<WallHit> hit;
  for (int b = 0; b < bodies(); ++b) {
    const Body& body = bodies_[b];
    if (body.walls != Walls::exact || !body.bounds.contains(from)) continue;
    const Passage passage = body.shape->passage(from, to);
    const double distance = forward ? passage.first : 1 - passage.last;
    if (passage && (!hit || distance < hit->distance)) hit = {b, distance, passage.normal};
  }
  if (!hit && in_grid && solid(end)) return WallHit{body_at(end)};
  return hit;
}

bool Voxels::buries(Vec3 point) const {
  return std::ranges::any_of(bodies_, [&](const Body& body) {
    return body.shape->contains(point) && !body.shape->near(point, grid_.cell_size / 4);
  });
}

int Voxels::body_at(Cell c) const {
  int body = 0;
  while (body + 1 < bodies() && !bodies_[body].shape->contains(sample_point(grid_, c))) ++body;
  return body;
}

std::vector<float> coverage(const Shape& shape, const Grid& slice) {
  constexpr int samples = 4;
  const Extent n = slice.cells;
  const Vec3 across = Vec3::unit(n.x == 1 && n.z > 1 ? 1 : 0), up = Vec3::unit(n.z > 1 ? 2 : 1);
  std::vector<float> share(n.count());
  const auto fill = [&](const Block& part) {
    part.for_each_row([&](Cell start) { std::fill_n(&share[n.index(start)], part.size.x, 1); });
  };
  survey(shape, slice, {{}, n}, 0.6, fill, [&](Cell c) {
    // A short passage costs far less than asking whether each sample is inside.
    const Vec3 middle = sample_point(slice, c);
    const bool inside = shape.contains(middle);
    for (int j = 0; j < samples; ++j) {
      for (int i = 0; i < samples; ++i) {
        const Vec3 offset = ((i + 0.5) / samples - 0.5) * across + ((j + 0.5) / samples - 0.5) * up;
        const Passage passage = shape.passage(middle, middle + slice.cell_size * offset);
        if (inside != (passage.first == passage.last)) share[n.index(c)] += 1.0F / (samples * samples);
      }
    }
  });
  return share;
}

}  // namespace tailrace::geometry
