// Lets the compiler vectorise a loop in a template for the processor that the program finds itself on.
#pragma once

#include "tailrace/compute/device.hpp"

/// Stands before a loop whose rounds do not depend on each other.
#if defined(__clang__) || defined(__CUDA_ARCH__)
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace tailrace::cpu {

/// `Loop::run` and all that it calls, built twice. Only these two functions reach the linker, so no baseline caller can
/// be handed wide code. Processors with AVX-512 take the AVX2 build: such loops wait for memory.
template <class Loop, class Result, class... Arguments>
struct Vectorized {
  [[gnu::flatten]] static Result narrow(Arguments... arguments) { return Loop::run(arguments...); }
#ifdef __x86_64__
  [[gnu::flatten, gnu::target("avx2,fma")]] static Result wide(Arguments... arguments) {
    return Loop::run(arguments...);
  }
#endif

  static auto choose([[maybe_unused]] const Device& device) {
#ifdef __x86_64__
    if (device.instructions != InstructionSet::baseline) return &wide;
#endif
    return &narrow;
  }
};

}  // namespace tailrace::cpu
