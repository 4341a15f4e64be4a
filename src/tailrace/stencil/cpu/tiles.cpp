// A thread takes a tile through all the steps of a pass, between two copies in its cache. Each step but the last also
// computes the margin that the later ones need. The margin goes round a wrapped edge, and ends at any other, whose map
// then leads back into the tile.
#include "tailrace/stencil/cpu/tiles.hpp"

#include <algorithm>
#include <stdexcept>

namespace tailrace::stencil::cpu {
namespace {

/// Long rows, for the prefetcher, and little enough for a share of the last cache. Along an axis without reach a tile
/// has no margin, and so needs no depth.
Shape tile_shape(Shape n, Offset reach, int steps) {
  const bool flat = reach.z == 0 || n.z == 1, line = flat && (reach.y == 0 || n.y == 1);
  Shape tile = line ? Shape{16384, 1, 1, 1} : flat ? Shape{2048, 128, 1, 1} : Shape{512, 32, 32, 1};
  if (steps == 1) tile.x = 16384;
  if (reach.w > 0) tile.w = 8;
  if (n.x < 256 && tile.y == 1) tile.y = 64;
  for (int a = 0; a < axes; ++a) tile[a] = std::min(tile[a], n[a]);
  return tile;
}

struct Region {
  Offset low;
  Shape size;
};

/// A box of values, which is the whole array or a tile's part of it.
template <class T>
struct Patch {
  T* data;
  Region region;
  bool whole;

  [[nodiscard]] T* at(Offset c) const {
    for (int a = 0; a < axes; ++a) c[a] -= region.low[a];
    return data + region.size.index(c);
  }
};

template <class T>
class Worker {
 public:
  Worker(const RowRule<T>& rule, const Domain& domain, std::span<const T* const> in, std::span<T* const> out, int steps)
      : rule_(rule),
        domain_(domain),
        whole_{{}, domain.shape},
        in_(in),
        out_(out),
        steps_(steps),
        from_(in.size()),
        to_(out.size()),
        starts_(in.size() * rule.offsets.size()),
        rows_(starts_.size()),
        targets_(out.size()),
        padded_(starts_.size() * (short_run + 2 * rule.reach.x)) {}

  void run(const Region& tile) {
    const Region largest = grown(tile, steps_ - 1);
    const std::int64_t cells = largest.size.count();
    if (steps_ > 1) copies_.resize(std::max(copies_.size(), 2 * out_.size() * cells));
    constants_.resize(std::max<std::size_t>(constants_.size(), largest.size.x + 2 * rule_.reach.x),
                      static_cast<T>(domain_.edges.value));
    for (std::size_t k = 0; k < in_.size(); ++k) from_[k] = {in_[k], whole_, true};
    for (int left = steps_ - 1; left >= 0; --left) {
      for (std::size_t k = 0; k < out_.size(); ++k) {
        to_[k] = left == 0 ? Patch<T>{out_[k], whole_, true}
                           : Patch<T>{&copies_[(2 * k + left % 2) * cells], largest, false};
      }
      step(grown(tile, left));
      for (std::size_t k = 0; k < std::min(in_.size(), out_.size()); ++k) from_[k] = {to_[k].data, largest, false};
    }
  }

 private:
  /// Cells near the ends of a row are computed from padded copies, this many at a time.
  static constexpr int short_run = 16;

  [[nodiscard]] Region grown(Region r, int steps) const {
    for (int a = 0; a < axes; ++a) {
      int low = r.low[a] - steps * rule_.reach[a], high = r.low[a] + r.size[a] + steps * rule_.reach[a];
      if (!unrolled(a)) low = std::max(low, 0), high = std::min(high, domain_.shape[a]);
      r.low[a] = low, r.size[a] = high - low;
    }
    return r;
  }

  [[nodiscard]] bool unrolled(int axis) const { return domain_.edges[axis] == Edge::wrap; }

  /// Moves `i` to where `patch` holds it, and says whether it does.
  bool locate(const Patch<const T>& patch, int axis, int& i) const {
    if (in_range(i, domain_.shape[axis]) || (unrolled(axis) && !patch.whole)) return true;
    i = resolve(i, domain_.shape[axis], domain_.edges[axis]);
    return i != outside;
  }

  void step(const Region& r) {
    for (int w = r.low.w; w < r.low.w + r.size.w; ++w) {
      for (int z = r.low.z; z < r.low.z + r.size.z; ++z) {
        for (int y = r.low.y; y < r.low.y + r.size.y; ++y) row({r.low.x, y, z, w}, r.low.x + r.size.x);
      }
    }
  }

