// Spellings that let one function serve the C++ compiler and nvcc.
#pragma once

// Forced inlining also keeps code built for AVX out of the symbols that the linker shares with baseline code.
#define INLINE inline __attribute__((always_inline))

#ifdef __CUDACC__
#define KERNEL __host__ __device__ INLINE
#define NOT_INLINED __host__ __device__ __noinline__
#else
#define KERNEL INLINE
#define NOT_INLINED __attribute__((noinline))
#endif

// nvcc hands host code on to g++, which knows only its own pragma.
#ifdef __CUDA_ARCH__
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED _Pragma("GCC unroll 32")
#endif
