#include "tailrace/compute/buffer.hpp"
#include "tailrace/compute/cuda.cuh"
#include "tailrace/flow/collisions.hpp"
#include "tailrace/flow/cuda/pipeline.cuh"
#include "tailrace/flow/stepper.hpp"

namespace tailrace::flow {
namespace {

using tailrace::cuda::check;
using tailrace::cuda::use;

template <class T>
class CudaStepper2d final : public Stepper<D2Q9, T> {
 public:
  CudaStepper2d(const Device& device, int collision, const Links<D2Q9>& links) : device_(device) {
    Collisions::visit(Collisions::names()[collision],
                      [&](auto model) { kernel_ = cuda::run_pass<decltype(model), T>; });
    use(device);
    int multiprocessors = 0, warps_each = 0;
    check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device.gpu));
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&warps_each, kernel_, cuda::warp, 0));
    tiles_ = Buffer<cuda::PlannedTile>(device, plan_tiles(links, cuda::Shape<T>::strip, multiprocessors * warps_each));
  }

  [[nodiscard]] int depth(int most) const override { return std::min(most, int{cuda::Shape<T>::depth}); }

  void run(const Pass<D2Q9, T>& pass) override {
    use(device_);
    kernel_<<<static_cast<unsigned>(tiles_.size()), cuda::warp>>>(pass, tiles_.data());
    check(cudaGetLastError());
  }

 private:
  Device device_;
  void (*kernel_)(Pass<D2Q9, T>, const cuda::PlannedTile*) = nullptr;
  Buffer<cuda::PlannedTile> tiles_;
};

}  // namespace

template <class T>
StepperPtr<D2Q9, T> make_cuda_stepper2d(const Device& device, int collision, const Links<D2Q9>& links) {
  return std::make_unique<CudaStepper2d<T>>(device, collision, links);
}

template StepperPtr<D2Q9, Half> make_cuda_stepper2d(const Device&, int, const Links<D2Q9>&);
template StepperPtr<D2Q9, float> make_cuda_stepper2d(const Device&, int, const Links<D2Q9>&);
template StepperPtr<D2Q9, double> make_cuda_stepper2d(const Device&, int, const Links<D2Q9>&);

}  // namespace tailrace::flow
