#pragma once

#include <cstdint>

#include "tailrace/compute/cuda.cuh"
#include "tailrace/stencil/rule.hpp"

namespace tailrace::stencil::cuda {

using tailrace::cuda::check;

/// Cells side by side along x, which one instruction moves.
template <class T, int Width>
struct alignas(sizeof(T) * Width) Packet {
  T of[Width];
};

template <class T>
inline constexpr int widest = 16 / sizeof(T);

/// Whether every row of every array starts with a widest packet.
template <class T, int Inputs, int Outputs>
bool aligned(const Pass<T, Inputs, Outputs>& pass) {
  std::uintptr_t bits = pass.domain.shape.x * sizeof(T);
  for (const T* array : pass.in) bits |= reinterpret_cast<std::uintptr_t>(array);
  for (const T* array : pass.out) bits |= reinterpret_cast<std::uintptr_t>(array);
  return bits % 16 == 0;
}

/// `resolve`, with its divisions kept out of the way of the usual case.
inline __device__ __noinline__ int resolve_far(int i, int size, Edge edge) { return resolve(i, size, edge); }

__device__ INLINE int locate(int i, int size, Edge edge) { return in_range(i, size) ? i : resolve_far(i, size, edge); }

}  // namespace tailrace::stencil::cuda
