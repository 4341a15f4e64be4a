#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "tailrace/compute/buffer.hpp"
#include "tailrace/compute/dispatch.hpp"
#include "tailrace/flow/cpu/sweep3d.hpp"
#include "tailrace/flow/stepper.hpp"

namespace tailrace::flow {
namespace {

template <class Lattice, class T>
class CpuStepper3d final : public Stepper<Lattice, T> {
 public:
  CpuStepper3d(const Device& device, int collision, const Links<Lattice>& links)
      : step_(for_instructions(device, [&](auto set) { return cpu::RowSteps<set(), Lattice, T>::find(collision); })),
        cut_cells_(links.cut_cells),
        // An odd number of cache lines spreads the populations over the sets of the cache.
        pitch_((links.layout.pitch() / Layout<Lattice>::line | 1) * Layout<Lattice>::line),
        threads_(links.layout.cells.count() < 1 << 13 ? 1 : device.threads),
        buffers_(device, 2 * pitch_ * Lattice::q * threads_) {
    const double bytes = 2.0 * sizeof(T) * Lattice::q * static_cast<double>(links.layout.stored_cells());
    bypass_cache_ = bytes > 0.75 * static_cast<double>(sysconf(_SC_LEVEL3_CACHE_SIZE));
    plan_rows(links);
  }

  [[nodiscard]] int depth() const override { return 1; }

  void run(const Pass<Lattice, T>& pass) override {
    const std::int64_t rows = std::ssize(rows_), share = std::clamp<std::int64_t>(rows / threads_ / 8, 1, 256);
#pragma omp parallel for num_threads(threads_) schedule(dynamic)
    for (std::int64_t first = 0; first < rows; first += share) {
      const cpu::RowBuffer<T> buffer{buffers_.data() + 2 * pitch_ * Lattice::q * omp_get_thread_num(), pitch_,
                                     bypass_cache_};
      step_(pass, rows_.data() + first, rows_.data() + std::min(first + share, rows), buffer);
    }
  }

 private:
  void plan_rows(const Links<Lattice>& links) {
    const Extent n = links.layout.cells;
    std::vector<std::size_t> starts{0};
    for (std::int64_t row = 0; row < links.layout.rows(); ++row) {
      const CellLinks* cells = &links.cells[row * links.layout.pitch()];
      for (int x = 0; x < n.x; ++x) {
        if (cells[x].solid()) continue;
        if (x == 0 || cells[x - 1].solid()) runs_.push_back({x, x});
        ++runs_.back().end;
      }
      starts.push_back(runs_.size());
    }
    for (std::int64_t row = 0; row < links.layout.rows(); ++row) {
      if (starts[row] == starts[row + 1]) continue;
      rows_.push_back({n.cell(row * n.x), runs_.data() + starts[row], runs_.data() + starts[row + 1],
                       cut_cells_.data() + links.row_starts[row], cut_cells_.data() + links.row_starts[row + 1]});
    }
  }

  cpu::RowStep<Lattice, T> step_;
  std::vector<CutCell> cut_cells_;
  std::vector<cpu::Run> runs_;
  std::vector<cpu::RowPlan> rows_;
  std::int64_t pitch_;
  int threads_;
  Buffer<T> buffers_;
  bool bypass_cache_;
};

}  // namespace

template <class T, class Lattice>
StepperPtr<Lattice, T> make_cpu_stepper3d(const Device& device, int collision, const Links<Lattice>& links) {
  return std::make_unique<CpuStepper3d<Lattice, T>>(device, collision, links);
}

template StepperPtr<D3Q19, float> make_cpu_stepper3d<float>(const Device&, int, const Links<D3Q19>&);
template StepperPtr<D3Q19, double> make_cpu_stepper3d<double>(const Device&, int, const Links<D3Q19>&);
template StepperPtr<D3Q27, float> make_cpu_stepper3d<float>(const Device&, int, const Links<D3Q27>&);
template StepperPtr<D3Q27, double> make_cpu_stepper3d<double>(const Device&, int, const Links<D3Q27>&);

}  // namespace tailrace::flow
