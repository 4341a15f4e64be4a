// What physics may do with a value besides + - *. lanes.hpp offers the same for SIMD vectors.
#pragma once

#include <cmath>

#include "tailrace/base/portable.hpp"

namespace tailrace {

/// a·b + c with one rounding. The compilers fuse nothing else.
KERNEL float mul_add(float a, float b, float c) { return ::fmaf(a, b, c); }
KERNEL double mul_add(double a, double b, double c) { return ::fma(a, b, c); }

/// 1/a. In single precision a GPU takes its one-instruction form, which may be off by one in the last place.
KERNEL float reciprocal(float a) {
#ifdef __CUDA_ARCH__
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(a));
  return a;
#else
  return 1 / a;
#endif
}
KERNEL double reciprocal(double a) { return 1 / a; }

/// √a, with the same allowance.
KERNEL float square_root(float a) {
#ifdef __CUDA_ARCH__
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(a));
  return a;
#else
  return ::sqrtf(a);
#endif
}
KERNEL double square_root(double a) { return ::sqrt(a); }

/// Where a sum starts. Adding to −0 changes nothing, so compilers drop that addition; they must keep one to +0.
template <class T>
KERNEL T empty_sum() {
  return T(-0.0);
}

/// sum + factor·term, for a factor that is known once loops are unrolled: 0 costs nothing and ±1 an addition.
template <class T>
KERNEL T add_multiple(T sum, double factor, T term) {
  if (factor == 0) return sum;
  if (factor == 1) return sum + term;
  if (factor == -1) return sum - term;
  return mul_add(T(factor), term, sum);
}

}  // namespace tailrace
