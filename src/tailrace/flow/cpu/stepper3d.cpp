#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/compute/buffer.hpp"
#include "tailrace/compute/dispatch.hpp"
#include "tailrace/flow/cpu/sweep3d.hpp"
#include "tailrace/flow/kernel_trial.hpp"
#include "tailrace/flow/stepper.hpp"
#include "tailrace/flow/store.hpp"

namespace tailrace::flow {
namespace {

double cache_bytes(int level) { return static_cast<double>(std::max(sysconf(level), 0L)); }

template <class Lattice, class T>
class CpuStepper3d final : public Stepper<Lattice, T> {
  static constexpr int line = 64 / sizeof(T);

 public:
  CpuStepper3d(const Device& device, int collision, const Links<Lattice>& links)
      : sweep_(for_instructions(device, [&](auto set) { return cpu::StripSweeps<set(), Lattice, T>::find(collision); })),
        cut_cells_(links.cut_cells),
        cut_starts_(links.row_starts),
        // An odd number of cache lines spreads the rows over the sets of the cache, and the last one is a margin.
        pitch_((((links.layout.pitch() - 1) / line + 2) | 1) * std::int64_t{line}),
        threads_(links.layout.cells.count() < 1 << 13 ? 1 : device.threads),
        buffers_(device, 2 * pitch_ * Lattice::q * threads_) {
    const double bytes = 2.0 * sizeof(T) * Lattice::q * static_cast<double>(links.layout.stored_cells());
    bypass_cache_ = bytes > 0.75 * cache_bytes(_SC_LEVEL3_CACHE_SIZE);
    find_runs(links);
    make_strips(device, links.layout.cells);
  }

  [[nodiscard]] int depth(int most) const override { return std::min(most, static_cast<int>(trial_.choice()) + 1); }

  void run(const Pass<Lattice, T>& pass) override {
    const Stopwatch watch;
    walk(pass);
    if (trial_.open() && pass.depth == depth(deepest3d)) trial_.note(watch.seconds() / pass.depth);
  }

 private:
  void walk(const Pass<Lattice, T>& pass) {
    const int layers = pass.layout.cells.z, strips = static_cast<int>(strips_.size());
    const int slab = std::abs(pass.shift) >= layers ? layers : std::abs(pass.shift) - 1;
    const cpu::RowPlans plans{runs_.data(), run_starts_.data(), cut_cells_.data(), cut_starts_.data()};
#pragma omp parallel num_threads(threads_)
    for (int begin = 0; begin < layers; begin += slab) {
      const cpu::RowBuffer<T> buffer{buffers_.data() + 2 * pitch_ * Lattice::q * omp_get_thread_num(), pitch_,
                                     bypass_cache_};
      // Single steps keep nothing in flight, so their layers can be shared out too.
      const int end = std::min(begin + slab, layers), pieces = pass.depth == 1 ? end - begin : 1;
#pragma omp for schedule(dynamic)
      for (std::int64_t item = 0; item < std::int64_t{strips} * pieces; ++item) {
        const int first = begin + static_cast<int>(item / strips);
        sweep_(pass, plans, strips_[item % strips], buffer, first, pass.depth == 1 ? first + 1 : end);
      }
    }
  }

  /// Each thread gets as many strips as it takes for a ring to fit its cache. Thin strips are mostly margin.
  void make_strips(const Device& device, Extent n) {
    const double fit = 0.6 * cache_bytes(_SC_LEVEL2_CACHE_SIZE) / (cpu::ring_slots<Lattice> * sizeof(T)) /
                       static_cast<double>(pitch_);
    const int each = (n.y - 1) / (device.threads * std::max(static_cast<int>(fit) - 2, 8)) + 1;
    const int count = std::min(each * device.threads, (n.y - 1) / 4 + 1);
    std::int64_t most_cut = 0;
    for (std::size_t row = 1; row < cut_starts_.size(); ++row)
      most_cut = std::max(most_cut, cut_starts_[row] - cut_starts_[row - 1]);
    const int rows = (n.y - 1) / count + 1 + 2 * (deepest3d - 1);
    const std::int64_t held = std::int64_t{deepest3d - 1} * rows;
    const std::int64_t ring = held * cpu::ring_slots<Lattice> * pitch_ + line, cut = held * 2 * most_cut + 1;
    rings_ = Buffer<T>(device, count * ring);
    returning_ = Buffer<Populations<Lattice, T>>(device, count * cut);
    const auto edge = [&](std::int64_t k) { return static_cast<int>(k * n.y / count); };
    for (int k = 0; k < count; ++k)
      strips_.push_back({edge(k), edge(k + 1), rows, rings_.data() + k * ring + line, returning_.data() + k * cut, most_cut});
  }

  void find_runs(const Links<Lattice>& links) {
    for (std::int64_t row = 0; row < links.layout.rows(); ++row) {
      const CellLinks* cells = &links.cells[row * links.layout.pitch()];
      for (int x = 0; x < links.layout.cells.x; ++x) {
        if (cells[x].solid()) continue;
        if (x == 0 || cells[x - 1].solid()) runs_.push_back({x, x});
        ++runs_.back().end;
      }
      run_starts_.push_back(std::ssize(runs_));
    }
  }

  cpu::StripSweep<Lattice, T> sweep_;
  std::vector<CutCell> cut_cells_;
  std::vector<cpu::Run> runs_;
  std::vector<std::int64_t> cut_starts_, run_starts_{0};
  std::int64_t pitch_;
  int threads_;
  KernelTrial trial_{deepest3d};  ///< of depths
  Buffer<T> buffers_, rings_;
  Buffer<Populations<Lattice, T>> returning_;
  std::vector<cpu::Strip<Lattice, T>> strips_;
  bool bypass_cache_;
};

}  // namespace

template <class T, class Lattice>
StepperPtr<Lattice, T> make_cpu_stepper3d(const Device& device, int collision, const Links<Lattice>& links) {
  return std::make_unique<CpuStepper3d<Lattice, T>>(device, collision, links);
}

template StepperPtr<D3Q19, Half> make_cpu_stepper3d<Half>(const Device&, int, const Links<D3Q19>&);
template StepperPtr<D3Q19, float> make_cpu_stepper3d<float>(const Device&, int, const Links<D3Q19>&);
template StepperPtr<D3Q19, double> make_cpu_stepper3d<double>(const Device&, int, const Links<D3Q19>&);
template StepperPtr<D3Q27, Half> make_cpu_stepper3d<Half>(const Device&, int, const Links<D3Q27>&);
template StepperPtr<D3Q27, float> make_cpu_stepper3d<float>(const Device&, int, const Links<D3Q27>&);
template StepperPtr<D3Q27, double> make_cpu_stepper3d<double>(const Device&, int, const Links<D3Q27>&);

}  // namespace tailrace::flow
