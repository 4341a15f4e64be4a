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

namespace tailrace::flow {
namespace {

double cache_bytes(int level) { return static_cast<double>(std::max(sysconf(level), 0L)); }

/// AMD's processors keep a line that is marked as read once out of L3. Intel's would drop it from L1 before its use.
bool gains_by_reading_once() {
#ifdef __x86_64__
  return static_cast<bool>(__builtin_cpu_is("amd"));
#else
  return false;
#endif
}

template <class Lattice, class T>
class CpuStepper3d final : public Stepper<Lattice, T> {
  static constexpr int line = 64 / sizeof(T);

 public:
  CpuStepper3d(const Device& device, int collision, const Links<Lattice>& links)
      : sweep_(
            for_instructions(device, [&](auto set) { return cpu::StripSweeps<set(), Lattice, T>::find(collision); })),
        cut_cells_(links.cut_cells),
        cut_starts_(links.row_starts),
        // An odd number of cache lines spreads the rows over the sets of the cache, and the last one is a margin.
        pitch_((((links.layout.pitch() - 1) / line + 2) | 1) * std::int64_t{line}),
        threads_(links.layout.cells.count() < 1 << 13 ? 1 : device.threads),
        buffers_(device, pitch_ * Lattice::q * threads_) {
    const double bytes = 2.0 * sizeof(T) * Lattice::q * static_cast<double>(links.layout.stored_cells());
    // A virtual machine reports the L3 of its whole host.
    bypass_cache_ = bytes > std::min(0.75 * cache_bytes(_SC_LEVEL3_CACHE_SIZE), 64e6);
    find_runs(links);
    make_plans(device, links.layout.cells.y);
    trial_ = KernelTrial(plans_.size());
  }

  /// Three steps are never made as two and a slow one.
  [[nodiscard]] int depth(int most) const override {
    const int planned = plans_[trial_.choice()].depth;
    return planned > 1 && most <= deepest3d ? most : std::min(most, planned);
  }

  void run(const Pass<Lattice, T>& pass) override {
    const Plan& plan = plans_[trial_.choice()];
    const Stopwatch watch;
    walk(pass, plan.strips);
    if (trial_.open() && (pass.depth > 1 || plan.depth == 1)) trial_.note(watch.seconds() / pass.depth);
  }

 private:
  using Strips = std::vector<cpu::Strip<Lattice, T>>;
  struct Plan {
    int depth;
    Strips strips;
  };

  void walk(const Pass<Lattice, T>& pass, const Strips& strips) {
    const int layers = pass.layout.cells.z, count = static_cast<int>(strips.size());
    const int slab = std::abs(pass.shift) >= layers ? layers : std::abs(pass.shift) - 1;
    const cpu::RowPlans rows{runs_.data(), run_starts_.data(), cut_cells_.data(), cut_starts_.data()};
#pragma omp parallel num_threads(threads_)
    for (int begin = 0; begin < layers; begin += slab) {
      const cpu::RowBuffer<T> buffer{buffers_.data() + pitch_ * Lattice::q * omp_get_thread_num(), pitch_,
                                     bypass_cache_, bypass_cache_ && gains_by_reading_once()};
      const int end = std::min(begin + slab, layers);
      if (pass.depth > 1) {
#pragma omp for schedule(static, 1)
        for (int k = 0; k < count; ++k) sweep_(pass, rows, strips[k], buffer, begin, end);
      } else {
        // Single steps keep nothing in flight, so their layers can be shared out too.
#pragma omp for collapse(2) schedule(dynamic)
        for (int layer = begin; layer < end; ++layer) {
          for (int k = 0; k < count; ++k) sweep_(pass, rows, strips[k], buffer, layer, layer + 1);
        }
      }
    }
  }

  /// Narrow strips have rings that fit L2, but are much margin. Wide ones win where L3 is fast, and gain nothing
  /// beyond 32 rows, where they only crowd each other out of it.
  void make_plans(const Device& device, int height) {
    const double fit =
        0.6 * cache_bytes(_SC_LEVEL2_CACHE_SIZE) / (cpu::ring_slots<Lattice> * sizeof(T)) / static_cast<double>(pitch_);
    const int each = (height - 1) / (device.threads * std::max(static_cast<int>(fit) - 2, 8)) + 1;
    const int most = (height - 1) / 4 + 1, narrow = std::min(each * device.threads, most),
              wide = std::min(((height - 1) / (32 * device.threads) + 1) * device.threads, most);
    for (std::size_t row = 1; row < cut_starts_.size(); ++row)
      most_cut_ = std::max(most_cut_, cut_starts_[row] - cut_starts_[row - 1]);
    const std::int64_t rows = std::max(narrow * ring_rows(height, narrow), wide * ring_rows(height, wide));
    rings_ = Buffer<T>(device, rows * row_values() + line);
    returning_ = Buffer<Populations<Lattice, T>>(device, rows * row_cuts() + 1);
    for (int depth = 1; depth <= deepest3d; ++depth) {
      plans_.push_back({depth, make_strips(height, narrow)});
      if (depth > 1 && wide < narrow) plans_.push_back({depth, make_strips(height, wide)});
    }
  }

  /// With the margins. An odd number spreads the rows over the sets of the cache.
  static int ring_rows(int height, int strips) { return ((height - 1) / strips + 1 + 2 * (deepest3d - 1)) | 1; }
  /// What each of them takes, in all rings.
  [[nodiscard]] std::int64_t row_values() const { return pitch_ * (deepest3d - 1) * cpu::ring_slots<Lattice>; }
  [[nodiscard]] std::int64_t row_cuts() const { return most_cut_ * (deepest3d - 1) * 2; }

  Strips make_strips(int height, int count) {
    const auto edge = [&](std::int64_t k) { return static_cast<int>(k * height / count); };
    const int rows = ring_rows(height, count);
    Strips strips;
    for (std::int64_t k = 0; k < count; ++k) {
      strips.push_back({edge(k), edge(k + 1), rows, rings_.data() + k * rows * row_values() + line,
                        returning_.data() + k * rows * row_cuts(), most_cut_});
    }
    return strips;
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
  std::int64_t pitch_, most_cut_ = 0;
  int threads_;
  KernelTrial trial_{1};
  Buffer<T> buffers_, rings_;
  Buffer<Populations<Lattice, T>> returning_;
  std::vector<Plan> plans_;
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
