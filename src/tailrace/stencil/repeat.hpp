#pragma once

#include <algorithm>
#include <utility>

#include "tailrace/compute/buffer.hpp"
#include "tailrace/error.hpp"
#include "tailrace/stencil/seams.hpp"

namespace tailrace::stencil {

/// Makes `pass.steps` steps in passes of up to `depth`, by `run(pass)`. The passes alternate between `out` and a spare
/// copy, which is made if they need one and `spare` is null, so the inputs stay as they are.
template <class T, int Inputs, int Outputs, class Run>
void repeat(const Device& device, Pass<T, Inputs, Outputs> pass, Offset reach, int depth, T* spare, Run run) {
  static_assert(Outputs <= Inputs, "each output of a step replaces an input");
  const std::int64_t cells = pass.domain.shape.count();
  if (pass.steps < 0) throw InputError("stencil: the number of steps is negative; give 0 or more");
  if (pass.steps == 0) {
    for (int k = 0; k < Outputs; ++k) copy(device, pass.out[k], pass.in[k], cells);
    return;
  }
  if (pass.domain.seams != nullptr) depth = pass.domain.seams->depth(depth, reach);
  const int passes = (pass.steps - 1) / depth + 1;
  Buffer<T> own(device, passes > 1 && spare == nullptr ? Outputs * cells : 0);
  std::array<T*, Outputs> other{};
  for (int k = 0; k < Outputs && passes > 1; ++k) other[k] = (spare != nullptr ? spare : own.data()) + k * cells;
  if (passes % 2 == 0) std::swap(pass.out, other);
  for (int left = pass.steps; left > 0; left -= pass.steps) {
    pass.steps = std::min(left, depth);
    make_pass(device, pass, reach, run);
    std::copy(pass.out.begin(), pass.out.end(), pass.in.begin());
    std::swap(pass.out, other);
  }
}

}  // namespace tailrace::stencil
