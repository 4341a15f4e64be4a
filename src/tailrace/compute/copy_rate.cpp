#include "tailrace/compute/copy_rate.hpp"

#include <algorithm>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/compute/buffer.hpp"

namespace tailrace {

double measure_copy_rate(const Device& device) {
  const std::size_t bytes = std::min(std::size_t{device.is_gpu() ? 4096U : 512U} << 20, free_memory(device) / 4);
  const Buffer<char> from(device, bytes);
  Buffer<char> to(device, bytes);
  double best = 0;
  for (int attempt = 0; attempt < 10; ++attempt) {
    synchronize(device);
    const Stopwatch watch;
    copy(device, to.data(), from.data(), bytes);
    synchronize(device);
    best = std::max(best, 2 * static_cast<double>(bytes) / watch.seconds());
  }
  return best;
}

}  // namespace tailrace
