#include "tailrace/geometry/voxels.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace tailrace::geometry {
namespace {

/// In cell coordinates, and nudged so that no corner or edge of a drawn shape lies exactly on a centre or a link.
Outline in_cells(Outline outline, const Grid& grid) {
  constexpr Vec2 nudge{1.4142e-7, 0.5772e-7};
  for (Segment& s : outline) s = {grid.locate(s.from) + nudge, grid.locate(s.to) + nudge};
  return outline;
}

/// Calls `visit(line, point)` where `outline` crosses a lattice line along `step`, for the lines first…last.
/// Line k holds the points p with step × p = k.
template <class Visit>
void for_each_crossing(const Outline& outline, Vec2 step, int first, int last, Visit visit) {
  for (const Segment& s : outline) {
    const double a = cross(step, s.from), b = cross(step, s.to);
    const int begin = static_cast<int>(std::clamp(std::ceil(std::min(a, b)), 1.0 * first, last + 1.0));
    for (int line = begin; line <= last && line < std::max(a, b); ++line) {
      visit(line, s.from + (line - a) / (b - a) * (s.to - s.from));
    }
  }
}

/// Calls `visit(y, begin, end)` for each run of centres inside `outline`, which is in cell coordinates.
template <class Visit>
void for_each_run(const Outline& outline, Extent cells, Visit visit) {
  std::vector<std::vector<double>> rows(cells.y);
  for_each_crossing(outline, {1, 0}, 0, cells.y - 1, [&](int y, Vec2 p) { rows[y].push_back(p.x); });
  const auto next_center = [&](double x) { return static_cast<int>(std::clamp(std::ceil(x), 0.0, 1.0 * cells.x)); };
  for (int y = 0; y < cells.y; ++y) {
    std::ranges::sort(rows[y]);
    for (std::size_t i = 0; i + 1 < rows[y].size(); i += 2) {
      visit(y, next_center(rows[y][i]), next_center(rows[y][i + 1]));
    }
  }
}

}  // namespace

Voxels::Voxels(const Grid& grid) : grid_(grid), labels_(grid.cells.count()) {}

void Voxels::add(const Outline& outline, Walls walls) {
  if (bodies_ == body_bits) throw std::length_error("a grid holds at most 127 bodies");
  const Outline local = in_cells(outline, grid_);
  fill(local);
  if (walls == Walls::exact) {
    for (const Cell step : {Cell{1, 0}, Cell{0, 1}, Cell{1, 1}, Cell{1, -1}}) cut_links(local, step);
  }
  ++bodies_;
}

void Voxels::fill(const Outline& outline) {
  const Extent n = grid_.cells;
  for_each_run(outline, n, [&](int y, int begin, int end) {
    if (begin == end) return;
    for (int row = std::max(y - 1, 0); row <= std::min(y + 1, n.y - 1); ++row) {
      for (int x = std::max(begin - 1, 0); x <= std::min(end, n.x - 1); ++x) labels_[n.index({x, row})] |= near_bit;
    }
    std::fill_n(labels_.begin() + n.index({begin, y}), end - begin, bodies_ + 1);
  });
}

void Voxels::cut_links(const Outline& outline, Cell step) {
  const Extent n = grid_.cells;
  const Cell back{-step.x, -step.y};
  const int reach = n.x + n.y;
  for_each_crossing(outline, {1.0 * step.x, 1.0 * step.y}, -reach, reach, [&](int line, Vec2 p) {
    const double along = step.x != 0 ? p.x : p.y;
    if (std::abs(along) > reach) return;
    const int whole = static_cast<int>(std::floor(along));
    const Cell c = step.x != 0 ? Cell{whole, line + step.y * whole} : Cell{-line, whole};
    if (!n.contains(c) || !n.contains(c + step)) return;
    record(c, step, along - whole);
    record(c + step, back, 1 - (along - whole));
  });
}

void Voxels::record(Cell c, Cell step, double distance) {
  if (solid(c)) return;
  labels_[grid_.cells.index(c)] |= near_bit;
  const WallHit hit{bodies_, distance};
  const auto [entry, fresh] = hits_.try_emplace(link_key(c, step), hit);
  if (!fresh && distance < entry->second.distance) entry->second = hit;
}

std::optional<WallHit> Voxels::wall(Cell c, Cell step, Cell neighbor) const {
  if (const auto hit = hits_.find(link_key(c, step)); hit != hits_.end()) return hit->second;
  if (!solid(neighbor)) return std::nullopt;
  return WallHit{(labels_[grid_.cells.index(neighbor)] & body_bits) - 1, 0.5};
}

std::int64_t Voxels::solid_cells(int body) const {
  return std::ranges::count_if(labels_, [&](std::uint8_t label) { return (label & body_bits) == body + 1; });
}

std::int64_t Voxels::link_key(Cell c, Cell step) const {
  return (grid_.cells.index(c) * 3 + step.y + 1) * 3 + step.x + 1;
}

std::vector<float> coverage(const Outline& outline, const Grid& grid) {
  constexpr int samples = 4;
  const Grid fine{{grid.cells.x * samples, grid.cells.y * samples}, grid.cell_size / samples, grid.origin};
  std::vector<float> share(grid.cells.count());
  for_each_run(in_cells(outline, fine), fine.cells, [&](int y, int begin, int end) {
    for (int x = begin; x < end; ++x) share[grid.cells.index({x / samples, y / samples})] += 1.0F / (samples * samples);
  });
  return share;
}

}  // namespace tailrace::geometry
