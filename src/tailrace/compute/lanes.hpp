// SIMD vectors as wide as the instruction set that this file is being built for. For files under SIMD in CMake.
#pragma once

#include <type_traits>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "tailrace/base/portable.hpp"
#include "tailrace/compute/device.hpp"
#include "tailrace/compute/half.hpp"

#if defined(__AVX512F__)
#define TAILRACE_INSTRUCTIONS avx512
#define TAILRACE_INTRINSIC(name) _mm512_##name
#elif defined(__AVX2__) && defined(__FMA__)
#define TAILRACE_INSTRUCTIONS avx2
#define TAILRACE_INTRINSIC(name) _mm256_##name
#else
#define TAILRACE_INSTRUCTIONS baseline
#ifdef __x86_64__
#define TAILRACE_INTRINSIC(name) _mm_##name
#endif
#endif

namespace tailrace::inline TAILRACE_INSTRUCTIONS {

inline constexpr InstructionSet native_instructions = InstructionSet::TAILRACE_INSTRUCTIONS;
inline constexpr int vector_bytes = 16 << static_cast<int>(native_instructions);

/// Neighbouring values that behave as one number. The baseline set has no fused multiply-add, so it rounds twice.
template <class T>
struct Lanes {
  static constexpr int count = vector_bytes / sizeof(T);
  using Vector [[gnu::vector_size(vector_bytes)]] = T;
  Vector v;

  Lanes() = default;
  INLINE explicit Lanes(double all) : v(static_cast<T>(all) - Vector{}) {}
  INLINE Lanes(Vector values) : v(values) {}

  /// From and to any address.
  INLINE static Lanes load(const T* from) {
    using Loose [[gnu::vector_size(vector_bytes), gnu::aligned(sizeof(T))]] = T;
    return Vector(*reinterpret_cast<const Loose*>(from));
  }
  INLINE void store(T* to) const {
    using Loose [[gnu::vector_size(vector_bytes), gnu::aligned(sizeof(T))]] = T;
    *reinterpret_cast<Loose*>(to) = v;
  }

  INLINE static Lanes load(const Half* from) {
#if defined(__AVX512F__)
    return _mm512_maskz_cvtph_ps(0xffff, _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)));
#elif defined(__AVX2__) && defined(__F16C__)
    return _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
#else
    Vector values{};
    for (int lane = 0; lane < count; ++lane) values[lane] = from[lane];
    return values;
#endif
  }
  INLINE void store(Half* to) const {
#if defined(__AVX512F__)
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), _mm512_maskz_cvtps_ph(0xffff, v, _MM_FROUND_TO_NEAREST_INT));
#elif defined(__AVX2__) && defined(__F16C__)
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm256_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT));
#else
    for (int lane = 0; lane < count; ++lane) to[lane] = Half(v[lane]);
#endif
  }

  /// What is left of the values once they have been stored as `Stored`.
  template <class Stored>
  [[nodiscard]] INLINE Lanes as_stored() const {
    Stored values[count];
    store(values);
    return load(values);
  }

  /// To an aligned address, past the caches. Other threads see it after finish_streaming_stores.
  INLINE void stream(T* to) const {
#ifdef __x86_64__
    if constexpr (std::is_same_v<T, float>) {
      TAILRACE_INTRINSIC(stream_ps)(to, v);
    } else {
      TAILRACE_INTRINSIC(stream_pd)(to, v);
    }
#else
    store(to);
#endif
  }

  INLINE friend Lanes operator+(Lanes a, Lanes b) { return a.v + b.v; }
  INLINE friend Lanes operator-(Lanes a, Lanes b) { return a.v - b.v; }
  INLINE friend Lanes operator-(Lanes a) { return -a.v; }
  INLINE friend Lanes operator*(Lanes a, Lanes b) { return a.v * b.v; }
  INLINE friend Lanes reciprocal(Lanes a) { return T{1} / a.v; }

  INLINE friend Lanes mul_add(Lanes a, Lanes b, Lanes c) {
#if defined(__AVX2__) && defined(__FMA__)
    if constexpr (std::is_same_v<T, float>) {
      return TAILRACE_INTRINSIC(fmadd_ps)(a.v, b.v, c.v);
    } else {
      return TAILRACE_INTRINSIC(fmadd_pd)(a.v, b.v, c.v);
    }
#else
    return a * b + c;
#endif
  }

  INLINE friend Lanes square_root(Lanes a) {
#if defined(__AVX512F__)
    // The unmasked forms trip GCC 12's warning about an undefined vector.
    if constexpr (std::is_same_v<T, float>) {
      return _mm512_maskz_sqrt_ps(0xffff, a.v);
    } else {
      return _mm512_maskz_sqrt_pd(0xff, a.v);
    }
#elif defined(__x86_64__)
    if constexpr (std::is_same_v<T, float>) {
      return TAILRACE_INTRINSIC(sqrt_ps)(a.v);
    } else {
      return TAILRACE_INTRINSIC(sqrt_pd)(a.v);
    }
#else
    for (int lane = 0; lane < count; ++lane) a.v[lane] = __builtin_sqrt(a.v[lane]);
    return a;
#endif
  }
};

INLINE void finish_streaming_stores() {
#ifdef __x86_64__
  _mm_sfence();
#endif
}

/// While it lives, this thread takes subnormal numbers for zero. They arise where a disturbance first enters fluid at
/// rest, and some processors spend a hundred cycles on each.
class FlushSubnormals {
#ifdef __x86_64__
 public:
  INLINE FlushSubnormals() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  INLINE ~FlushSubnormals() { _mm_setcsr(saved_); }
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;

 private:
  unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace tailrace::inline TAILRACE_INSTRUCTIONS

#undef TAILRACE_INSTRUCTIONS
#undef TAILRACE_INTRINSIC
