// One step of a 3D lattice: a thread reads its cell, collides it, and writes each population where it streams to.
#include <algorithm>

#include "tailrace/compute/cuda.cuh"
#include "tailrace/flow/collisions.hpp"
#include "tailrace/flow/stepper.hpp"

namespace tailrace::flow {
namespace {

constexpr int block_threads = 128;

/// Where the populations of a cell land.
template <class Lattice>
struct Destinations {
  std::int64_t offsets[3][3];  ///< by axis, for steps of −1, 0 and 1
  int mirrors[2] = {};         ///< the axes on which a step of −1, or of 1, meets a side that is not periodic

  __device__ INLINE Destinations(const Layout<Lattice>& layout, Cell c) {
    std::int64_t stride = 1;
    UNROLLED
    for (int a = 0; a < 3; ++a) {
      const int last = layout.cells[a] - 1;
      const std::int64_t around = layout.periodic[a] ? last * stride : 0;
      offsets[a][0] = c[a] > 0 ? -stride : around;
      offsets[a][1] = 0;
      offsets[a][2] = c[a] < last ? stride : -around;
      if (!layout.periodic[a] && c[a] == 0) mirrors[0] |= 1 << a;
      if (!layout.periodic[a] && c[a] == last) mirrors[1] |= 1 << a;
      stride *= a == 0 ? std::int64_t{layout.pitch()} * Lattice::q : last + 1;
    }
  }

  [[nodiscard]] __device__ INLINE std::int64_t offset(int i) const {
    const Cell e = Lattice::step(i);
    return offsets[0][e.x + 1] + (offsets[1][e.y + 1] + offsets[2][e.z + 1]);
  }

  [[nodiscard]] __device__ INLINE int direction(int i) const {
    int moving = 0, met = 0, found = i;
    UNROLLED
    for (int a = 0; a < 3; ++a) {
      if (Lattice::velocity(i, a) == 0) continue;
      moving |= 1 << a;
      met |= mirrors[Lattice::velocity(i, a) < 0 ? 0 : 1] & 1 << a;
    }
    UNROLLED
    for (int axes = 1; axes < 8; ++axes) {
      if ((axes & ~moving) == 0 && met == axes) found = Lattice::mirrored(i, axes);
    }
    return found;
  }
};

/// Moves 2q values and a word per cell. Where few cells are solid, the populations are fetched without waiting to
/// learn whether this one is.
template <class Lattice, class Collision, class T>
__global__ void __launch_bounds__(block_threads) step(const __grid_constant__ Pass<Lattice, T> pass, bool sparse) {
  const Layout<Lattice>& layout = pass.layout;
  const int pitch = layout.pitch();
  const unsigned in_layer = blockIdx.x * block_threads + threadIdx.x;
  const Cell c{static_cast<int>(in_layer % pitch), static_cast<int>(in_layer / pitch),
               static_cast<int>(blockIdx.z * gridDim.y + blockIdx.y)};
  if (!layout.cells.contains(c)) return;
  if (sparse && pass.links[layout.cell(c)].solid()) return;
  const CellLinks links{__ldg(&pass.links[layout.cell(c)].bits)};
  Populations<Lattice, T> f = layout.read(pass.from, c);
  Collision::collide(f, pass.tau[c.x]);
  if (pass.force.acts) pass.force.push(f);

  const Destinations<Lattice> to(layout, c);
  T* own = pass.to + layout.population(0, c);
  if ((links.bits | to.mirrors[0] | to.mirrors[1]) == 0) {
    UNROLLED
    for (int i = 0; i < Lattice::q; ++i) own[to.offset(i) + i * pitch] = f[i];
    return;
  }
  if (links.solid()) return;
  const Cuts cuts = links.any_cut() ? pass.cuts_of(links) : Cuts{};
  if (links.any_cut()) apply_link_rules(f, layout.read(pass.from, c), cuts, pass.rules_of(links));
  UNROLLED
  for (int i = 0; i < Lattice::q; ++i) {
    own[i > 0 && cuts.has(i) ? opposite(i) * pitch : to.offset(i) + to.direction(i) * pitch] = f[i];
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
    const unsigned layers = std::min(n.z, 65535);
    blocks_ = {static_cast<unsigned>((std::int64_t{links.layout.pitch()} * n.y - 1) / block_threads + 1), layers,
               (n.z - 1) / layers + 1};
  }

  [[nodiscard]] int depth() const override { return 1; }

  void run(const Pass<Lattice, T>& pass) override {
    cuda::use(device_);
    kernel_<<<blocks_, block_threads>>>(pass, sparse_);
    cuda::check(cudaGetLastError());
  }

 private:
  Device device_;
  void (*kernel_)(Pass<Lattice, T>, bool) = nullptr;
  dim3 blocks_;
  bool sparse_;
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
