// One step of a 3D lattice: a thread reads its cell, collides it, and writes each population where it streams to.
#include <algorithm>

#include "tailrace/compute/cuda.cuh"
#include "tailrace/flow/collisions.hpp"
#include "tailrace/flow/stepper.hpp"

namespace tailrace::flow {
namespace {

constexpr int block_threads = 256;

/// Where the populations of a cell land. One that meets a side which is not periodic stays where it is on that axis.
template <class Lattice, class T>
class Destinations {
 public:
  __device__ INLINE Destinations(const Pass<Lattice, T>& pass, Cell c) : pitch_(pass.layout.pitch()) {
    const Layout<Lattice>& layout = pass.layout;
    T* own = pass.to + layout.population(0, c);
    const int row = pitch_ * Lattice::q;
    UNROLLED
    for (int k = 0; k < 3; ++k) {
      x_[k] = reach(layout, c, 0, k - 1);
      y_[k] = reach(layout, c, 1, k - 1) * row;
      layers_[k] = own + reach(layout, c, 2, k - 1) * std::int64_t{row * layout.cells.y};
    }
  }

  /// Population `slot` of the cell that direction i leads to.
  [[nodiscard]] __device__ INLINE T& at(int i, int slot) const {
    const Cell e = Lattice::step(i);
    return layers_[e.z + 1][x_[e.x + 1] + y_[e.y + 1] + slot * pitch_];
  }

  /// Where population i of the neighbour that lies against its step along x lands.
  [[nodiscard]] __device__ INLINE T& from_neighbor(int i) const {
    const Cell e = Lattice::step(i);
    return layers_[e.z + 1][y_[e.y + 1] + i * pitch_];
  }

 private:
  __device__ INLINE static int reach(const Layout<Lattice>& layout, Cell c, int axis, int step) {
    const int last = layout.cells[axis] - 1;
    if (step == 0 || c[axis] != (step < 0 ? 0 : last)) return step;
    return layout.periodic[axis] ? -step * last : 0;
  }

  int pitch_, x_[3], y_[3];
  T* layers_[3];
};

/// Bit 2a is set if the cell lies on the low side of axis a and that is free slip; bit 2a + 1 is for the high side.
__device__ INLINE int slip_sides(const Topology& box, Cell c) {
  int sides = 0;
  UNROLLED
  for (int s = 0; s < side::count; ++s) {
    if (box.slip[s] && c[s / 2] == (s % 2 == 0 ? 0 : box.cells[s / 2] - 1)) sides |= 1 << s;
  }
  return sides;
}

/// Direction i once `sides` have mirrored it.
template <class Lattice>
__device__ INLINE int reflected(int i, int sides) {
  int moving = 0, met = 0, found = i;
  UNROLLED
  for (int a = 0; a < 3; ++a) {
    if (Lattice::velocity(i, a) == 0) continue;
    moving |= 1 << a;
    met |= (sides >> (2 * a + (Lattice::velocity(i, a) < 0 ? 0 : 1)) & 1) << a;
  }
  UNROLLED
  for (int axes = 1; axes < 8; ++axes) {
    if ((axes & ~moving) == 0 && met == axes) found = Lattice::mirrored(i, axes);
  }
  return found;
}

/// Collides a cell and serves its cut links and free-slip sides. Returns the directions that are done with.
/// Where few cells are solid, the populations are fetched without waiting to learn whether this one is.
template <class Collision, class Lattice, class T>
__device__ INLINE Cuts collide_cell(const Pass<Lattice, T>& pass, Cell c, bool sparse, Populations<Lattice, T>& f) {
  constexpr Cuts all{~0U};
  const Layout<Lattice>& layout = pass.layout;
  if (!layout.cells.contains(c) || (sparse && pass.links[layout.cell(c)].solid())) return all;
  const CellLinks links{__ldg(&pass.links[layout.cell(c)].bits)};
  f = layout.read(pass.from, c);
  Collision::collide(f, pass.tau[c.x]);
  if (pass.force.acts) pass.force.push(f);

  const std::int64_t own = layout.population(0, c);
  Cuts done = links.solid() ? all : Cuts{};
  if (links.any_cut()) {
    const std::int64_t pitch = layout.pitch();
    done = pass.cuts_of(links);
    f[0] = follow_link_rules(f, Strided<T>{pass.from + own, pitch}, done, pass.rules_of(links),
                             [&](int i, T value) { pass.to[own + opposite(i) * pitch] = value; });
  }
  pass.to[own] = f[0];
  const int sides = slip_sides(layout, c);
  if (sides == 0) return done;
  const Destinations to(pass, c);
  UNROLLED
  for (int i = 1; i < Lattice::q; ++i) {
    if (!done.has(i)) to.at(i, reflected<Lattice>(i, sides)) = f[i];
  }
  return all;
}

/// The directions whose step along x is `dx`.
template <class Lattice>
__device__ INLINE constexpr std::uint32_t moving_along_x(int dx) {
  std::uint32_t bits = 0;
  UNROLLED
  for (int i = 1; i < Lattice::q; ++i) bits |= Lattice::velocity(i, 0) == dx ? 1U << (i - 1) : 0;
  return bits;
}

/// Asks the L2 cache for about what the block `ahead` of this one will read, so that its loads do not wait for memory.
template <class Lattice, class T>
__device__ INLINE void prefetch(const Pass<Lattice, T>& pass, int ahead) {
  constexpr int line = 128 / sizeof(T);
  const std::int64_t layer =
      std::int64_t{blockIdx.z * gridDim.y + blockIdx.y} * pass.layout.pitch() * pass.layout.cells.y;
  const std::int64_t cell = layer + std::int64_t{blockIdx.x + ahead} * block_threads;
  if (cell + block_threads > pass.layout.stored_cells()) return;
  for (int at = static_cast<int>(threadIdx.x) * line; at < block_threads * Lattice::q; at += block_threads * line) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(pass.from + cell * Lattice::q + at));
  }
}

