#include <memory>
#include <new>
#include <stdexcept>
#include <string>

#include "tailrace/compute/callers_gpu.hpp"
#include "tailrace/compute/cuda.cuh"
#include "tailrace/compute/runtime.hpp"

namespace tailrace {
namespace cuda {

void check(cudaError_t status) {
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw std::bad_alloc();
  }
  if (status != cudaSuccess) throw std::runtime_error(std::string("the GPU failed: ") + cudaGetErrorString(status));
}

void* mailbox() {
  thread_local const std::unique_ptr<void, cudaError_t (*)(void*)> memory = [] {
    void* block = nullptr;
    check(cudaHostAlloc(&block, mailbox_bytes, cudaHostAllocPortable | cudaHostAllocMapped));
    return std::unique_ptr<void, cudaError_t (*)(void*)>(block, cudaFreeHost);
  }();
  return memory.get();
}

}  // namespace cuda

namespace {

/// Loading this shows whether the program holds code for a card.
__global__ void empty_kernel() {}

class CudaRuntime final : public Runtime {
 public:
  [[nodiscard]] void* allocate(const Device& device, std::size_t bytes) const override {
    cuda::use(device);
    void* memory = nullptr;
    const cudaError_t status = cudaMalloc(&memory, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      return nullptr;
    }
    cuda::check(status);
    cuda::check(cudaMemset(memory, 0, bytes));
    return memory;
  }

  void release(void* memory) const noexcept override {
    const CallersGpu callers_gpu;  // a result may be let go long after its call
    cudaFree(memory);
  }

  void copy(const Device& device, void* to, const void* from, std::size_t bytes) const override {
    cuda::use(device);
    cuda::check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
  }

  void synchronize(const Device& device) const override {
    cuda::use(device);
    cuda::check(cudaDeviceSynchronize());
  }

  [[nodiscard]] std::size_t free_memory(const Device& device) const override {
    cuda::use(device);
    std::size_t available = 0, total = 0;
    cuda::check(cudaMemGetInfo(&available, &total));
    return available;
  }

  [[nodiscard]] std::string describe(const Device& device) const override {
    cudaDeviceProp properties{};
    cuda::check(cudaGetDeviceProperties(&properties, device.gpu));
    return properties.name;
  }
};

}  // namespace

const Runtime& cuda_runtime() {
  static const CudaRuntime instance;
  return instance;
}

int cuda_cards() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  cudaGetLastError();
  return 0;
}

std::string cuda_obstacle(int gpu) {
  int count = 0;
  cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && gpu >= count)
    return "this machine has " + std::to_string(count) + " GPU(s), from cuda:0";
  if (status == cudaSuccess) status = cudaSetDevice(gpu);
  cudaFuncAttributes attributes{};
  if (status == cudaSuccess) status = cudaFuncGetAttributes(&attributes, empty_kernel);
  if (status == cudaSuccess) return {};
  cudaGetLastError();
  if (status == cudaErrorInsufficientDriver) return "there is no NVIDIA driver, or it is too old for this build";
  return cudaGetErrorString(status);
}

}  // namespace tailrace
