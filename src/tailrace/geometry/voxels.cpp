#include "tailrace/geometry/voxels.hpp"

#include <algorithm>
#include <cmath>
#include <span>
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

  /// The cells that both hold.
  [[nodiscard]] Block within(const Block& other) const {
    Block both;
    for (int a = 0; a < 3; ++a) {
      both.low[a] = std::max(low[a], other.low[a]);
      both.size[a] = std::max(std::min(low[a] + size[a], other.low[a] + other.size[a]) - both.low[a], 0);
    }
    return both;
  }

  template <class Visit>
  void for_each_row(Visit visit) const {
    for (int z = 0; z < size.z; ++z) {
      for (int y = 0; y < size.y; ++y) visit(low + Cell{0, y, z});
    }
  }
};

/// Halves `block` until its parts are single cells, for `by_surface`, or lie more than `margin` cells from the surface.
/// Of those, it hands the ones inside the shape to `inside`. It leaves out all that is not `wanted`.
template <class Inside, class BySurface>
void survey(const Shape& shape, const Grid& grid, Block block, const Block& wanted, double margin, Inside inside,
            BySurface by_surface) {
  if (block.within(wanted).size.count() == 0) return;
  const Vec3 span = as_vector(block.size) - Vec3::all(1);
  const Vec3 middle = sample_point(grid, block.low) + 0.5 * grid.cell_size * span;
  if (!shape.near(middle, grid.cell_size * (0.5 * norm(span) + margin))) {
    if (shape.contains(middle)) inside(block.within(wanted));
    return;
  }
  if (block.size.count() == 1) return by_surface(block.low);
  int axis = 0;
  while (span[axis] < largest(span)) ++axis;
  Block first = block, second = block;
  first.size[axis] /= 2;
  second.low[axis] += first.size[axis];
  second.size[axis] -= first.size[axis];
  survey(shape, grid, first, wanted, margin, inside, by_surface);
  survey(shape, grid, second, wanted, margin, inside, by_surface);
}

/// Every survey of a cell starts from the same block, so that its label does not depend on what else is wanted.
int block_edge(const Grid& grid) { return grid.dimensions == 3 ? 32 : 256; }

Block block_around(const Grid& grid, Cell c) {
  const int edge = block_edge(grid);
  return Block{{c.x / edge * edge, c.y / edge * edge, c.z / edge * edge}, {edge, edge, edge}}.within({{}, grid.cells});
}

double longest_link(const Grid& grid) { return 1.001 * std::sqrt(grid.dimensions); }

/// The layers from `first` to `end` along an axis, as far as the grid has them.
Block layers_of(const Grid& grid, int axis, int first, int end) {
  Block block{{}, grid.cells};
  block.low[axis] = first, block.size[axis] = end - first;
  return block.within({{}, grid.cells});
}

void cover(const Shape& shape, const Grid& slice, std::vector<float>& share) {
  constexpr int samples = 4;
  const Extent n = slice.cells;
  const Vec3 across = Vec3::unit(n.x == 1 && n.z > 1 ? 1 : 0), up = Vec3::unit(n.z > 1 ? 2 : 1);
  const auto fill = [&](const Block& part) {
    part.for_each_row([&](Cell start) { std::fill_n(&share[n.index(start)], part.size.x, 1); });
  };
  survey(shape, slice, {{}, n}, {{}, n}, 0.6, fill, [&](Cell c) {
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
}

}  // namespace

Voxels::Voxels(const Grid& grid, Slabs slabs, int threads)
    : grid_(grid), slabs_(std::move(slabs)), threads_(threads), bins_(grid) {
  const auto patch = [&](int axis, int first, int end) {
    const Block block = layers_of(grid, axis, first, end);
    return Patch{block.low, block.size, std::vector<std::uint8_t>(block.size.count())};
  };
  const int margin = grid.dimensions == 3 ? 4 : 25;  // the links of a flow's deepest halo
  slab_ = patch(slabs_.axis(), slabs_.begin() - margin, slabs_.end() + margin);
  for (int a = 0; a < grid.dimensions && slab_.size != grid.cells; ++a) {
    const int depth = a == slabs_.axis() ? margin : 1;
    sides_.push_back(patch(a, 0, depth));
    sides_.push_back(patch(a, grid.cells[a] - depth, grid.cells[a]));
  }
}

std::int64_t Voxels::mark(const Shape& shape, Patch& patch) const {
  const int edge = block_edge(grid_);
  const Cell first = block_around(grid_, patch.low).low;
  Extent blocks;
  for (int a = 0; a < 3; ++a) blocks[a] = (patch.low[a] + patch.size[a] - first[a] - 1) / edge + 1;
  std::int64_t cells = 0;
#pragma omp parallel for num_threads(threads_) schedule(dynamic) reduction(+ : cells) if (blocks.count() > 1)
  for (std::int64_t index = 0; index < blocks.count(); ++index) {
    const Cell place = blocks.cell(index);
    const Block block = block_around(grid_, first + Cell{edge * place.x, edge * place.y, edge * place.z});
    const auto fill = [&](const Block& part) {
      part.for_each_row([&](Cell start) {
        const int own = slabs_.owns(start) ? 1 : 0;
        for (std::uint8_t& label : std::span(&patch.labels[patch.index(start)], part.size.x)) {
          cells += (label & solid_bit) == 0 ? own : 0;
          label |= solid_bit;
        }
      });
    };
    survey(shape, grid_, block, {patch.low, patch.size}, longest_link(grid_), fill, [&](Cell c) {
      patch.labels[patch.index(c)] |= near_bit;
      if (shape.contains(sample_point(grid_, c))) fill({c, {1}});
    });
  }
  return cells;
}

std::uint8_t Voxels::distant_label(Cell c) const {
  for (const Patch& side : sides_) {
    if (side.holds(c)) return side.labels[side.index(c)];
  }
  std::uint8_t label = 0;
  for (const Body& body : bodies_) {
    const auto fill = [&](const Block& /*part*/) { label |= solid_bit; };
    survey(*body.shape, grid_, block_around(grid_, c), {c, {1}}, longest_link(grid_), fill, [&](Cell /*cell*/) {
      label |= near_bit;
      if (body.shape->contains(sample_point(grid_, c))) label |= solid_bit;
    });
  }
  return label;
}

void Voxels::add(ShapePtr shape, Walls walls) {
  for (Patch& side : sides_) mark(*shape, side);
  const std::int64_t cells = slabs_.ranks().total(mark(*shape, slab_));
  const Box3 bounds = shape->bounds().grown(2 * grid_.cell_size);
  // A vessel is solid all round its surface.
  bins_.add(bodies(), shape->contains(bounds.high) ? grid_.bounds() : bounds);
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
  for (const int b : bins_.around(from)) {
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
  const Vec3 point = sample_point(grid_, c);
  const std::span<const int> nearby = bins_.around(point);
  for (const int b : nearby) {
    if (b == nearby.back() || bodies_[b].shape->contains(point)) return b;
  }
  return 0;
}

std::vector<float> coverage(const std::vector<ShapePtr>& shapes, const Grid& slice) {
  std::vector<float> shares(slice.cells.count());
  for (const ShapePtr& shape : shapes) cover(*shape, slice, shares);
  for (float& share : shares) share = std::min(share, 1.0F);
  return shares;
}

}  // namespace tailrace::geometry
