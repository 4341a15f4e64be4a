#include "tailrace/flow/stepper.hpp"

#include <omp.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "tailrace/flow/collisions.hpp"
#include "tailrace/flow/cpu/sweep.hpp"

namespace tailrace::flow {
namespace {

using cpu::deepest;

int divide_up(int a, int b) { return (a + b - 1) / b; }

/// Cuts the box into the strips and bands that finish soonest, counting each tile's margins and the last,
/// partly filled round of tiles.
std::vector<Tile> plan_tiles(Extent cells, int widest, int threads) {
  constexpr int tallest = 1024;  // short enough for threads of unequal speed to even out
  const int width = divide_up(divide_up(cells.x, divide_up(cells.x, widest)), Layout::halo) * Layout::halo;
  const int strips = divide_up(cells.x, width), fewest = divide_up(cells.y, tallest);
  int height = cells.y;
  double soonest = std::numeric_limits<double>::infinity();
  for (int bands = fewest; bands <= std::min(cells.y, fewest + threads); ++bands) {
    const double rows = divide_up(strips * bands, threads) * (divide_up(cells.y, bands) + 1.0 * deepest);
    if (rows < soonest) {
      soonest = rows;
      height = divide_up(cells.y, bands);
    }
  }
  std::vector<Tile> tiles;
  for (int y = 0; y < cells.y; y += height) {
    for (int x = 0; x < cells.x; x += width) {
      tiles.push_back({x, std::min(x + width, cells.x), y, std::min(y + height, cells.y)});
    }
  }
  return tiles;
}

template <class T>
cpu::Sweep<T> choose_sweep([[maybe_unused]] InstructionSet instructions, std::string_view collision) {
  const std::vector names = Collisions::names();
  const auto index = static_cast<int>(std::ranges::find(names, collision) - names.begin());
#ifdef __x86_64__
  if (instructions == InstructionSet::avx512) return cpu::find_sweep<InstructionSet::avx512, T>(index);
  if (instructions == InstructionSet::avx2) return cpu::find_sweep<InstructionSet::avx2, T>(index);
#endif
  return cpu::find_sweep<InstructionSet::baseline, T>(index);
}

template <class T>
class CpuStepper final : public Stepper<T> {
 public:
  CpuStepper(const Device& device, std::string_view collision, const Links& links)
      : sweep_(choose_sweep<T>(device.instructions, collision)),
        tiles_(plan_tiles(links.layout.cells, cpu::widest_tile * sizeof(float) / sizeof(T), device.threads)),
        cut_cells_(links.cut_cells),
        row_starts_(links.row_starts),
        workspaces_(std::min<std::size_t>(device.threads, tiles_.size())) {}

  [[nodiscard]] int depth() const override { return deepest; }

  void run(const Pass<T>& pass) override {
    const cpu::CutCells cuts{cut_cells_.data(), row_starts_.data()};
#pragma omp parallel for num_threads(workspaces_.size()) schedule(dynamic)
    for (const Tile& tile : tiles_) sweep_(pass, cuts, tile, workspaces_[omp_get_thread_num()]);
  }

 private:
  cpu::Sweep<T> sweep_;
  std::vector<Tile> tiles_;
  std::vector<CutCell> cut_cells_;
  std::vector<std::int64_t> row_starts_;
  std::vector<cpu::Workspace<T>> workspaces_;
};

}  // namespace

template <class T>
std::unique_ptr<Stepper<T>> make_cpu_stepper(const Device& device, std::string_view collision, const Links& links) {
  return std::make_unique<CpuStepper<T>>(device, collision, links);
}

template std::unique_ptr<Stepper<float>> make_cpu_stepper(const Device&, std::string_view, const Links&);
template std::unique_ptr<Stepper<double>> make_cpu_stepper(const Device&, std::string_view, const Links&);

}  // namespace tailrace::flow