  void row(Offset c, int end) {
    std::size_t place = 0;
    for (const Patch<const T>& patch : from_) {
      for (const Offset& offset : rule_.offsets) {
        Offset other{patch.region.low.x, c.y + offset.y, c.z + offset.z, c.w + offset.w};
        const bool held = locate(patch, 1, other.y) && locate(patch, 2, other.z) && locate(patch, 3, other.w);
        starts_[place++] = held ? patch.at(other) : nullptr;
      }
    }
    const int reach = rule_.reach.x, inner_end = std::min(end, domain_.shape.x - reach);
    while (c.x < end) {
      const bool inner = c.x >= reach && c.x < inner_end;
      const int count = inner ? inner_end - c.x : std::min(short_run, (c.x < reach ? std::min(reach, end) : end) - c.x);
      inner ? point_at(c.x) : pad(c.x, count);
      for (std::size_t k = 0; k < to_.size(); ++k) targets_[k] = to_[k].at(c);
      rule_.run(rule_.rule, rows_.data(), targets_.data(), count);
      c.x += count;
    }
  }

  void point_at(int x) {
    std::size_t place = 0;
    for (const Patch<const T>& patch : from_) {
      for (std::size_t k = 0; k < rule_.offsets.size(); ++k, ++place)
        rows_[place] =
            starts_[place] != nullptr ? starts_[place] + (x - patch.region.low.x) : &constants_[rule_.reach.x];
    }
  }

  void pad(int x, int count) {
    const int reach = rule_.reach.x;
    const std::size_t rows = rule_.offsets.size(), pitch = short_run + 2 * reach;
    for (std::size_t k = 0; k < from_.size(); ++k) {
      for (int j = 0; j < count + 2 * reach; ++j) {
        int i = x + j - reach;
        const bool held = locate(from_[k], 0, i);
        for (std::size_t p = k * rows; p < (k + 1) * rows; ++p)
          padded_[p * pitch + j] =
              held && starts_[p] != nullptr ? starts_[p][i - from_[k].region.low.x] : constants_[0];
      }
    }
    for (std::size_t p = 0; p < rows_.size(); ++p) rows_[p] = &padded_[p * pitch + reach];
  }

  const RowRule<T>& rule_;
  Domain domain_;
  Region whole_;
  std::span<const T* const> in_;
  std::span<T* const> out_;
  int steps_;
  std::vector<Patch<const T>> from_;
  std::vector<Patch<T>> to_;
  std::vector<const T*> starts_, rows_;
  std::vector<T*> targets_;
  std::vector<T> padded_, constants_, copies_;
};

}  // namespace

int depth(Shape shape, Offset reach) {
  const auto work = [&](int steps) {
    const Shape tile = tile_shape(shape, reach, steps);
    double share = 1;
    for (int a = 0; a < axes; ++a) share *= 1 + (shape[a] > 1 ? (steps - 1.0) * reach[a] / tile[a] : 0);
    return share;
  };
  int steps = 1;
  while (steps < 16 && work(steps + 1) < 1.25) ++steps;
  return steps;
}

template <class T>
void run_tiles(const Device& device, const RowRule<T>& rule, const Domain& domain, std::span<const T* const> in,
               std::span<T* const> out, int steps) {
  if (device.is_gpu()) throw std::logic_error("a stencil that nvcc did not build was sent to a GPU");
  Domain simple = domain;
  const Shape n = domain.shape, tile = tile_shape(n, rule.reach, steps);
  // A ring of one cell needs no margin.
  for (const auto& [edge, size] :
       {std::pair{&simple.edges.x, n.x}, {&simple.edges.y, n.y}, {&simple.edges.z, n.z}, {&simple.edges.w, n.w}}) {
    if (size == 1 && *edge == Edge::wrap) *edge = Edge::clamp;
  }
  Shape tiles;
  for (int a = 0; a < axes; ++a) tiles[a] = (n[a] - 1) / tile[a] + 1;
#pragma omp parallel num_threads(device.threads) if (tiles.count() > 1)
  {
    Worker<T> worker(rule, simple, in, out, steps);
#pragma omp for schedule(guided)
    for (std::int64_t i = 0; i < tiles.count(); ++i) {
      Region region{tiles.cell(i), {}};
      for (int a = 0; a < axes; ++a) {
        region.low[a] *= tile[a];
        region.size[a] = std::min(tile[a], n[a] - region.low[a]);
      }
      worker.run(region);
    }
  }
}

template void run_tiles(const Device&, const RowRule<float>&, const Domain&, std::span<const float* const>,
                        std::span<float* const>, int);
template void run_tiles(const Device&, const RowRule<double>&, const Domain&, std::span<const double* const>,
                        std::span<double* const>, int);

}  // namespace tailrace::stencil::cpu
