// What differs between the host and a GPU, apart from launching kernels.
#pragma once

#include <cstddef>
#include <string>

#include "tailrace/compute/device.hpp"

namespace tailrace {

class Runtime {
 public:
  virtual ~Runtime() = default;

  /// Zeroed and aligned for any vector; null if there is no room.
  [[nodiscard]] virtual void* allocate(const Device& device, std::size_t bytes) const = 0;
  virtual void release(void* memory) const noexcept = 0;
  /// Either end may be on the host. Data that lands on the host is there on return.
  virtual void copy(const Device& device, void* to, const void* from, std::size_t bytes) const = 0;
  virtual void synchronize(const Device& device) const = 0;
  [[nodiscard]] virtual std::size_t free_memory(const Device& device) const = 0;
  [[nodiscard]] virtual std::string describe(const Device& device) const = 0;
};

[[nodiscard]] const Runtime& runtime(const Device& device);
[[nodiscard]] const Runtime& host_runtime();

// These three exist only where built_with_cuda is true.
[[nodiscard]] const Runtime& cuda_runtime();
[[nodiscard]] int cuda_cards();
/// Why card `gpu` cannot be used; empty if it can.
[[nodiscard]] std::string cuda_obstacle(int gpu);

}  // namespace tailrace
