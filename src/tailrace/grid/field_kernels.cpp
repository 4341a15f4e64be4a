#include <cmath>

#include "tailrace/compute/buffer.hpp"
#include "tailrace/compute/launch.hpp"
#include "tailrace/grid/field.hpp"

namespace tailrace {
namespace {

/// The mean of taps × taps bilinear samples inside each target cell.
struct Resample {
  View<const float> values;
  Grid source, target;
  int taps;
  View<float> out;

  [[nodiscard]] KERNEL float interpolate(Vec2 p) const {
    const Extent n = values.size;
    const double x = std::clamp(p.x, 0.0, n.x - 1.0), y = std::clamp(p.y, 0.0, n.y - 1.0);
    const Cell low{static_cast<int>(x), static_cast<int>(y)};
    const Cell high{std::min(low.x + 1, n.x - 1), std::min(low.y + 1, n.y - 1)};
    const auto s = static_cast<float>(x - low.x), t = static_cast<float>(y - low.y);
    return (1 - t) * ((1 - s) * values[low] + s * values[{high.x, low.y}]) +
           t * ((1 - s) * values[{low.x, high.y}] + s * values[high]);
  }

  KERNEL void operator()(Cell c) const {
    const double step = target.cell_size / source.cell_size / taps;
    const Vec2 first = source.locate(target.center(c)) - 0.5 * step * (taps - 1) * Vec2{1, 1};
    float sum = 0;
    for (int j = 0; j < taps; ++j) {
      for (int i = 0; i < taps; ++i) sum += interpolate(first + Vec2{step * i, step * j});
    }
    out[c] = sum / static_cast<float>(taps * taps);
  }
};

}  // namespace

std::vector<float> resample(const Device& device, View<const float> values, const Grid& source, const Grid& target) {
  Buffer<float> out(device, target.cells.count());
  const int taps = static_cast<int>(std::ceil(target.cell_size / source.cell_size));
  for_each(device, target.cells, Resample{values, source, target, taps, {out.data(), target.cells}});
  return out.download();
}

}  // namespace tailrace
