// A fixed number of neighbouring values that behave as one number: SIMD vectors on a CPU, registers on a GPU.
#pragma once

#include <type_traits>

#include "tailrace/base/portable.hpp"

#ifndef __CUDACC__
#include "tailrace/compute/lanes.hpp"
#endif

namespace tailrace {

#ifdef __CUDACC__
template <class T, int N>
inline constexpr int values_per_part = 1;
#else
template <class T, int N>
constexpr int values_per_part = N < vector_bytes / int{sizeof(T)} ? N : vector_bytes / int{sizeof(T)};
#endif

/// `Count` values in a register, and the same at any address. `auto` would drop that alignment.
template <class T, int Count>
struct PartOf {
  using Type [[gnu::vector_size(Count * sizeof(T))]] = T;
  using Loose [[gnu::vector_size(Count * sizeof(T)), gnu::aligned(sizeof(T))]] = T;
};
template <class T>
struct PartOf<T, 1> {
  using Type = T;
  using Loose = T;
};

#define TAILRACE_EACH_PART(value)                           \
  Pack result;                                              \
  UNROLLED                                                  \
  for (int i = 0; i < parts; ++i) result.part[i] = (value); \
  return result

/// On a GPU, a pack of several values must lie at a multiple of 16 bytes.
template <class T, int N, int Width = values_per_part<T, N>>
struct Pack {
  using Part = typename PartOf<T, Width>::Type;
  static constexpr int parts = N / Width;
  Part part[parts];

  Pack() = default;
  KERNEL Pack(T all) {
    UNROLLED
    for (int i = 0; i < parts; ++i) part[i] = all - Part{};
  }

  /// Memory may hold another floating-point type.
  template <class Stored>
  KERNEL static Pack load(const Stored* from) {
    if constexpr (Width > 1) {
      using Memory = PartOf<Stored, Width>;
      TAILRACE_EACH_PART(__builtin_convertvector(reinterpret_cast<const Memory::Loose*>(from)[i], Part));
    } else {
      Stored values[N];
      transfer<false>(values, from);
      TAILRACE_EACH_PART(static_cast<T>(values[i]));
    }
  }

  template <class Stored>
  KERNEL void store(Stored* to) const {
    if constexpr (Width > 1) {
      using Memory = PartOf<Stored, Width>;
      UNROLLED
      for (int i = 0; i < parts; ++i)
        reinterpret_cast<Memory::Loose*>(to)[i] = __builtin_convertvector(part[i], typename Memory::Type);
    } else {
      Stored values[N];
      UNROLLED
      for (int i = 0; i < N; ++i) values[i] = static_cast<Stored>(part[i]);
      transfer<true>(to, values);
    }
  }

  KERNEL T operator[](int lane) const {
    if constexpr (Width > 1) {
      return part[lane / Width][lane % Width];
    } else {
      return part[lane];
    }
  }

  KERNEL friend Pack operator+(Pack a, Pack b) { TAILRACE_EACH_PART(a.part[i] + b.part[i]); }
  KERNEL friend Pack operator-(Pack a, Pack b) { TAILRACE_EACH_PART(a.part[i] - b.part[i]); }
  KERNEL friend Pack operator*(Pack a, Pack b) { TAILRACE_EACH_PART(a.part[i] * b.part[i]); }
  KERNEL friend Pack operator/(Pack a, Pack b) { TAILRACE_EACH_PART(a.part[i] / b.part[i]); }
  KERNEL friend Pack operator-(Pack a) { TAILRACE_EACH_PART(-a.part[i]); }
  KERNEL Pack& operator+=(Pack b) { return *this = *this + b; }
  KERNEL Pack& operator-=(Pack b) { return *this = *this - b; }

  /// a < b ? yes : no, lane by lane.
  KERNEL friend Pack if_less(Pack a, Pack b, Pack yes, Pack no) {
    TAILRACE_EACH_PART(a.part[i] < b.part[i] ? yes.part[i] : no.part[i]);
  }
  /// These three pass on a NaN in `a`.
  KERNEL friend Pack larger(Pack a, Pack b) { return if_less(a, b, b, a); }
  KERNEL friend Pack smaller(Pack a, Pack b) { return if_less(b, a, b, a); }
  KERNEL friend Pack magnitude(Pack a) { return larger(a, -a); }

  KERNEL friend T sum_of(Pack a) {
    UNROLLED
    for (int i = 1; i < parts; ++i) a.part[0] += a.part[i];
    T sum = a[0];
    UNROLLED
    for (int lane = 1; lane < Width; ++lane) sum += a[lane];
    return sum;
  }

  KERNEL friend T least_of(Pack a) {
    T least = a[0];
    UNROLLED
    for (int lane = 1; lane < N; ++lane) least = a[lane] < least ? a[lane] : least;
    return least;
  }

 private:
  /// Between registers and memory, which a GPU reaches 16 bytes at a time.
  template <bool ToMemory, class Stored>
  KERNEL static void transfer(Stored* to, const Stored* from) {
#ifdef __CUDA_ARCH__
    if constexpr (N * sizeof(Stored) % 16 == 0) {
      using Piece = std::conditional_t<sizeof(Stored) == 4, float4, double2>;
      UNROLLED
      for (int i = 0; i < N; i += 16 / sizeof(Stored)) {
        Piece piece;
        if constexpr (ToMemory) {
          memcpy(&piece, from + i, 16);
          *reinterpret_cast<Piece*>(to + i) = piece;
        } else {
          piece = *reinterpret_cast<const Piece*>(from + i);
          memcpy(to + i, &piece, 16);
        }
      }
    } else
#endif
    {
      UNROLLED
      for (int i = 0; i < N; ++i) to[i] = from[i];
    }
  }
};

#undef TAILRACE_EACH_PART

}  // namespace tailrace
