#include "tailrace/mesh/numbering.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <queue>
#include <tuple>
#include <utility>

namespace tailrace::mesh {
namespace {

constexpr int tile_cells = 4096, color_cells = 128;

struct Placed {
  float at[3];
  int cell;
};

/// Halves the cells across their longest extent until at most `most` are together, and sorts those row by row.
void bisect(std::span<Placed> cells, std::size_t most) {
  if (cells.size() <= most)
    return void(std::ranges::sort(cells, {}, [](const Placed& p) { return std::tuple(p.at[2], p.at[1], p.at[0]); }));
  Box3 box;
  for (const Placed& p : cells) box.include({p.at[0], p.at[1], p.at[2]});
  int axis = 2;
  for (const int a : {1, 0}) axis = box.size()[a] > 1.01 * box.size()[axis] ? a : axis;
  const std::size_t half = cells.size() / 2;
  // Ties are broken by the other coordinates, so that a cut through a layer of cells leaves it in two pieces.
  const auto key = [axis](const Placed& p) {
    return std::tuple(p.at[axis], p.at[(axis + 1) % 3], p.at[(axis + 2) % 3]);
  };
  std::ranges::nth_element(cells, cells.begin() + static_cast<std::ptrdiff_t>(half), {}, key);
#pragma omp task if (half > tile_cells)
  bisect(cells.first(half), most);
  bisect(cells.subspan(half), most);
}

/// The ends of the groups that `bisect` makes.
void add_ends(int begin, int end, int most, std::vector<int>& ends) {
  if (end - begin <= most) return ends.push_back(end);
  add_ends(begin, begin + (end - begin) / 2, most, ends);
  add_ends(begin + (end - begin) / 2, end, most, ends);
}

std::vector<int> in_compact_groups(const Geometry& geometry, int most, int threads) {
  std::vector<Placed> placed(geometry.mesh.cells);
  for (int cell = 0; cell < geometry.mesh.cells; ++cell) {
    placed[cell].cell = cell;
    for (int a = 0; a < 3; ++a)
      placed[cell].at[a] = static_cast<float>(geometry.centers[cell][a] - geometry.mesh.points[0][a]);
  }
#pragma omp parallel num_threads(threads)
#pragma omp single
  bisect(placed, most);
  std::vector<int> cells(placed.size());
  std::ranges::transform(placed, cells.begin(), &Placed::cell);
  return cells;
}

/// Greedy, breadth first, which needs two colours wherever two will do. Neighbours that are no nodes do not count.
std::vector<int> color(std::span<const int> starts, std::span<const int> neighbors) {
  constexpr int unseen = -2, queued = -1;
  std::vector<int> colors(starts.size() - 1, unseen), queue, taken_near;
  queue.reserve(colors.size());
  for (std::size_t seed = 0, next = 0; seed < colors.size(); ++seed) {
    if (colors[seed] == unseen) colors[seed] = queued, queue.push_back(static_cast<int>(seed));
    for (; next < queue.size(); ++next) {
      const int node = queue[next];
      for (const int other : neighbors.subspan(starts[node], starts[node + 1] - starts[node])) {
        if (other < 0 || other >= std::ssize(colors)) continue;
        if (colors[other] == unseen) colors[other] = queued, queue.push_back(other);
        if (colors[other] >= 0) taken_near[colors[other]] = node;
      }
      const auto free = std::ranges::find_if(taken_near, [&](int near) { return near != node; });
      colors[node] = static_cast<int>(free - taken_near.begin());
      if (free == taken_near.end()) taken_near.push_back(-1);
    }
  }
  return colors;
}

/// Orders the cells of one tile: each after those that feed it, and otherwise from corner to corner.
class TileOrder {
 public:
  /// `places` says where each cell of the mesh stands in the list of which `cells` is the part from `begin` on.
  /// Ghosts stand at −1.
  TileOrder(const Geometry& geometry, std::span<const double> flux, std::span<const int> places,
            std::span<const int> cells, int begin)
      : faces_(geometry.cell_faces), flux_(flux), places_(places), cells_(cells), begin_(begin), keys_(cells.size()) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const Vec3 center = geometry.centers[cells[i]];
      keys_[i] = {center.x + center.y + center.z, static_cast<int>(i)};
      for (int k = faces_.starts[cells[i]]; k < faces_.starts[cells[i] + 1]; ++k)
        faint_ = std::max(faint_, 1e-6 * std::abs(flux[faces_.halves[k].face()]));
    }
  }

