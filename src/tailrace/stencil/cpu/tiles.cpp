// A thread takes a tile through all the steps of a pass, between two copies in its cache. Each step but the last also
// computes the margin that the later ones need. The margin goes round a wrapped edge, and ends at any other, whose map
// then leads back into the tile.
#include "tailrace/stencil/cpu/tiles.hpp"

#include <algorithm>
#include <stdexcept>

#include "tailrace/compute/lanes.hpp"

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

/// Copies a row past the cache, and meanwhile asks for as much from `coming`, if that is not null.
template <class T>
void stream_out(const T* from, T* to, int count, const T* coming) {
  constexpr int line = 64 / sizeof(T);
  int i = 0;
  for (; i < count && reinterpret_cast<std::uintptr_t>(to + i) % 64 != 0; ++i) to[i] = from[i];
  for (; i + line <= count; i += line) {
    if (coming != nullptr) __builtin_prefetch(coming + i, 0, 2);
    for (int j = i; j < i + line; j += Lanes<T>::count) Lanes<T>::load(from + j).stream(to + j);
  }
  std::copy(from + i, from + count, to + i);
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

  struct Run {
    int x, count;
    bool inner;
  };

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
    plan_runs(r.low.x, r.low.x + r.size.x);
    for (int w = r.low.w; w < r.low.w + r.size.w; ++w) {
      for (int z = r.low.z; z < r.low.z + r.size.z; ++z) {
        for (int y = r.low.y; y < r.low.y + r.size.y; ++y) {
          const Offset c{r.low.x, y, z, w};
          y > r.low.y&& y > rule_.reach.y&& y + rule_.reach.y < domain_.shape.y ? next_rows() : find_rows(c);
          compute(c, r.size.x);
        }
      }
    }
  }

  /// Cuts a row into its inside and short runs near the ends, and finds the columns that those see.
  void plan_runs(int x, int end) {
    const int reach = rule_.reach.x, inner_end = std::min(end, domain_.shape.x - reach);
    runs_.clear(), columns_.clear();
    for (; x < end; x += runs_.back().count) {
      const bool inner = x >= reach && x < inner_end;
      runs_.push_back(
          {x, inner ? inner_end - x : std::min(short_run, (x < reach ? std::min(reach, end) : end) - x), inner});
      for (std::size_t k = 0; k < from_.size() && !inner; ++k) {
        for (int j = x - reach; j < x + runs_.back().count + reach; ++j) {
          int i = j;
          columns_.push_back(locate(from_[k], 0, i) ? i - from_[k].region.low.x : outside);
        }
      }
    }
  }

  void find_rows(Offset c) {
    std::size_t place = 0;
    for (const Patch<const T>& patch : from_) {
      for (const Offset& offset : rule_.offsets) {
        Offset other{patch.region.low.x, c.y + offset.y, c.z + offset.z, c.w + offset.w};
        const bool held = locate(patch, 1, other.y) && locate(patch, 2, other.z) && locate(patch, 3, other.w);
        starts_[place++] = held ? patch.at(other) : nullptr;
      }
    }
  }

  void next_rows() {
    std::size_t place = 0;
    for (const Patch<const T>& patch : from_) {
      for (std::size_t k = 0; k < rule_.offsets.size(); ++k, ++place) {
        if (starts_[place] != nullptr) starts_[place] += patch.region.size.x;
      }
    }
  }

  void compute(Offset c, int cells) {
    const bool streamed = streams_ && to_.front().whole;
    if (streamed) finished_.resize(to_.size() * cells);
    for (std::size_t k = 0; k < to_.size(); ++k) targets_[k] = streamed ? &finished_[k * cells] : to_[k].at(c);
    const int* columns = columns_.data();
    for (const Run& run : runs_) {
      run.inner ? point_at(run.x) : pad(run.count, columns);
      rule_.run(rule_.rule, rows_.data(), targets_.data(), run.count);
      for (T*& target : targets_) target += run.count;
    }
    // The last row that the rule sees is the one that comes from memory.
    for (std::size_t k = 0; k < to_.size() && streamed; ++k) {
      const bool fetches = steps_ == 1 && k < from_.size() && !rule_.offsets.empty();
      const T* last = fetches ? starts_[(k + 1) * rule_.offsets.size() - 1] : nullptr;
      stream_out(&finished_[k * cells], to_[k].at(c), cells, last != nullptr ? last + domain_.shape.x + c.x : nullptr);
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

  void pad(int count, const int*& columns) {
    const int reach = rule_.reach.x;
    const std::size_t rows = rule_.offsets.size(), pitch = short_run + 2 * reach;
    const T beyond = constants_[0];
    for (std::size_t k = 0; k < from_.size(); ++k, columns += count + 2 * reach) {
      for (std::size_t p = k * rows; p < (k + 1) * rows; ++p) {
        const T* start = starts_[p];
        T* copy = &padded_[p * pitch];
        for (int j = 0; j < count + 2 * reach; ++j)
          copy[j] = start != nullptr && columns[j] != outside ? start[columns[j]] : beyond;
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
  std::vector<T> padded_, constants_, copies_, finished_;
  std::vector<Run> runs_;
  std::vector<int> columns_;
  /// Whether the arrays are too large to stay in the cache, and the rows long enough to fill its lines.
  bool streams_ = domain_.shape.count() * sizeof(T) > (16 << 20) && domain_.shape.x >= 128;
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
      finish_streaming_stores();
    }
  }
}

template void run_tiles(const Device&, const RowRule<float>&, const Domain&, std::span<const float* const>,
                        std::span<float* const>, int);
template void run_tiles(const Device&, const RowRule<double>&, const Domain&, std::span<const double* const>,
                        std::span<double* const>, int);

}  // namespace tailrace::stencil::cpu
