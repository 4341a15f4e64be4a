#include "tailrace/flow/cuda/tiles.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace tailrace::flow::cuda {
namespace {

// Time is counted in rows of a clear tile. The figures were tuned on an H100.
constexpr double boundary_row_cost = 5;  ///< in a run that follows a boundary up the strip
constexpr double crossing_row_cost = 2;  ///< in a run that a boundary only crosses
constexpr double longest_tile = 256;
constexpr double fewest_rows = 4;

/// For each strip, whether each row has a boundary within the margin.
std::vector<std::vector<bool>> find_boundaries(const Links<D2Q9>& links, StripShape shape) {
  const Layout<D2Q9>& layout = links.layout;
  const Extent n = layout.cells;
  const int strips = (n.x + shape.width - 1) / shape.width;
  std::vector near(strips, std::vector<bool>(n.y));
  const auto mark = [&](int x_first, int x_last, int y) {
    const int first = std::max(x_first - shape.depth, 0), last = std::min(x_last + shape.depth, n.x - 1);
    const int bottom = std::max(y - shape.depth, 0), top = std::min(y + shape.depth, n.y - 1);
    if (first > last || bottom > top) return;
    for (int strip = first / shape.width; strip <= last / shape.width; ++strip) {
      std::fill(near[strip].begin() + bottom, near[strip].begin() + top + 1, true);
    }
  };
  for (int row = 0; row + 1 < std::ssize(links.row_starts); ++row) {
    for (std::int64_t i = links.row_starts[row]; i < links.row_starts[row + 1]; ++i) {
      mark(links.cut_cells[i].x, links.cut_cells[i].x, row - Layout<D2Q9>::halo);
    }
  }
  for (int y = 0; y < n.y; ++y) {
    if (layout.slip[side::left]) mark(0, 0, y);
    if (layout.slip[side::right]) mark(n.x - 1, n.x - 1, y);
  }
  if (layout.slip[side::bottom]) mark(0, n.x - 1, 0);
  if (layout.slip[side::top]) mark(0, n.x - 1, n.y - 1);
  return near;
}

/// Cuts each strip where it changes between clear and not. A clear run too short to pay for its margins is not cut out.
std::vector<PlannedTile> find_runs(const Links<D2Q9>& links, StripShape shape) {
  const Extent n = links.layout.cells;
  std::vector<PlannedTile> runs;
  int x = 0;
  for (const std::vector<bool>& near : find_boundaries(links, shape)) {
    for (int y = 0, end = 0; y < n.y; y = end) {
      end = static_cast<int>(std::find(near.begin() + y, near.end(), !near[y]) - near.begin());
      const bool clear = !near[y] && end - y >= 2 * shape.depth;
      if (y > 0 && !clear && !runs.back().clear) {
        runs.back().tile.y_end = end;
      } else {
        runs.push_back({{x, std::min(x + shape.width, n.x), y, end}, clear});
      }
    }
    x += shape.width;
  }
  return runs;
}

}  // namespace

std::vector<PlannedTile> plan_tiles(const Links<D2Q9>& links, StripShape shape, int warps) {
  const std::vector<PlannedTile> runs = find_runs(links, shape);
  const auto pieces = [&](const PlannedTile& run, double time) {
    const int height = run.tile.y_end - run.tile.y_begin;
    const double row_cost = height <= 2 * shape.depth + 2 ? crossing_row_cost : boundary_row_cost;
    const double rows = run.clear ? time - 2 * shape.depth : time / row_cost - shape.depth;
    return static_cast<int>(std::ceil(height / std::max(rows, fewest_rows)));
  };
  const auto count = [&](double time) {
    std::int64_t tiles = 0;
    for (const PlannedTile& run : runs) tiles += pieces(run, time);
    return tiles;
  };

  // The shortest tiles that need no more rounds of warps than the longest do.
  const std::int64_t slots = (count(longest_tile) + warps - 1) / warps * warps;
  double time = longest_tile;
  while (time > 2 * shape.depth + fewest_rows && count(time - 1) <= slots) --time;

  std::vector<PlannedTile> tiles;
  for (const PlannedTile& run : runs) {
    const std::int64_t n = pieces(run, time), rows = run.tile.y_end - run.tile.y_begin;
    for (int i = 0; i < n; ++i) {
      PlannedTile piece = run;
      piece.tile.y_begin = run.tile.y_begin + static_cast<int>(rows * i / n);
      piece.tile.y_end = run.tile.y_begin + static_cast<int>(rows * (i + 1) / n);
      tiles.push_back(piece);
    }
  }
  // Tiles of uncertain length start first; neighbours start together and find their overlap in the L2 cache.
  std::ranges::sort(tiles, {},
                    [](const PlannedTile& t) { return std::tuple(t.clear, t.tile.y_begin, t.tile.x_begin); });
  return tiles;
}

}  // namespace tailrace::flow::cuda
