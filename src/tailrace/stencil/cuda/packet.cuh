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

/// From an array that the kernel does not write. Left to itself, the compiler reads a packet that is used one value at
/// a time by as many instructions, and the first cache then sets the speed.
template <int Width, class T>
KERNEL Packet<T, Width> load_whole(const T* from) {
#ifdef __CUDA_ARCH__
  if constexpr (Width == 4 && std::is_same_v<T, float>) {
    Packet<T, Width> p;
    asm("ld.global.nc.v4.f32 {%0, %1, %2, %3}, [%4];"
        : "=f"(p.of[0]), "=f"(p.of[1]), "=f"(p.of[2]), "=f"(p.of[3])
        : "l"(from));
    return p;
  } else if constexpr (Width == 2 && std::is_same_v<T, double>) {
    Packet<T, Width> p;
    asm("ld.global.nc.v2.f64 {%0, %1}, [%2];" : "=d"(p.of[0]), "=d"(p.of[1]) : "l"(from));
    return p;
  }
#endif
  return *reinterpret_cast<const Packet<T, Width>*>(from);
}

/// Whether every row of every array starts with a widest packet.
template <class T, int Inputs, int Outputs>
bool aligned(const Pass<T, Inputs, Outputs>& pass) {
  std::uintptr_t bits = pass.domain.shape.x * sizeof(T);
  for (const T* array : pass.in) bits |= reinterpret_cast<std::uintptr_t>(array);
  for (const T* array : pass.out) bits |= reinterpret_cast<std::uintptr_t>(array);
  return bits % 16 == 0;
}

inline __device__ __noinline__ int resolve_far(int i, int size, Edge edge) { return resolve(i, size, edge); }

/// `resolve`, without its 64-bit divisions for the cells just beyond an edge: in 3D, half the warps have one of those.
__device__ INLINE int locate(int i, int size, Edge edge) {
  if (in_range(i, size)) return i;
  if (size < 2 || (i != -1 && i != size)) return resolve_far(i, size, edge);
  const int depth = edge == Edge::wrap ? size - 1 : edge == Edge::mirror ? 1 : 0;
  return edge == Edge::constant ? outside : i < 0 ? depth : size - 1 - depth;
}

}  // namespace tailrace::stencil::cuda