/// Moves 2q values and a word per cell. A population that moves along x is handed to the next thread to write, because
/// a warp that writes across the edges of cache lines loses up to a fifth of the speed.
template <class Lattice, class Collision, class T>
__global__ void __launch_bounds__(block_threads, (sizeof(T) == 4 ? 4 : 1))
    step(const __grid_constant__ Pass<Lattice, T> pass, bool sparse, int ahead) {
  __shared__ T passed[Lattice::q == 19 ? 10 : 18][block_threads];
  __shared__ std::uint32_t offers[block_threads + 2];  // from one thread before the first
  const int thread = static_cast<int>(threadIdx.x);
  const unsigned in_layer = blockIdx.x * block_threads + threadIdx.x, pitch = pass.layout.pitch();
  const Cell c{static_cast<int>(in_layer % pitch), static_cast<int>(in_layer / pitch),
               static_cast<int>(blockIdx.z * gridDim.y + blockIdx.y)};
  if (ahead > 0) prefetch(pass, ahead);
  Populations<Lattice, T> f = {};
  const Cuts done = collide_cell<Collision>(pass, c, sparse, f);

  Cuts offered;
  if (thread > 0 && c.x > 0) offered.bits |= moving_along_x<Lattice>(-1) & ~done.bits;
  if (thread < block_threads - 1 && c.x < pass.layout.cells.x - 1)
    offered.bits |= moving_along_x<Lattice>(1) & ~done.bits;
  offers[thread + 1] = offered.bits;
  if (thread == 0) offers[0] = offers[block_threads + 1] = 0;
  const Destinations to(pass, c);
  int slot = 0;
  UNROLLED
  for (int i = 1; i < Lattice::q; ++i) {
    if (Lattice::velocity(i, 0) != 0) passed[slot++][thread] = f[i];
    if (Lattice::velocity(i, 0) == 0 && !done.has(i)) to.at(i, i) = f[i];
  }
  // Only the ends of a block or of a row keep any.
  if (const Cuts kept{~(moving_along_x<Lattice>(0) | done.bits | offered.bits) & ((1U << (Lattice::q - 1)) - 1)};
      kept.bits != 0) {
    UNROLLED
    for (int i = 1; i < Lattice::q; ++i) {
      if (Lattice::velocity(i, 0) != 0 && kept.has(i)) to.at(i, i) = f[i];
    }
  }
  __syncthreads();
  const Cuts from_left{offers[thread]}, from_right{offers[thread + 2]};
  slot = 0;
  UNROLLED
  for (int i = 1; i < Lattice::q; ++i) {
    const int dx = Lattice::velocity(i, 0);
    if (dx == 0) continue;
    if ((dx > 0 ? from_left : from_right).has(i)) to.from_neighbor(i) = passed[slot][thread - dx];
    ++slot;
  }
}

template <class Lattice, class T>
class CudaStepper3d final : public Stepper<Lattice, T> {
 public:
  CudaStepper3d(const Device& device, int collision, const Links<Lattice>& links) : device_(device) {
    Collisions::visit(Collisions::names()[collision], [&]<class Collision>(Collision) {
      if constexpr (Collision::template works_on<Lattice>) kernel_ = step<Lattice, Collision, T>;
    });
    const Extent n = links.layout.cells;
    const std::int64_t fluid = std::ranges::count_if(links.cells, [](CellLinks cell) { return !cell.solid(); });
    sparse_ = fluid < n.count() * 9 / 10;
    if (!sparse_) cuda::check(cudaDeviceGetAttribute(&ahead_, cudaDevAttrMultiProcessorCount, device.gpu));
    ahead_ *= 2;  // twice as far was slower than not at all
    const unsigned layers = std::min(n.z, 65535);
    blocks_ = {static_cast<unsigned>((std::int64_t{links.layout.pitch()} * n.y - 1) / block_threads + 1), layers,
               (n.z - 1) / layers + 1};
  }

  [[nodiscard]] int depth() const override { return 1; }

  void run(const Pass<Lattice, T>& pass) override {
    cuda::use(device_);
    kernel_<<<blocks_, block_threads>>>(pass, sparse_, ahead_);
    cuda::check(cudaGetLastError());
  }

 private:
  Device device_;
  void (*kernel_)(Pass<Lattice, T>, bool, int) = nullptr;
  dim3 blocks_;
  bool sparse_;
  int ahead_ = 0;
};

}  // namespace

template <class T, class Lattice>
StepperPtr<Lattice, T> make_cuda_stepper3d(const Device& device, int collision, const Links<Lattice>& links) {
  return std::make_unique<CudaStepper3d<Lattice, T>>(device, collision, links);
}

template StepperPtr<D3Q19, float> make_cuda_stepper3d<float>(const Device&, int, const Links<D3Q19>&);
template StepperPtr<D3Q19, double> make_cuda_stepper3d<double>(const Device&, int, const Links<D3Q19>&);
template StepperPtr<D3Q27, float> make_cuda_stepper3d<float>(const Device&, int, const Links<D3Q27>&);
template StepperPtr<D3Q27, double> make_cuda_stepper3d<double>(const Device&, int, const Links<D3Q27>&);

}  // namespace tailrace::flow
