#pragma once

#include "tailrace/compute/buffer.hpp"
#include "tailrace/linalg/anderson.hpp"

namespace tailrace::linalg {

/// Anderson's method for a vector on a device. It takes `depth` floats for each entry.
/// The vector is that of all ranks, each of which holds its own `cells`, and all mix together.
class Accelerator {
 public:
  static constexpr int depth = 10;

  Accelerator(const Device& device, int cells, int parts);

  /// Where the caller writes G(x) − x, part after part.
  [[nodiscard]] float* change() { return changes_.data() + anderson_.place() * cells_ * parts_; }

  /// Moves `x` to the next iterate.
  void mix(double* x);
  /// Moves it by that change alone, and forgets the earlier ones.
  void follow(double* x);

 private:
  Device device_;
  int cells_, parts_;
  Anderson anderson_{depth};
  Buffer<float> changes_;
};

}  // namespace tailrace::linalg
