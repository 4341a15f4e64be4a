#include <algorithm>
#include <vector>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/flow/collisions.hpp"
#include "tailrace/flow/cuda/launchers3d.cuh"
#include "tailrace/flow/kernel_trial.hpp"
#include "tailrace/flow/stepper.hpp"

namespace tailrace::flow {
namespace {

/// The tiles that are tried for two steps a pass, where they fit. Those of D3Q19 end with one for 64 KB of shared
/// memory.
template <class Lattice, class T>
struct Shapes : List<> {};
template <>
struct Shapes<D3Q19, float> : List<gpu::TileShape<64, 7, false>, gpu::TileShape<32, 7, false, 2>> {};
template <>
struct Shapes<D3Q19, Half> : List<gpu::TileShape<32, 16, true>, gpu::TileShape<32, 7, true, 2>> {};
template <>
struct Shapes<D3Q27, float> : List<gpu::TileShape<32, 9, false>> {};
template <>
struct Shapes<D3Q27, Half> : List<gpu::TileShape<32, 13, true>> {};

template <class Lattice, class T>
class CudaStepper3d final : public Stepper<Lattice, T> {
 public:
  CudaStepper3d(const Device& device, int collision, const Links<Lattice>& links, bool two_copies)
      : device_(device), queue_(device) {
    const auto enter_all = [&]<class Collision>(Collision) {
      enter_tiles<Collision>(links.layout, Shapes<Lattice, T>{});
      if (two_copies) enter(longest_launch, gpu::steps_in_one_launch<Collision, T>(device, links.layout));
      enter(1, gpu::single_steps<Collision, T>(device, links));
    };
    visit_collision<Lattice>(collision, enter_all, Collisions{});
    trial_ = KernelTrial(kernels_.size());
  }

  [[nodiscard]] int depth(int most) const override {
    const int depth = std::min(most, kernels_[trial_.choice()].depth);
    return kernels_[trial_.choice()].depth == longest_launch ? (depth - 1) | 1 : depth;
  }

  void run(const Pass<Lattice, T>& pass) override {
    cuda::use(device_);
    const Kernel& chosen = kernels_[trial_.choice()];
    const bool its_turn = pass.depth > 1 || chosen.depth == 1, timed = its_turn && trial_.open();
    if (timed) synchronize(device_);
    const Stopwatch watch;
    (its_turn ? chosen : kernels_.back()).launch(pass, queue_);
    cuda::check(cudaGetLastError());
    if (timed) synchronize(device_), trial_.note(watch.seconds() / pass.depth);
  }

 private:
  static constexpr int longest_launch = 255;

  struct Kernel {
    int depth;
    gpu::Launcher<Lattice, T> launch;
  };

  void enter(int depth, gpu::Launcher<Lattice, T> launch) {
    if (launch) kernels_.push_back({depth, std::move(launch)});
  }
  template <class Collision, class... Shape>
  void enter_tiles([[maybe_unused]] const Layout<Lattice>& layout, List<Shape...> /*shapes*/) {
    (enter(2, gpu::double_steps<Collision, T, Shape>(device_, layout)), ...);
  }

  Device device_;
  gpu::SlabQueue queue_;
  std::vector<Kernel> kernels_;  ///< the last makes single steps
  KernelTrial trial_{1};
};

}  // namespace

template <class T, class Lattice>
StepperPtr<Lattice, T> make_cuda_stepper3d(const Device& device, int collision, const Links<Lattice>& links,
                                           bool two_copies) {
  return std::make_unique<CudaStepper3d<Lattice, T>>(device, collision, links, two_copies);
}

template StepperPtr<D3Q19, Half> make_cuda_stepper3d<Half>(const Device&, int, const Links<D3Q19>&, bool);
template StepperPtr<D3Q19, float> make_cuda_stepper3d<float>(const Device&, int, const Links<D3Q19>&, bool);
template StepperPtr<D3Q19, double> make_cuda_stepper3d<double>(const Device&, int, const Links<D3Q19>&, bool);
template StepperPtr<D3Q27, Half> make_cuda_stepper3d<Half>(const Device&, int, const Links<D3Q27>&, bool);
template StepperPtr<D3Q27, float> make_cuda_stepper3d<float>(const Device&, int, const Links<D3Q27>&, bool);
template StepperPtr<D3Q27, double> make_cuda_stepper3d<double>(const Device&, int, const Links<D3Q27>&, bool);

}  // namespace tailrace::flow
