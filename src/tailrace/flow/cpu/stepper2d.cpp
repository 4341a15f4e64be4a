#include "tailrace/flow/stepper.hpp"

#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "tailrace/compute/buffer.hpp"
#include "tailrace/compute/dispatch.hpp"
#include "tailrace/flow/cpu/sweep2d.hpp"

namespace tailrace::flow {
namespace {

using cpu::deepest;

int divide_up(int a, int b) { return (a + b - 1) / b; }

/// The widest tile whose ring fills half of a thread's share of the caches. Long rows are faster even from the third
/// level, because each row costs a fixed time before the prefetchers follow it.
int widest_tile(int threads, int value_bytes) {
  const auto cache = [](int level) { return std::max(sysconf(level), 0L); };
  const long share = cache(_SC_LEVEL2_CACHE_SIZE) + cache(_SC_LEVEL3_CACHE_SIZE) / threads;
  return static_cast<int>(std::clamp(share / 2 / cpu::ring_rows, 1024L, 16384L)) / value_bytes;
}

/// The tile size that finishes soonest, counting margins, the cost of starting a row and the last, partly filled round.
Extent choose_tile_size(Extent cells, int widest, int threads) {
  constexpr int tallest = 1024;         // short enough for threads of unequal speed to even out
  constexpr double row_overhead = 100;  // in cells
  const Extent fewest{divide_up(cells.x, widest), divide_up(cells.y, tallest)};
  Extent best;
  double soonest = std::numeric_limits<double>::infinity();
  for (int strips = fewest.x; strips < fewest.x + threads; ++strips) {
    for (int bands = fewest.y; bands < fewest.y + threads; ++bands) {
      const Extent size{divide_up(cells.x, strips * Layout<D2Q9>::halo) * Layout<D2Q9>::halo,
                        divide_up(cells.y, bands)};
      const int rounds = divide_up(divide_up(cells.x, size.x) * divide_up(cells.y, size.y), threads);
      const double time = rounds * (size.x + row_overhead) * (size.y + deepest);
      if (time >= soonest) continue;
      soonest = time;
      best = size;
    }
  }
  return best;
}

template <class Stored>
class CpuStepper2d final : public Stepper<D2Q9, Stored> {
  using T = Real<Stored>;

 public:
  CpuStepper2d(const Device& device, int collision, const Links<D2Q9>& links)
      : sweep_(for_instructions(device, [&](auto set) { return cpu::find_sweep<set(), Stored>(collision); })),
        cut_cells_(links.cut_cells),
        row_starts_(links.row_starts) {
    const Extent n = links.layout.cells;
    const Extent size = choose_tile_size(n, widest_tile(device.threads, sizeof(T)), device.threads);
    for (int y = 0; y < n.y; y += size.y) {
      for (int x = 0; x < n.x; x += size.x)
        tiles_.push_back({x, std::min(x + size.x, n.x), y, std::min(y + size.y, n.y)});
    }
    make_workspaces(device, size.x);
  }

  [[nodiscard]] int depth(int most) const override { return std::min(most, deepest); }

  void run(const Pass<D2Q9, Stored>& pass) override {
    const cpu::CutCells cuts{cut_cells_.data(), row_starts_.data()};
#pragma omp parallel for num_threads(workspaces_.size()) schedule(dynamic)
    for (const Tile& tile : tiles_) sweep_(pass, cuts, tile, workspaces_[omp_get_thread_num()]);
  }

 private:
  void make_workspaces(const Device& device, int width) {
    // An odd number of cache lines spreads the rows over the sets of the cache.
    constexpr int margin = cpu::Workspace<T>::margin, line = 64 / sizeof(T);
    const std::int64_t pitch = std::int64_t{divide_up(margin + width + 2 * Layout<D2Q9>::halo, line) | 1} * line;
    std::int64_t most_cut = 0;
    for (std::size_t row = 1; row < row_starts_.size(); ++row) {
      most_cut =
          std::max(most_cut, std::min<std::int64_t>(row_starts_[row] - row_starts_[row - 1], width + 2 * deepest));
    }
    // The spare cells keep threads from sharing a cache line.
    const std::int64_t ring_size = cpu::ring_rows * pitch, cut_size = most_cut * 2 * deepest + 4;
    const std::int64_t threads = std::min<std::int64_t>(device.threads, std::ssize(tiles_));
    rings_ = Buffer<T>(device, threads * ring_size);
    set_aside_ = Buffer<Populations<D2Q9, T>>(device, threads * cut_size);
    for (std::int64_t t = 0; t < threads; ++t) {
      workspaces_.push_back(
          {rings_.data() + t * ring_size + margin, pitch, set_aside_.data() + t * cut_size, most_cut});
    }
  }

  cpu::Sweep<Stored> sweep_;
  std::vector<CutCell> cut_cells_;
  std::vector<std::int64_t> row_starts_;
  std::vector<Tile> tiles_;
  Buffer<T> rings_;
  Buffer<Populations<D2Q9, T>> set_aside_;
  std::vector<cpu::Workspace<T>> workspaces_;
};

}  // namespace

template <class T>
StepperPtr<D2Q9, T> make_cpu_stepper2d(const Device& device, int collision, const Links<D2Q9>& links) {
  return std::make_unique<CpuStepper2d<T>>(device, collision, links);
}

template StepperPtr<D2Q9, Half> make_cpu_stepper2d(const Device&, int, const Links<D2Q9>&);
template StepperPtr<D2Q9, float> make_cpu_stepper2d(const Device&, int, const Links<D2Q9>&);
template StepperPtr<D2Q9, double> make_cpu_stepper2d(const Device&, int, const Links<D2Q9>&);

}  // namespace tailrace::flow
