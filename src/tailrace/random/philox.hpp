// Philox4x32-10 (Salmon, Moraes, Dror & Shaw 2011): random words as a function of a seed and a counter, with no state.
#pragma once

#include <array>
#include <cstdint>

#include "tailrace/base/portable.hpp"

#define R123_USE_SSE 0
#define R123_USE_AES_NI 0
#ifdef __CUDACC__
#define R123_CUDA_DEVICE __host__ __device__
#endif
#include <Random123/philox.h>

namespace tailrace::random {

using Block = std::array<std::uint32_t, 4>;

KERNEL std::uint32_t low_word(std::uint64_t value) { return static_cast<std::uint32_t>(value); }
KERNEL std::uint32_t high_word(std::uint64_t value) { return static_cast<std::uint32_t>(value >> 32); }
KERNEL std::uint64_t joined(std::uint32_t low, std::uint32_t high) { return std::uint64_t{high} << 32 | low; }

/// The key is `seed`, and the counter is `stream`, `step` and `draw`, low words first. For one seed, no two counters
/// give the same block.
KERNEL Block philox(std::uint64_t seed, std::uint64_t stream, std::uint32_t step, std::uint32_t draw) {
  const philox4x32_ctr_t out =
      philox4x32_R(10, {{low_word(stream), high_word(stream), step, draw}}, {{low_word(seed), high_word(seed)}});
  return {out.v[0], out.v[1], out.v[2], out.v[3]};
}

/// The words of one seed, stream and step in turn, as a UniformRandomBitGenerator. They repeat after 2³⁴.
class Philox {
 public:
  using result_type = std::uint32_t;
  KERNEL static constexpr result_type min() { return 0; }
  KERNEL static constexpr result_type max() { return ~result_type{0}; }

  KERNEL explicit Philox(std::uint64_t seed, std::uint64_t stream = 0, std::uint32_t step = 0)
      : seed_(seed), stream_(stream), step_(step) {}

  KERNEL result_type operator()() {
    if (used_ % 4 == 0) block_ = philox(seed_, stream_, step_, low_word(used_ / 4));
    return block_[used_++ % 4];
  }

 private:
  std::uint64_t seed_, stream_, used_ = 0;
  std::uint32_t step_;
  Block block_{};
};

}  // namespace tailrace::random
