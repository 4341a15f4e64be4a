#include <algorithm>
#include <cmath>

#include "tailrace/compute/buffer.hpp"
#include "tailrace/compute/launch.hpp"
#include "tailrace/grid/slab_fields.hpp"

namespace tailrace {
namespace {

/// The sum of several linearly interpolated samples inside each target cell. It adds those that lie above the layers
/// from `begin` to `end`. Cells outside `values` count as zero, so that the sums of all slabs add up.
struct Resample {
  View<const float> values;
  Cell first;  ///< of `values`, in the source
  int begin, end;
  Grid source, target;
  Extent taps;
  View<float> out;
  Cell corner;  ///< of `out`, in the target

  [[nodiscard]] KERNEL float interpolate(Vec3 p) const {
    Cell low, high;
    float share[3];
    UNROLLED
    for (int a = 0; a < 3; ++a) {
      const double inside = std::clamp(p[a], 0.0, source.cells[a] - 1.0);
      low[a] = static_cast<int>(inside);
      high[a] = std::min(low[a] + 1, source.cells[a] - 1);
      share[a] = static_cast<float>(inside - low[a]);
    }
    low = low + -first, high = high + -first;
    const auto row = [&](int y, int z) {
      if (!values.size.contains({0, y, z})) return 0.0F;
      return (1 - share[0]) * values[{low.x, y, z}] + share[0] * values[{high.x, y, z}];
    };
    const auto layer = [&](int z) { return (1 - share[1]) * row(low.y, z) + share[1] * row(high.y, z); };
    return share[2] == 0 ? layer(low.z) : (1 - share[2]) * layer(low.z) + share[2] * layer(high.z);
  }

  [[nodiscard]] KERNEL Vec3 place(Cell c, Cell tap) const {
    const double step = target.cell_size / source.cell_size / std::max(taps.x, taps.y);
    return source.locate(target.center(c)) - 0.5 * step * (as_vector(taps) - Vec3{1, 1, 1}) + step * as_vector(tap);
  }
  [[nodiscard]] KERNEL int layer_below(Vec3 p, int axis) const {
    return static_cast<int>(std::clamp(p[axis], 0.0, source.cells[axis] - 1.0));
  }
  /// The layers of the source below the first and the last samples of a layer of the target.
  [[nodiscard]] int lowest(int axis, int at) const { return layer_below(place({at, at, at}, {}), axis); }
  [[nodiscard]] int highest(int axis, int at) const {
    return layer_below(place({at, at, at}, {taps.x - 1, taps.y - 1, taps.z - 1}), axis);
  }

  KERNEL void operator()(Cell index) const {
    const Cell c = corner + index;
    float sum = out[index];
    for (int z = 0; z < taps.z; ++z) {
      const int layer = layer_below(place(c, {0, 0, z}), 2);
      if (layer < begin || layer >= end) continue;
      for (Cell tap{0, 0, z}; tap.y < taps.y; ++tap.y) {
        for (tap.x = 0; tap.x < taps.x; ++tap.x) sum += interpolate(place(c, tap));
      }
    }
    out[index] = sum;
  }
};

/// Narrows `kernel.out` to the cells of the target that a rank's slab counts towards.
void aim_at(Resample& kernel, const Slabs& slabs, int rank) {
  const int axis = slabs.axis();
  int low = 0, high = kernel.target.cells[axis];
  while (low < high && kernel.highest(axis, low) + 1 < slabs.begin(rank)) ++low;
  while (low < high && kernel.lowest(axis, high - 1) >= slabs.end(rank)) --high;
  kernel.corner[axis] = low, kernel.out.size[axis] = high - low;
}

/// What `values`, which start at `origin`, add to the cells that `kernel` is aimed at.
std::vector<float> sum_samples(const Device& device, Resample kernel, const Scalars& values, Cell origin) {
  if (kernel.out.size.count() == 0) return {};
  Buffer<float> out(device, kernel.out.size.count());
  kernel.out.data = out.data();
  const int end = origin.z + values.size.z, top = std::min(kernel.highest(2, kernel.target.cells.z - 1), end - 1);
  for (kernel.begin = std::max(kernel.lowest(2, 0), origin.z - 1); kernel.begin <= top; kernel.begin = kernel.end) {
    const int first = std::max(kernel.begin, origin.z), held = std::min({first + values.most_layers, top + 2, end});
    kernel.end = held == end ? held : held - 1;
    kernel.first = {0, origin.y, first};
    kernel.values = {values.layers(first - origin.z, held - origin.z), {values.size.x, values.size.y, held - first}};
    for_each(device, kernel.out.size, kernel);
  }
  return out.download();
}

void add_box(View<float> whole, Cell corner, View<const float> box) {
  for (std::int64_t first = 0; first < box.size.count(); first += box.size.x) {
    float* row = &whole[corner + box.size.cell(first)];
    for (int x = 0; x < box.size.x; ++x) row[x] += box.data[first + x];
  }
}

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
  return resample(device, values, Slabs(source.cells), source, target);
}

std::vector<float> resample(const Device& device, const Scalars& values, const Slabs& slabs, const Grid& source,
                            const Grid& target) {
  const Communicator& all = slabs.ranks();
  const int along = static_cast<int>(std::ceil(target.cell_size / source.cell_size - 1e-9));
  Extent taps;
  for (int a = 0; a < 3; ++a) taps[a] = target.cells[a] == 1 ? 1 : std::max(along, 1);
  Resample kernel{{}, {}, 0, 0, source, target, taps, {nullptr, target.cells}, {}};
  aim_at(kernel, slabs, all.rank());
  std::vector<float> part = sum_samples(device, kernel, values, slabs.origin());
  if (!all.first()) {
    all.start({}, {Message::of(0, part.data(), part.size())}, {})->finish();
    return {};
  }
  std::vector<float> sums;
  if (kernel.out.size == target.cells) {
    sums.swap(part);
  } else {
    sums.resize(target.cells.count());
    add_box({sums.data(), target.cells}, kernel.corner, {part.data(), kernel.out.size});
  }
  for (int rank = 1; rank < all.size(); ++rank) {
    aim_at(kernel, slabs, rank);
    part.resize(kernel.out.size.count());
    all.start({}, {}, {Message::of(rank, part.data(), part.size())})->finish();
    add_box({sums.data(), target.cells}, kernel.corner, {part.data(), kernel.out.size});
  }
  for (float& sum : sums) sum /= static_cast<float>(taps.count());
  return sums;
}

std::vector<float> gather(const Device& device, const Scalars& values, const Slabs& slabs,
                          std::span<const Cell> cells) {
  return ask_owners<float>(slabs, cells, [&](std::span<const Cell> own) { return gather(device, values, own); });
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
