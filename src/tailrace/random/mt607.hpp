// The Mersenne Twister of period 2⁶⁰⁷ − 1, whose streams differ in their parameters (Matsumoto & Nishimura 2000).
#pragma once

#include <array>
#include <cstdint>

#include "tailrace/random/philox.hpp"

namespace tailrace::random {

/// parameters.hpp finds, checks and stores them.
struct Parameters {
  std::uint32_t matrix_a = 0, mask_b = 0, mask_c = 0;
  friend bool operator==(const Parameters&, const Parameters&) = default;

  /// Word k + 19 of the recurrence, from the words k, k + 1 and k + 9.
  [[nodiscard]] KERNEL std::uint32_t twist(std::uint32_t oldest, std::uint32_t second, std::uint32_t middle) const {
    return middle ^ (oldest >> 1) ^ ((0U - (second & 1)) & matrix_a);
  }
  [[nodiscard]] KERNEL std::uint32_t temper(std::uint32_t z) const {
    z ^= z >> 12;
    z ^= (z << 7) & mask_b;
    z ^= (z << 15) & mask_c;
    return z ^ (z >> 18);
  }
};

/// A UniformRandomBitGenerator for host and device code. Its bytes are its whole state.
class MT607 {
 public:
  static constexpr int degree = 607, words = 19, middle = 9;
  using State = std::array<std::uint32_t, words>;

  using result_type = std::uint32_t;
  KERNEL static constexpr result_type min() { return 0; }
  KERNEL static constexpr result_type max() { return ~result_type{0}; }

  /// Gives only zeros, until another is assigned to it.
  MT607() = default;

  /// The classic seeding. Generators that get the same seed this way start out correlated: see `stream`.
  KERNEL MT607(const Parameters& parameters, std::uint32_t seed) : parameters_(parameters), state_{seed} {
    for (std::uint32_t i = 1; i < words; ++i) state_[i] = 1812433253U * (state_[i - 1] ^ (state_[i - 1] >> 30)) + i;
  }

  /// One of many streams with a common seed. Its whole state is derived from the seed and its number, and no two
  /// numbers give the same state, even with the same parameters.
  KERNEL static MT607 stream(const Parameters& parameters, std::uint64_t seed, std::uint64_t number) {
    constexpr std::uint32_t reserved_step = 0xffffffff;
    State state{0x80000000};  // never all zero
    Philox source(seed, number, reserved_step);
    for (int i = 1; i < words; ++i) state[i] = source();
    return {parameters, state};
  }

  /// Goes on from what `word` gave.
  KERNEL static MT607 resumed(const Parameters& parameters, const State& state) { return {parameters, state}; }

  KERNEL result_type operator()() {
    const std::uint32_t k = oldest_;
    oldest_ = (k + 1) % words;
    state_[k] = parameters_.twist(state_[k], state_[oldest_], state_[(k + middle) % words]);
    return parameters_.temper(state_[k]);
  }

  /// The last 19 words of the recurrence, from the oldest on.
  [[nodiscard]] KERNEL std::uint32_t word(int age) const { return state_[(oldest_ + age) % words]; }

 private:
  KERNEL MT607(const Parameters& parameters, const State& state) : parameters_(parameters), state_(state) {}

  Parameters parameters_;
  State state_{};
  std::uint32_t oldest_ = 0;
};

}  // namespace tailrace::random
