#include <utility>

#include "tailrace/compute/prefix_sum.hpp"

#ifdef __CUDACC__
#include <cub/device/device_scan.cuh>

#include "tailrace/compute/cuda.cuh"
#endif

namespace tailrace {

void prefix_sum([[maybe_unused]] const Device& device, Buffer<int>& values) {
#ifdef __CUDACC__
  if (device.is_gpu()) {
    cuda::use(device);
    const int count = static_cast<int>(values.size());
    std::size_t bytes = 0;
    cuda::check(cub::DeviceScan::ExclusiveSum(nullptr, bytes, values.data(), count));
    Buffer<char> scratch(device, bytes);
    cuda::check(cub::DeviceScan::ExclusiveSum(scratch.data(), bytes, values.data(), count));
    return;
  }
#endif
  int sum = 0;
  for (int& value : std::span(values.data(), values.size())) value = std::exchange(sum, sum + value);
}

}  // namespace tailrace
