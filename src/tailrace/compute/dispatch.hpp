#pragma once

#include <type_traits>

#include "tailrace/compute/device.hpp"

namespace tailrace {

/// Calls `visitor` with the device's instruction set as a constant, to pick among the builds of a SIMD file.
template <class Visitor>
auto for_instructions([[maybe_unused]] const Device& device, Visitor visitor) {
  using enum InstructionSet;
#if defined(__x86_64__) && !defined(TAILRACE_BASELINE_ONLY)
  if (device.instructions == avx512) return visitor(std::integral_constant<InstructionSet, avx512>{});
  if (device.instructions == avx2) return visitor(std::integral_constant<InstructionSet, avx2>{});
#endif
  return visitor(std::integral_constant<InstructionSet, baseline>{});
}

}  // namespace tailrace
