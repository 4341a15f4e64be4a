#include <map>

#include "tailrace/compute/courier.hpp"
#include "tailrace/compute/cuda.cuh"

namespace tailrace {
namespace {

class CudaCourier final : public Courier {
 public:
  explicit CudaCourier(const Device& gpu) {
    cuda::use(gpu);
    cuda::check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    cuda::check(cudaEventCreateWithFlags(&launched_, cudaEventDisableTiming));
  }
  ~CudaCourier() override {
    for (const auto& [memory, pinned] : borrowed_) {
      if (pinned) cudaHostUnregister(memory);
    }
    cudaFreeHost(room_);
    cudaEventDestroy(launched_);
    cudaStreamDestroy(stream_);
  }
  CudaCourier(const CudaCourier&) = delete;
  CudaCourier& operator=(const CudaCourier&) = delete;

  void follow_kernels() override {
    cuda::check(cudaEventRecord(launched_));
    cuda::check(cudaStreamWaitEvent(stream_, launched_));
  }

  [[nodiscard]] std::byte* room(std::size_t bytes) override {
    if (bytes > room_bytes_) {
      cuda::check(cudaFreeHost(room_));
      room_ = nullptr, room_bytes_ = 0;
      cuda::check(cudaMallocHost(&room_, bytes + bytes / 4));
      room_bytes_ = bytes + bytes / 4;
    }
    return static_cast<std::byte*>(room_);
  }

  void pin(std::byte* memory, std::size_t bytes) override {
    if (borrowed_.contains(memory)) return;
    const bool pinned = borrowed_[memory] = cudaHostRegister(memory, bytes, cudaHostRegisterDefault) == cudaSuccess;
    if (!pinned) cudaGetLastError();
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    cuda::check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_));
  }

  void wait() override { cuda::check(cudaStreamSynchronize(stream_)); }

 private:
  cudaStream_t stream_ = nullptr;
  cudaEvent_t launched_ = nullptr;
  void* room_ = nullptr;
  std::size_t room_bytes_ = 0;
  std::map<std::byte*, bool> borrowed_;  ///< and whether each is pinned
};

}  // namespace

std::unique_ptr<Courier> make_courier(const Device& gpu) { return std::make_unique<CudaCourier>(gpu); }

}  // namespace tailrace
