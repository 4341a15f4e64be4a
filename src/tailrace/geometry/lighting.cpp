// The picture is cut into tiles. The background is the brightest large set of plain tiles that small steps join; a
// body's edge is a large step, so its inside, however wide, is never taken for a shadow.
#include "tailrace/geometry/lighting.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

namespace tailrace::geometry {
namespace {

constexpr std::array<Cell, 4> tile_steps{{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}};

float quantile(std::vector<float>& values, double share) {
  const auto at = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, at);
  return *at;
}

struct Tiles {
  static constexpr float largest_step = 0.08F;

  int edge;  ///< in pixels
  Extent size;
  std::vector<float> level;  ///< 0 where a tile is not plain

  explicit Tiles(const Drawing& drawing)
      : edge(std::max(4, std::max(drawing.size.x, drawing.size.y) / 64)),
        size{drawing.size.x / edge, drawing.size.y / edge} {
    if (size.count() == 0) return;
    const int stride = (edge + 15) / 16;
    std::vector<float> spreads, samples;
    for (std::int64_t i = 0; i < size.count(); ++i) {
      const Cell corner{edge * size.cell(i).x, edge * size.cell(i).y};
      samples.clear();
      for (int y = 0; y < edge; y += stride) {
        for (int x = 0; x < edge; x += stride) samples.push_back(drawing.grey[drawing.size.index(corner + Cell{x, y})]);
      }
      level.push_back(quantile(samples, 0.55));
      spreads.push_back(quantile(samples, 0.85) - quantile(samples, 0.25));
    }
    const float noise = quantile(samples = spreads, 0.5);
    for (std::size_t i = 0; i < level.size(); ++i) {
      if (spreads[i] > std::min(2.5F * noise + 6, 0.25F * level[i])) level[i] = 0;
    }
  }

  /// The plain tiles that are joined to `start`, also across a line a few tiles thick.
  [[nodiscard]] std::vector<std::int64_t> joined_to(std::int64_t start, std::vector<bool>& seen) const {
    constexpr int widest_line = 5;
    std::vector found{start};
    seen[start] = true;
    for (std::size_t next = 0; next < found.size(); ++next) {
      const float own = level[found[next]];
      for (const Cell step : tile_steps) {
        Cell c = size.cell(found[next]) + step;
        for (int k = 0; k <= widest_line && size.contains(c); ++k, c = c + step) {
          const std::int64_t i = size.index(c);
          if (seen[i] || std::abs(level[i] - own) > largest_step * std::max(level[i], own)) continue;
          seen[i] = true;
          found.push_back(i);
        }
      }
    }
    return found;
  }

  /// Weighted by brightness, so that a sheet counts for more than the table that it lies on.
  [[nodiscard]] std::vector<std::int64_t> background() const {
    std::vector<bool> seen(level.size());
    std::vector<std::int64_t> best;
    double most = 0;
    for (std::int64_t start = 0; start < size.count(); ++start) {
      if (seen[start] || level[start] == 0) continue;
      std::vector<std::int64_t> found = joined_to(start, seen);
      double weight = 0;
      for (const std::int64_t i : found) weight += level[i] * level[i];
      if (weight > most) most = weight, best = std::move(found);
    }
    return best;
  }

  /// The plain tiles that are as bright as the `light` there, and all that are joined to them. A wide line cuts those
  /// off from the rest of the background.
  [[nodiscard]] std::vector<std::int64_t> as_bright_as(const Tiles& light) const {
    std::vector<bool> seen(level.size());
    std::vector<std::int64_t> all;
    for (std::int64_t i = 0; i < size.count(); ++i) {
      if (seen[i] || std::abs(level[i] - light.level[i]) > largest_step * light.level[i]) continue;
      std::ranges::copy(joined_to(i, seen), std::back_inserter(all));
    }
    return all;
  }

  /// Replaces the levels of all but the `known` tiles by a smooth surface through those.
  void interpolate(const std::vector<std::int64_t>& known) {
    std::vector<bool> reached(level.size());
    for (const std::int64_t i : known) reached[i] = true;
    std::vector<std::int64_t> order = known;
    const auto for_each_neighbor = [&](std::int64_t i, auto visit) {
      for (const Cell step : tile_steps) {
        if (const Cell c = size.cell(i) + step; size.contains(c)) visit(size.index(c));
      }
    };
    for (std::size_t next = 0; next < order.size(); ++next) {
      for_each_neighbor(order[next], [&](std::int64_t i) {
        if (!reached[i]) reached[i] = true, level[i] = level[order[next]], order.push_back(i);
      });
    }
    for (int sweep = 0; sweep < 200; ++sweep) {
      for (const std::int64_t i : std::span(order).subspan(known.size())) {
        float sum = 0, count = 0;
        for_each_neighbor(i, [&](std::int64_t other) { sum += level[other], ++count; });
        level[i] = sum / count;
      }
    }
  }

  /// Linear between the tiles' centres.
  [[nodiscard]] float at(Cell pixel) const {
    const auto place = [&](int axis) {
      return std::clamp((static_cast<float>(pixel[axis]) + 0.5F) / static_cast<float>(edge) - 0.5F, 0.0F,
                        static_cast<float>(size[axis] - 1));
    };
    const float x = place(0), y = place(1);
    const int left = static_cast<int>(x), right = std::min(left + 1, size.x - 1), low = static_cast<int>(y);
    const auto mix = [](float a, float b, float share) { return a + share * (b - a); };
    const auto along = [&](int row) {
      return mix(level[size.index({left, row})], level[size.index({right, row})], x - static_cast<float>(left));
    };
    return mix(along(low), along(std::min(low + 1, size.y - 1)), y - static_cast<float>(low));
  }
};

}  // namespace

bool even_out_light(Drawing& drawing) {
  constexpr float dimmest = 48;  // a darker background shows more noise than light
  Tiles tiles(drawing);
  const std::vector<std::int64_t> background = tiles.background();
  if (std::ssize(background) < std::max<std::int64_t>(tiles.size.count() / 10, 16)) return false;
  std::vector<float> levels(background.size());
  std::ranges::transform(background, levels.begin(), [&](std::int64_t i) { return tiles.level[i]; });
  const float bright = quantile(levels, 0.95);
  if (bright < dimmest || quantile(levels, 0.05) > 0.9F * bright) return false;
  Tiles first_guess = tiles;
  first_guess.interpolate(background);
  tiles.interpolate(tiles.as_bright_as(first_guess));
  for (int y = 0; y < drawing.size.y; ++y) {
    for (int x = 0; x < drawing.size.x; ++x) {
      float& grey = drawing.grey[drawing.size.index({x, y})];
      grey = std::min(grey * bright / tiles.at({x, y}), 255.0F);
    }
  }
  return true;
}

}  // namespace tailrace::geometry
