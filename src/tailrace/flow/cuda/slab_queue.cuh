#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "tailrace/flow/cuda/streaming3d.cuh"

namespace tailrace::flow::gpu {

inline constexpr int most_blocks = 65535;  ///< of a launch, along y or z

/// Launches a pass slab by slab, in the order that its shift demands. Two slabs are in flight, so that one fills the
/// multiprocessors that the other has left. Work on the default stream waits for both, and they for it.
class SlabQueue {
 public:
  explicit SlabQueue(const Device& device) {
    cuda::use(device);
    for (Lane& lane : lanes_) {
      cudaStream_t stream = nullptr;
      cuda::check(cudaStreamCreate(&stream));
      lane.stream.reset(stream);
    }
    for (Event& done : done_) {
      cudaEvent_t event = nullptr;
      cuda::check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
      done.reset(event);
    }
  }

  /// The thickest slab of a pass.
  static int thickness(int layers, int shift) {
    return std::min(std::abs(shift) >= layers ? layers : std::abs(shift) / 2 - 1, most_blocks);
  }

  /// Calls `launch(slab, stream)`. A slab may read and write a layer beyond itself.
  template <class Launch>
  void run(int layers, int shift, Launch launch) {
    const int step = thickness(layers, shift), slabs = (layers - 1) / step + 1;
    if (slabs == 1) return launch(Slab{0, layers}, cudaStream_t{});
    for (int k = 0; k < slabs; ++k) {
      cudaStream_t stream = lanes_[k % 2].stream.get();
      if (k >= 3) cuda::check(cudaStreamWaitEvent(stream, done_[(k - 3) % 4].get()));
      const int near = k * step, far = std::min(near + step, layers);
      launch(shift < 0 ? Slab{near, far} : Slab{layers - far, layers - near}, stream);
      cuda::check(cudaEventRecord(done_[k % 4].get(), stream));
    }
    cuda::check(cudaStreamWaitEvent(lanes_[slabs % 2].stream.get(), done_[(slabs - 1) % 4].get()));
    cuda::check(cudaStreamWaitEvent(lanes_[(slabs - 1) % 2].stream.get(), done_[(slabs - 2) % 4].get()));
  }

 private:
  struct Destroy {
    void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
    void operator()(cudaEvent_t event) const { cudaEventDestroy(event); }
  };
  struct Lane {
    std::unique_ptr<CUstream_st, Destroy> stream;
  };
  using Event = std::unique_ptr<CUevent_st, Destroy>;

  std::array<Lane, 2> lanes_;
  std::array<Event, 4> done_;
};

}  // namespace tailrace::flow::gpu
