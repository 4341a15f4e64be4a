// One step on a GPU. A thread computes a few packets, one above the other along y or z, and the compiler shares their
// loads. The edges are resolved once, to the numbers of the columns, rows and layers that the thread sees.
#pragma once

#include <algorithm>

#include "tailrace/stencil/cuda/packet.cuh"

namespace tailrace::stencil::cuda {

template <class Rule, class T, int Inputs, int Width>
struct Stack {
  using R = Reach<Rule>;
  static constexpr int loads = Inputs * (R::axial ? 1 + 2 * (R::y + R::z + R::w) : R::rows);
  static constexpr int height = loads > 12 ? 1 : 4;
  static constexpr int along_y = R::z > 0 ? 1 : height, along_z = height / along_y;

  int x;
  int columns[Width + 2 * R::x], rows[along_y + 2 * R::y], layers[along_z + 2 * R::z], volumes[1 + 2 * R::w];
};

/// Only with `Constant` can a place be `outside`.
template <class Rule, class T, int Inputs, int Width, bool Constant>
struct Neighborhood {
  using R = Reach<Rule>;
  const Stack<Rule, T, Inputs, Width>& stack;
  const T* values;
  Shape n;
  T beyond;
  Offset own;  ///< within the stack

  KERNEL T operator()(int dx = 0, int dy = 0, int dz = 0, int dw = 0) const {
    const int j = own.x + dx, column = stack.columns[j + R::x];
    const Offset c{0, stack.rows[own.y + dy + R::y], stack.layers[own.z + dz + R::z], stack.volumes[dw + R::w]};
    const bool held = !Constant || (c.y | c.z | c.w) >= 0;
    // Any row will do where there is none, and loads without a condition can be shared.
    const T* row = values + (held ? n.index(c) : 0);
    if (j < 0 || j >= Width) return held && (!Constant || column >= 0) ? row[column] : beyond;
    const T value = load_whole<Width>(row + stack.x).of[j];
    return held ? value : beyond;
  }
};

template <int Count>
__device__ INLINE void locate_all(int (&places)[Count], int first, int size, Edge edge) {
  UNROLLED
  for (int k = 0; k < Count; ++k) places[k] = first + k;
  if (first >= 0 && first + Count <= size) return;
  UNROLLED
  for (int k = 0; k < Count; ++k) places[k] = locate(places[k], size, edge);
}

/// `first` is the launch's first block, as one launch may not reach all of y and z.
template <class Rule, class T, int Inputs, int Outputs, int Width, bool Constant>
__global__ void __launch_bounds__(256) one_step_kernel(Rule rule, Pass<T, Inputs, Outputs> pass, Offset first) {
  using S = Stack<Rule, T, Inputs, Width>;
  using R = Reach<Rule>;
  const Shape n = pass.domain.shape;
  const Edges edges = pass.domain.edges;
  const Offset c{static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) * Width,
                 static_cast<int>((first.y + blockIdx.y) * blockDim.y + threadIdx.y) * S::along_y,
                 static_cast<int>(first.z + blockIdx.z) * S::along_z, first.w};
  if (c.x >= n.x || c.y >= n.y) return;
  S stack;
  stack.x = c.x;
  locate_all(stack.columns, c.x - R::x, n.x, edges.x);
  locate_all(stack.rows, c.y - R::y, n.y, edges.y);
  locate_all(stack.layers, c.z - R::z, n.z, edges.z);
  locate_all(stack.volumes, c.w - R::w, n.w, edges.w);

  Packet<T, Width> results[S::height][Outputs];
  UNROLLED
  for (int h = 0; h < S::height; ++h) {
    UNROLLED
    for (int j = 0; j < Width; ++j) {
      const auto values = evaluate<T, Inputs, Outputs>(rule, [&](int k) {
        return Neighborhood<Rule, T, Inputs, Width, Constant>{
            stack, pass.in[k], n, static_cast<T>(edges.value), {j, h % S::along_y, h / S::along_y}};
      });
      UNROLLED
      for (int k = 0; k < Outputs; ++k) results[h][k].of[j] = values[k];
    }
  }
  UNROLLED
  for (int h = 0; h < S::height; ++h) {
    const Offset to{c.x, c.y + h % S::along_y, c.z + h / S::along_y, c.w};
    if (to.y >= n.y || to.z >= n.z) break;
    UNROLLED
    for (int k = 0; k < Outputs; ++k) *reinterpret_cast<Packet<T, Width>*>(pass.out[k] + n.index(to)) = results[h][k];
  }
}

/// Calls `launch(blocks, threads, first)` until threads with `each` cells have covered `n`.
template <class Launch>
void cover(Shape n, Shape each, Launch launch) {
  constexpr int most = 65535;
  const auto count = [](int cells, int per) { return (cells - 1) / per + 1; };
  const int high = n.y >= 8 * each.y ? 8 : n.y >= 2 * each.y ? 2 : 1;
  const Shape blocks{count(n.x, 256 / high * each.x), count(n.y, high * each.y), count(n.z, each.z), n.w};
  for (Offset first; first.w < blocks.w; ++first.w) {
    for (first.z = 0; first.z < blocks.z; first.z += most) {
      for (first.y = 0; first.y < blocks.y; first.y += most)
        launch(dim3(blocks.x, std::min(most, blocks.y - first.y), std::min(most, blocks.z - first.z)),
               dim3(256 / high, high), first);
    }
  }
  check(cudaGetLastError());
}

template <int Width, bool Constant, class Rule, class T, int Inputs, int Outputs>
void launch_one_step(const Rule& rule, const Pass<T, Inputs, Outputs>& pass) {
  using S = Stack<Rule, T, Inputs, Width>;
  cover(pass.domain.shape, {Width, S::along_y, S::along_z}, [&](dim3 blocks, dim3 threads, Offset first) {
    one_step_kernel<Rule, T, Inputs, Outputs, Width, Constant><<<blocks, threads>>>(rule, pass, first);
  });
}

template <class Rule, class T, int Inputs, int Outputs>
void one_step(const Device& device, const Rule& rule, const Pass<T, Inputs, Outputs>& pass) {
  tailrace::cuda::use(device);
  bool constant = false;
  for (int a = 0; a < axes; ++a) constant = constant || pass.domain.edges[a] == Edge::constant;
  if (!aligned(pass)) return launch_one_step<1, true>(rule, pass);
  constant ? launch_one_step<widest<T>, true>(rule, pass) : launch_one_step<widest<T>, false>(rule, pass);
}

}  // namespace tailrace::stencil::cuda