  /// For each cell: one more than the highest level among the neighbours that come before it.
  [[nodiscard]] std::vector<int> levels() const {
    std::vector<int> level(cells_.size(), -1), waiting(cells_.size());
    std::priority_queue<Key, std::vector<Key>, std::greater<>> ready;
    for (const auto& [key, i] : keys_)
      for_neighbors(i, [&](int other, bool feeds) { waiting[other] += feeds ? 1 : 0; });
    for (const Key& key : keys_) {
      if (waiting[key.second] == 0) ready.push(key);
    }
    std::vector<Key> reserve = keys_;  // to break into a closed loop of the flow
    std::ranges::sort(reserve);
    for (std::size_t next = 0; next < reserve.size();) {
      if (ready.empty()) ready.push(reserve[next++]);
      const int i = ready.top().second;
      ready.pop();
      if (level[i] >= 0) continue;
      int highest = -1;
      for_neighbors(i, [&](int other, bool feeds) {
        highest = std::max(highest, level[other]);
        if (feeds && --waiting[other] == 0) ready.push(keys_[other]);
      });
      level[i] = highest + 1;
    }
    return level;
  }

 private:
  using Key = std::pair<double, int>;

  template <class Visit>
  void for_neighbors(int i, Visit visit) const {
    for (int k = faces_.starts[cells_[i]]; k < faces_.starts[cells_[i] + 1]; ++k) {
      const int other = faces_.beyond[k] < 0 ? -1 : places_[faces_.beyond[k]] - begin_;
      if (other < 0 || other >= std::ssize(cells_) || other == i) continue;
      visit(other, (faces_.halves[k].flipped() ? -1 : 1) * flux_[faces_.halves[k].face()] > faint_);
    }
  }

  const CellFaces& faces_;
  std::span<const double> flux_;
  std::span<const int> places_, cells_;
  int begin_;
  std::vector<Key> keys_;
  double faint_ = 0;  ///< a flux that is too small to set an order
};

/// The tiles of each phase and stage.
using Stages = std::map<std::pair<int, int>, std::vector<Tile>>;

void list_stages(const Stages& stages, Numbering& result) {
  result.stage_starts = {0};
  for (const auto& [turn, tiles] : stages) {
    result.phase_starts.resize(turn.first + 1, static_cast<int>(result.stage_starts.size()) - 1);
    result.tiles.insert(result.tiles.end(), tiles.begin(), tiles.end());
    result.stage_starts.push_back(static_cast<int>(result.tiles.size()));
  }
  result.phase_starts.push_back(static_cast<int>(stages.size()));
}

