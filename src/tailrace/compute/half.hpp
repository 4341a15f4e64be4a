// IEEE 754 half precision, for storage alone.
#pragma once

#include <cstdint>
#include <type_traits>

#include "tailrace/base/portable.hpp"

namespace tailrace {

/// Rounds to nearest, with ties to even, and gives the same bits on every device.
class Half {
 public:
  Half() = default;

  KERNEL explicit Half(float value) {
#ifdef __CUDA_ARCH__
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits_) : "f"(value));
#else
    const std::uint32_t all = bits_of(value), size = all & 0x7fffffff;
    // Adding a half leaves a subnormal's digits in the last place, where the addition has rounded them.
    const std::uint32_t tiny = bits_of(float_of(size) + 0.5F) - bits_of(0.5F);
    const std::uint32_t normal = (size - bias + 0xfff + (size >> 13 & 1)) >> 13;
    const std::uint32_t huge = size > 0x7f800000 ? 0x7e00 : 0x7c00;
    bits_ = (all >> 16 & 0x8000) | (size < bits_of(least_normal) ? tiny : size < bits_of(65536) ? normal : huge);
#endif
  }
  KERNEL explicit Half(double value) : Half(static_cast<float>(value)) {}

  KERNEL operator float() const {
#ifdef __CUDA_ARCH__
    float value = 0;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits_));
    return value;
#else
    const std::uint32_t exponent = bits_ & 0x7c00U, moved = ((bits_ & 0x7fffU) << 13) + bias;
    const std::uint32_t tiny = bits_of(float_of(moved + (1U << 23)) - least_normal);
    return float_of((bits_ & 0x8000U) << 16 | (exponent == 0 ? tiny : exponent == 0x7c00 ? moved + bias : moved));
#endif
  }

 private:
  static constexpr std::uint32_t bias = (127U - 15) << 23;
  static constexpr float least_normal = 0x1p-14F;

  INLINE static std::uint32_t bits_of(float value) { return __builtin_bit_cast(std::uint32_t, value); }
  INLINE static float float_of(std::uint32_t bits) { return __builtin_bit_cast(float, bits); }

  std::uint16_t bits_;
};

/// The type that values stored as `T` are computed in.
template <class T>
using Real = std::conditional_t<std::is_same_v<std::remove_const_t<T>, Half>, float, std::remove_const_t<T>>;

}  // namespace tailrace
