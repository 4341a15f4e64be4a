#include <algorithm>
#include <cmath>

#include "tailrace/compute/buffer.hpp"
#include "tailrace/compute/launch.hpp"
#include "tailrace/grid/field.hpp"

namespace tailrace {
namespace {

/// The mean of several linearly interpolated samples inside each target cell. It adds those that lie above the layers
/// from `begin` to `end`.
struct Resample {
  View<const float> values;  ///< of the whole box, but its data start at layer `begin`
  int begin, end;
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
    low.z -= begin, high.z -= begin;
    const auto row = [&](int y, int z) {
      return (1 - share[0]) * values[{low.x, y, z}] + share[0] * values[{high.x, y, z}];
    };
    const auto layer = [&](int z) { return (1 - share[1]) * row(low.y, z) + share[1] * row(high.y, z); };
    return share[2] == 0 ? layer(low.z) : (1 - share[2]) * layer(low.z) + share[2] * layer(high.z);
  }

  [[nodiscard]] KERNEL Vec3 place(Cell c, Cell tap) const {
    const double step = target.cell_size / source.cell_size / std::max(taps.x, taps.y);
    return source.locate(target.center(c)) - 0.5 * step * (as_vector(taps) - Vec3{1, 1, 1}) + step * as_vector(tap);
  }
  [[nodiscard]] KERNEL int layer_below(Vec3 p) const {
    return static_cast<int>(std::clamp(p.z, 0.0, values.size.z - 1.0));
  }

  KERNEL void operator()(Cell c) const {
    float sum = out[c];
    bool last = false;
    for (int z = 0; z < taps.z; ++z) {
      const int layer = layer_below(place(c, {0, 0, z}));
      if (layer < begin || layer >= end) continue;
      last = z == taps.z - 1;
      for (Cell tap{0, 0, z}; tap.y < taps.y; ++tap.y) {
        for (tap.x = 0; tap.x < taps.x; ++tap.x) sum += interpolate(place(c, tap));
      }
    }
    out[c] = last ? sum / static_cast<float>(taps.count()) : sum;
  }
};

/// Takes the cells that lie in `values`, which start at layer `begin`.
struct Gather {
  View<const float> values;
  int begin;
  const Cell* cells;
  float* out;
  KERNEL void operator()(Cell index) const {
    const Cell c = cells[index.x] + Cell{0, 0, -begin};
    if (values.size.contains(c)) out[index.x] = values[c];
  }
};

}  // namespace

std::vector<float> resample(const Device& device, const Scalars& values, const Grid& source, const Grid& target) {
  Buffer<float> out(device, target.cells.count());
  const int along = static_cast<int>(std::ceil(target.cell_size / source.cell_size - 1e-9));
  Extent taps;
  for (int a = 0; a < 3; ++a) taps[a] = target.cells[a] == 1 ? 1 : std::max(along, 1);
  Resample kernel{{nullptr, values.size}, 0, 0, source, target, taps, {out.data(), target.cells}};
  const int top = kernel.layer_below(kernel.place({0, 0, target.cells.z - 1}, {0, 0, taps.z - 1}));
  for (kernel.begin = kernel.layer_below(kernel.place({}, {})); kernel.begin <= top; kernel.begin = kernel.end) {
    const int held = std::min({kernel.begin + values.most_layers, top + 2, values.size.z});
    kernel.end = held == values.size.z ? held : held - 1;
    kernel.values.data = values.layers(kernel.begin, held);
    for_each(device, target.cells, kernel);
  }
  return out.download();
}

std::vector<float> gather(const Device& device, const Scalars& values, std::span<const Cell> cells) {
  if (cells.empty()) return {};
  const Buffer<Cell> asked(device, cells);
  Buffer<float> out(device, cells.size());
  const auto [low, high] = std::ranges::minmax(cells, {}, &Cell::z);
  for (int begin = low.z; begin <= high.z; begin += values.most_layers) {
    const Extent size{values.size.x, values.size.y, std::min(values.most_layers, high.z + 1 - begin)};
    for_each(device, {static_cast<int>(cells.size())},
             Gather{{values.layers(begin, begin + size.z), size}, begin, asked.data(), out.data()});
  }
  return out.download();
}

void copy(const Device& device, std::span<float> to, const Scalars& values, std::int64_t first) {
  const std::int64_t layer = values.size.index({0, 0, 1}), last = first + std::ssize(to);
  for (std::int64_t at = first; at < last;) {
    const int begin = values.size.cell(at).z,
              end = std::min(begin + values.most_layers, values.size.cell(last - 1).z + 1);
    const std::int64_t count = std::min(end * layer, last) - at;
    copy(device, &to[at - first], values.layers(begin, end) + (at - begin * layer), count);
    at += count;
  }
}

}  // namespace tailrace
