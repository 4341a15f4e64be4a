#include "tailrace/geometry/regions.hpp"

namespace tailrace::geometry {

Regions::Regions(const Voxels& voxels, PerAxis<bool> periodic) : voxels_(voxels), cells_(voxels.grid().cells) {
  const Extent rows{cells_.y, cells_.z};
  for (std::int64_t row = 0; row < rows.count(); ++row) find_runs(cells_.cell(row * cells_.x), periodic[0]);
  for (std::int64_t row = 0; row < rows.count(); ++row) {
    for (const Cell step : {Cell{1, 0}, Cell{-1, 1}, Cell{0, 1}, Cell{1, 1}}) {
      Cell other = rows.cell(row) + step;
      for (int a = 0; a < 2; ++a) other[a] = periodic[a + 1] ? (other[a] + rows[a]) % rows[a] : other[a];
      if (rows.contains(other)) join_rows(cells_.cell(row * cells_.x), {0, step.x, step.y}, rows.index(other));
    }
  }
}

std::size_t Regions::at(Cell c) {
  std::size_t run = row_starts_[static_cast<std::size_t>(c.z) * cells_.y + c.y];
  while (runs_[run].end <= c.x) ++run;
  return root(run);
}

std::size_t Regions::root(std::size_t run) {
  while (runs_[run].parent != run) run = runs_[run].parent = runs_[runs_[run].parent].parent;
  return run;
}

void Regions::find_runs(Cell start, bool periodic) {
  const std::size_t first = runs_.size();
  for (Cell c = start; c.x < cells_.x; ++c.x) {
    if (voxels_.solid(c)) continue;
    const int begin = c.x;
    while (c.x + 1 < cells_.x && !(voxels_.near_wall(c) && voxels_.wall(c, {1}))) ++c.x;
    runs_.push_back({begin, c.x + 1, runs_.size()});
  }
  if (periodic && runs_.size() > first && runs_[first].begin == 0 && runs_.back().end == cells_.x)
    runs_.back().parent = first;
  row_starts_.push_back(runs_.size());
}

void Regions::join_rows(Cell start, Cell step, std::size_t other) {
  const std::size_t own = static_cast<std::size_t>(start.z) * cells_.y + start.y;
  std::size_t nearest = row_starts_[other];
  for (std::size_t a = row_starts_[own]; a < row_starts_[own + 1]; ++a) {
    while (nearest < row_starts_[other + 1] && runs_[nearest].end < runs_[a].begin) ++nearest;
    for (std::size_t b = nearest; b < row_starts_[other + 1] && runs_[b].begin <= runs_[a].end; ++b) {
      if (root(a) != root(b) && linked(start, step, runs_[a], runs_[b])) runs_[root(a)].parent = root(b);
    }
  }
}

bool Regions::linked(Cell start, Cell step, const Run& from, const Run& to) const {
  if (!cells_.contains(start + step)) return true;  // across a periodic side
  for (step.x = -1; step.x <= 1; ++step.x) {
    for (int x = std::max(from.begin, to.begin - step.x); x < std::min(from.end, to.end - step.x); ++x) {
      if (!voxels_.wall(start + Cell{x}, step)) return true;
    }
  }
  return false;
}

}  // namespace tailrace::geometry
