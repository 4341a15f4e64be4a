#include "tailrace/geometry/regions.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace tailrace::geometry {

Regions::Regions(const Voxels& voxels, PerAxis<bool> periodic) : voxels_(voxels), cells_(voxels.grid().cells) {
  const Slabs& slabs = voxels.slabs();
  const bool ring = periodic[slabs.axis()];
  const Extent rows{cells_.y, cells_.z};
  const std::int64_t first = cells_.index(slabs.origin()) / cells_.x, own = slabs.size().count() / cells_.x;
  const std::int64_t held = own + (slabs.neighbor(1, ring) ? slabs.layers(1).count() / cells_.x : 0);
  for (std::int64_t row = first; row < first + held; ++row)
    find_runs(cells_.cell(row % rows.count() * cells_.x), periodic[0]);
  for (std::int64_t row = first; row < first + own; ++row) {
    for (const Cell step : {Cell{1, 0}, Cell{-1, 1}, Cell{0, 1}, Cell{1, 1}}) {
      Cell other = rows.cell(row) + step;
      for (int a = 0; a < 2; ++a) other[a] = periodic[a + 1] ? (other[a] + rows[a]) % rows[a] : other[a];
      if (!rows.contains(other)) continue;
      const std::size_t other_row = row_of({0, other.x, other.y});
      if (other_row + 1 < row_starts_.size()) join_rows(cells_.cell(row * cells_.x), {0, step.x, step.y}, other_row);
    }
  }
  join_slabs(ring);
}

std::size_t Regions::at(Cell c) {
  std::size_t found = 0;
  if (voxels_.slabs().owns(c)) {
    std::size_t run = row_starts_[row_of(c)];
    while (runs_[run].end <= c.x) ++run;
    found = region(part(run));
  }
  return voxels_.slabs().ranks().total(found);
}

std::size_t Regions::row_of(Cell c) const {
  return (cells_.index(c + -voxels_.slabs().origin()) + cells_.count()) % cells_.count() / cells_.x;
}

std::size_t Regions::part(std::size_t run) {
  const Communicator& all = voxels_.slabs().ranks();
  return root(run) * all.size() + all.rank();
}

std::size_t Regions::region(std::size_t part) const {
  for (auto next = joined_.find(part); next != joined_.end(); next = joined_.find(part)) part = next->second;
  return part;
}

// A slab's first layer is also held by the rank before, which finds the same runs in it.
void Regions::join_slabs(bool periodic) {
  const Slabs& slabs = voxels_.slabs();
  std::vector<std::vector<std::size_t>> given(slabs.ranks().size());
  if (const std::optional<int> next = slabs.neighbor(1, periodic)) {
    for (std::size_t run = row_starts_[slabs.size().count() / cells_.x]; run < runs_.size(); ++run)
      given[*next].push_back(part(run));
  }
  std::vector<std::array<std::size_t, 2>> pairs;
  for (const std::vector<std::size_t>& parts : slabs.ranks().deal(given)) {
    for (std::size_t run = 0; run < parts.size(); ++run) pairs.push_back({parts[run], part(run)});
  }
  std::ranges::sort(pairs);
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  for (const auto& [one, other] : slabs.ranks().joined(pairs)) {
    const auto [low, high] = std::minmax({region(one), region(other)});
    if (low != high) joined_[high] = low;
  }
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
  const std::size_t own = row_of(start);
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
