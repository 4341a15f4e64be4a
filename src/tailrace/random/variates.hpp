// Random words as variates. The logarithm and the sine are written out in operations that IEEE 754 rounds exactly, so
// every device gives the same bits, and loops over them vectorise.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "tailrace/compute/arithmetic.hpp"

namespace tailrace::random {

/// c₀ + c₁ x + c₂ x² + …
template <class... Rest>
KERNEL float polynomial([[maybe_unused]] float x, float first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return first;
  } else {
    return mul_add(polynomial(x, rest...), x, first);
  }
}

KERNEL std::int32_t bits_of(float x) { return __builtin_bit_cast(std::int32_t, x); }
KERNEL float from_bits(std::int32_t bits) { return __builtin_bit_cast(float, bits); }

/// −ln u for 0 < u ≤ 1, to two units in the last place.
KERNEL float minus_log(float u) {
  // u = 2^exponent (1 + x), with 1 + x between √½ and √2.
  const std::int32_t exponent = (bits_of(u) - 0x3f3504f3) & -0x800000;
  const float x = from_bits(bits_of(u) - exponent) - 1;
  const float ratio = polynomial(x, -1.0F, 0.499999881F, -0.333341837F, 0.250021547F, -0.199569777F, 0.165606961F,
                                 -0.149490952F, 0.143773302F, -0.0874394551F);
  return mul_add(static_cast<float>(-exponent), 0x1p-23F * std::numbers::ln2_v<float>, x * ratio);
}

/// On [0, 1), in steps of 2⁻²⁴.
KERNEL float uniform(std::uint32_t word) { return static_cast<float>(static_cast<std::int32_t>(word >> 8)) * 0x1p-24F; }

/// On (0, 1), in steps of 2⁻⁵².
KERNEL double uniform(std::uint32_t high, std::uint32_t low) {
  return (static_cast<double>(std::uint64_t{high} << 20 | low >> 12) + 0.5) * 0x1p-52;
}

/// Of mean 1.
KERNEL float exponential(std::uint32_t word) {
  return minus_log(mul_add(static_cast<float>(word), 0x1p-32F, 0x1p-33F));
}

/// The cosine and the sine of a uniform angle, from the top 24 bits.
KERNEL std::array<float, 2> on_circle(std::uint32_t word) {
  // A share of a half turn, from −½ to ½, and a bit that mirrors it.
  const float x = static_cast<float>(static_cast<std::int32_t>((word << 1 & ~0x1ffU) | 0x100)) * 0x1p-32F;
  const float cosine = polynomial(x * x, 0.99999994F, -4.934793F, 4.05841112F, -1.33187652F, 0.219689608F);
  return {from_bits(bits_of(cosine) ^ static_cast<std::int32_t>(word & 0x80000000)),
          x * polynomial(x * x, std::numbers::pi_v<float>, -5.1677103F, 2.55007744F, -0.598291278F, 0.0776576623F)};
}

/// Two independent standard normal variates (Box & Muller 1958). The radius takes 40 bits, so no tail is cut off that
/// is likelier than 2⁻⁴¹.
KERNEL std::array<float, 2> normals(std::uint32_t first, std::uint32_t second) {
  const float fine = mul_add(static_cast<float>(static_cast<std::int32_t>(second & 0xff)), 0x1p-40F, 0x1p-41F);
  const float radius = ::sqrtf(2 * minus_log(mul_add(static_cast<float>(first), 0x1p-32F, fine)));
  const std::array<float, 2> direction = on_circle(second);
  return {radius * direction[0], radius * direction[1]};
}

template <class Generator>
KERNEL double fine_uniform(Generator& generator) {
  const std::uint32_t high = generator();
  return uniform(high, generator());
}

/// Exact for any mean from 0 to 10¹²: by inversion below 10, and by transformed rejection above (Hörmann 1993).
template <class Generator>
KERNEL std::int64_t poisson(Generator& generator, double mean) {
  if (mean < 10) {
    double rest = fine_uniform(generator), term = ::exp(-mean);
    std::int64_t k = 0;
    while (rest > term && term > 0) rest -= term, term *= mean / static_cast<double>(++k);
    return k;
  }
  const double b = 0.931 + 2.53 * ::sqrt(mean), a = 0.02483 * b - 0.059;
  const double hat = 1.1239 + 1.1328 / (b - 3.4), squeeze = 0.9277 - 3.6224 / (b - 2);
  for (;;) {
    const double u = fine_uniform(generator) - 0.5, v = fine_uniform(generator), edge = 0.5 - ::fabs(u);
    const double k = ::floor((2 * a / edge + b) * u + mean + 0.43);
    if (k < 0) continue;
    if ((edge >= 0.07 && v <= squeeze) ||
        ::log(v * hat / (a / (edge * edge) + b)) <= k * ::log(mean) - mean - ::lgamma(k + 1))
      return static_cast<std::int64_t>(k);
  }
}

}  // namespace tailrace::random
