// Copies between a GPU and pinned memory, beside the kernels and not after them.
#pragma once

#include <cstddef>
#include <memory>

#include "tailrace/compute/device.hpp"

namespace tailrace {

class Courier {
 public:
  virtual ~Courier() = default;

  /// Later copies wait for the kernels launched so far, and for no others.
  virtual void follow_kernels() = 0;
  /// Pinned memory, which lasts until the next call.
  [[nodiscard]] virtual std::byte* room(std::size_t bytes) = 0;
  /// Pins a piece of someone else's memory, which must outlast the courier, unless it has done so before.
  /// If that fails, copies are only slower.
  virtual void pin(std::byte* memory, std::size_t bytes) = 0;
  /// Returns at once. Copies are made in order.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  /// For the copies, and the kernels that they follow.
  virtual void wait() = 0;
};

/// Exists only where built_with_cuda is true.
[[nodiscard]] std::unique_ptr<Courier> make_courier(const Device& gpu);

}  // namespace tailrace
