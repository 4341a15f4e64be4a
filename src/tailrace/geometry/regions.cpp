#include "tailrace/geometry/regions.hpp"

namespace tailrace::geometry {

Regions::Regions(const Voxels& voxels, PerAxis<bool> periodic) : cells_(voxels.grid().cells) {
  const Extent rows{cells_.y, cells_.z};
  for (std::int64_t row = 0; row < rows.count(); ++row) {
    const std::size_t first = runs_.size();
    for (Cell c = cells_.cell(row * cells_.x); c.x < cells_.x; ++c.x) {
      if (voxels.solid(c)) continue;
      const int begin = c.x;
      while (c.x < cells_.x && !voxels.solid(c)) ++c.x;
      runs_.push_back({begin, c.x, runs_.size()});
    }
    if (periodic[0] && runs_.size() > first && runs_[first].begin == 0 && runs_.back().end == cells_.x) {
      runs_.back().parent = first;
    }
    row_starts_.push_back(runs_.size());
  }
  for (std::int64_t row = 0; row < rows.count(); ++row) {
    for (const Cell step : {Cell{1, 0}, Cell{-1, 1}, Cell{0, 1}, Cell{1, 1}}) {
      Cell other = rows.cell(row) + step;
      for (int a = 0; a < 2; ++a) other[a] = periodic[a + 1] ? (other[a] + rows[a]) % rows[a] : other[a];
      if (rows.contains(other)) join_rows(row, rows.index(other));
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

void Regions::join_rows(std::size_t first, std::size_t second) {
  for (std::size_t a = row_starts_[first], b = row_starts_[second];
       a < row_starts_[first + 1] && b < row_starts_[second + 1];) {
    if (runs_[a].begin <= runs_[b].end && runs_[b].begin <= runs_[a].end) runs_[root(a)].parent = root(b);
    ++(runs_[a].end < runs_[b].end ? a : b);
  }
}

}  // namespace tailrace::geometry
