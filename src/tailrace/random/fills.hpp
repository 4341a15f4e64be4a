// What the back ends of a Source share.
#pragma once

#include <cstddef>

#include "tailrace/compute/device.hpp"
#include "tailrace/random/mt607.hpp"
#include "tailrace/random/variates.hpp"

namespace tailrace::random {

/// Each makes two values of two words.
struct Bits {
  using Value = std::uint32_t;
  KERNEL static std::array<Value, 2> of(std::uint32_t a, std::uint32_t b) { return {a, b}; }
};
struct Uniform {
  using Value = float;
  KERNEL static std::array<Value, 2> of(std::uint32_t a, std::uint32_t b) { return {uniform(a), uniform(b)}; }
};
struct Normal {
  using Value = float;
  KERNEL static std::array<Value, 2> of(std::uint32_t a, std::uint32_t b) { return normals(a, b); }
};
struct Exponential {
  using Value = float;
  KERNEL static std::array<Value, 2> of(std::uint32_t a, std::uint32_t b) { return {exponential(a), exponential(b)}; }
};

template <class Variate>
struct Fill {
  using Value = Variate::Value;
  /// Two turns of the state make whole pairs, and leave its oldest word in front.
  static constexpr int round = 2 * MT607::words;

  Value* out;
  std::size_t size;
  std::uint64_t seed, position;  ///< of Philox
  int streams;                   ///< of MT607, or 0
  const Parameters* parameters;
  std::uint32_t* words;  ///< word k of stream s is at k·streams + s

  [[nodiscard]] KERNEL std::array<Value, 4> block(std::size_t index) const {
    const Block bits = philox(seed, position + index, 0, 0);
    const std::array<Value, 2> first = Variate::of(bits[0], bits[1]), second = Variate::of(bits[2], bits[3]);
    return {first[0], first[1], second[0], second[1]};
  }

  /// The outputs k and k + 1 of a round. `word(i)` refers to word i of the stream's state.
  template <class Word>
  KERNEL static std::array<Value, 2> pair(const Parameters& p, int k, Word word) {
    constexpr int n = MT607::words;
    const std::uint32_t first = word(k % n) = p.twist(word(k % n), word((k + 1) % n), word((k + MT607::middle) % n));
    const std::uint32_t second = word((k + 1) % n) =
        p.twist(word((k + 1) % n), word((k + 2) % n), word((k + 1 + MT607::middle) % n));
    return Variate::of(p.temper(first), p.temper(second));
  }
};

template <InstructionSet Set, class Variate>
void fill_on_cpu(const Device& device, const Fill<Variate>& fill);
template <class Variate>
void fill_on_gpu(const Device& device, const Fill<Variate>& fill);

}  // namespace tailrace::random
