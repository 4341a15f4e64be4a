#include <cmath>

#include "tailrace/compute/buffer.hpp"
#include "tailrace/compute/launch.hpp"
#include "tailrace/grid/field.hpp"

namespace tailrace {
namespace {

/// The mean of several linearly interpolated samples inside each target cell.
struct Resample {
  View<const float> values;
  Grid source, target;
  Extent taps;
  View<float> out;

  [[nodiscard]] KERNEL float interpolate(Vec3 p) const {
    Cell low, high;
    float share[3];
    UNROLLED
    for (int a = 0; a < 3; ++a) {
      const double inside = std::clamp(p[a], 0.0, values.size[a] - 1.0);
      low[a] = static_cast<int>(inside);
      high[a] = std::min(low[a] + 1, values.size[a] - 1);
      share[a] = static_cast<float>(inside - low[a]);
    }
    const auto row = [&](int y, int z) {
      return (1 - share[0]) * values[{low.x, y, z}] + share[0] * values[{high.x, y, z}];
    };
    const auto layer = [&](int z) { return (1 - share[1]) * row(low.y, z) + share[1] * row(high.y, z); };
    return share[2] == 0 ? layer(low.z) : (1 - share[2]) * layer(low.z) + share[2] * layer(high.z);
  }

  KERNEL void operator()(Cell c) const {
    const double step = target.cell_size / source.cell_size / std::max(taps.x, taps.y);
    const Vec3 first = source.locate(target.center(c)) - 0.5 * step * (as_vector(taps) - Vec3{1, 1, 1});
    float sum = 0;
    for (Cell tap; tap.z < taps.z; ++tap.z) {
      for (tap.y = 0; tap.y < taps.y; ++tap.y) {
        for (tap.x = 0; tap.x < taps.x; ++tap.x) sum += interpolate(first + step * as_vector(tap));
      }
    }
    out[c] = sum / static_cast<float>(taps.count());
  }
};

struct Gather {
  View<const float> values;
  const Cell* cells;
  float* out;
  KERNEL void operator()(Cell index) const { out[index.x] = values[cells[index.x]]; }
};

}  // namespace

std::vector<float> resample(const Device& device, View<const float> values, const Grid& source, const Grid& target) {
  Buffer<float> out(device, target.cells.count());
  const int along = static_cast<int>(std::ceil(target.cell_size / source.cell_size - 1e-9));
  Extent taps;
  for (int a = 0; a < 3; ++a) taps[a] = target.cells[a] == 1 ? 1 : std::max(along, 1);
  for_each(device, target.cells, Resample{values, source, target, taps, {out.data(), target.cells}});
  return out.download();
}

std::vector<float> gather(const Device& device, View<const float> values, std::span<const Cell> cells) {
  const Buffer<Cell> asked(device, cells);
  Buffer<float> out(device, cells.size());
  for_each(device, {static_cast<int>(cells.size())}, Gather{values, asked.data(), out.data()});
  return out.download();
}

}  // namespace tailrace
