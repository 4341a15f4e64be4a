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
class CudaStepper final : public Stepper<T> {
 public:
  CudaStepper(const Device& device, std::string_view collision, const Links& links) : device_(device) {
    Collisions::visit(collision, [&](auto model) { kernel_ = cuda::run_pass<decltype(model), T>; });
    use(device);
    int multiprocessors = 0, warps_each = 0;
    check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device.gpu));
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&warps_each, kernel_, cuda::warp, 0));
    tiles_ = Buffer<cuda::PlannedTile>(device, plan_tiles(links, cuda::Shape<T>::strip, multiprocessors * warps_each));
  }

  [[nodiscard]] int depth() const override { return cuda::Shape<T>::depth; }

  void run(const Pass<T>& pass) override {
    use(device_);
    kernel_<<<static_cast<unsigned>(tiles_.size()), cuda::warp>>>(pass, tiles_.data());
    check(cudaGetLastError());
  }

 private:
  Device device_;
  void (*kernel_)(Pass<T>, const cuda::PlannedTile*) = nullptr;
  Buffer<cuda::PlannedTile> tiles_;
};

}  // namespace

template <class T>
std::unique_ptr<Stepper<T>> make_cuda_stepper(const Device& device, std::string_view collision, const Links& links) {
  return std::make_unique<CudaStepper<T>>(device, collision, links);
}

template std::unique_ptr<Stepper<float>> make_cuda_stepper(const Device&, std::string_view, const Links&);
template std::unique_ptr<Stepper<double>> make_cuda_stepper(const Device&, std::string_view, const Links&);

}  // namespace tailrace::flow
