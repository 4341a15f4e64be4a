// Spellings that let one function serve the C++ compiler and nvcc.
#pragma once

// Forced inlining also keeps code built for AVX out of the symbols that the linker shares with baseline code.
#define INLINE inline __attribute__((always_inline))

#ifdef __CUDACC__
#define KERNEL __host__ __device__ INLINE
#define UNROLLED _Pragma("unroll")
#else
#define KERNEL INLINE
#define UNROLLED _Pragma("GCC unroll 32")
#endif