/// Sorts each group of cells by phase and by `level_of` a cell, and makes a tile of each phase of the group, or of each
/// of its levels. Within its phase, a tile's stage is what `stage_of(group, level)` says.
template <class StageOf>
Numbering arrange(std::vector<int> cells, std::span<const int> bounds, std::span<const int> phases,
                  std::span<const int> level_of, bool whole, StageOf stage_of) {
  const auto phase_of = [&](int cell) { return phases.empty() ? 0 : phases[cell]; };
  Numbering result;
  Stages stages;
  for (std::size_t group = 0; group + 1 < bounds.size(); ++group) {
    std::vector<std::array<int, 4>> sorted;
    for (int i = bounds[group]; i < bounds[group + 1]; ++i)
      sorted.push_back({phase_of(cells[i]), level_of[cells[i]], i, cells[i]});
    std::ranges::sort(sorted);
    std::ranges::transform(sorted, cells.begin() + bounds[group],
                           [](const std::array<int, 4>& each) { return each[3]; });
    for (int i = bounds[group]; i < bounds[group + 1]; ++i) {
      std::vector<Tile>& tiles = stages[{phase_of(cells[i]), stage_of(group, level_of[cells[i]])}];
      const bool new_phase = i == bounds[group] || phase_of(cells[i]) != phase_of(cells[i - 1]);
      if (new_phase || level_of[cells[i]] != level_of[cells[i - 1]]) {
        const int level = static_cast<int>(result.level_starts.size());
        if (new_phase || !whole) tiles.push_back({i, i, level, level});
        result.level_starts.push_back(i);
        ++tiles.back().end_level;
      }
      ++tiles.back().end;
    }
  }
  result.level_starts.push_back(bounds.back());
  list_stages(stages, result);
  result.old_cells = std::move(cells);
  return result;
}

Numbering by_colors(const Geometry& geometry, std::span<const int> phases, int threads) {
  const std::vector<int> colors = color(geometry.cell_faces.starts, geometry.cell_faces.beyond);
  const int group = color_cells * (colors.empty() ? 1 : std::ranges::max(colors) + 1);
  std::vector<int> bounds;
  for (int begin = 0; begin < geometry.mesh.cells; begin += group) bounds.push_back(begin);
  bounds.push_back(geometry.mesh.cells);
  return arrange(in_compact_groups(geometry, 16, threads), bounds, phases, colors, false,
                 [](std::size_t, int c) { return c; });
}

Numbering downstream(const Geometry& geometry, std::span<const double> flux, std::span<const int> phases, int threads) {
  const CellFaces& faces = geometry.cell_faces;
  const std::vector<int> cells = in_compact_groups(geometry, tile_cells, threads);
  std::vector<int> bounds{0}, places(cells.size() + geometry.mesh.ghosts.size(), -1), levels(cells.size());
  add_ends(0, geometry.mesh.cells, tile_cells, bounds);
  for (int i = 0; i < geometry.mesh.cells; ++i) places[cells[i]] = i;

  std::vector<std::vector<int>> touching(bounds.size() - 1);
#pragma omp parallel for num_threads(threads) schedule(dynamic)
  for (std::size_t tile = 0; tile < touching.size(); ++tile) {
    const std::span own(cells.begin() + bounds[tile], cells.begin() + bounds[tile + 1]);
    const std::vector<int> found = TileOrder(geometry, flux, places, own, bounds[tile]).levels();
    for (std::size_t i = 0; i < own.size(); ++i) {
      levels[own[i]] = found[i];
      for (int k = faces.starts[own[i]]; k < faces.starts[own[i] + 1]; ++k) {
        const int place = faces.beyond[k] < 0 ? -1 : places[faces.beyond[k]];
        if (place < 0 || (place >= bounds[tile] && place < bounds[tile + 1])) continue;
        const auto other = static_cast<int>(std::ranges::upper_bound(bounds, place) - bounds.begin()) - 1;
        if (std::ranges::count(touching[tile], other) == 0) touching[tile].push_back(other);
      }
    }
  }
  std::vector<int> starts{0}, neighbors;
  for (const std::vector<int>& others : touching) {
    neighbors.insert(neighbors.end(), others.begin(), others.end());
    starts.push_back(static_cast<int>(neighbors.size()));
  }
  const std::vector<int> stages = color(starts, neighbors);
  return arrange(cells, bounds, phases, levels, true, [&](std::size_t tile, int) { return stages[tile]; });
}

}  // namespace

Numbering renumber(const Geometry& geometry, Ordering ordering, std::span<const double> flux, int threads,
                   std::span<const int> phases) {
  return ordering == Ordering::colors ? by_colors(geometry, phases, threads)
                                      : downstream(geometry, flux, phases, threads);
}

}  // namespace tailrace::mesh
