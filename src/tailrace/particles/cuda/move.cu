// A thread holds one molecule in registers for all the steps of a pass.
#include "tailrace/compute/cuda.cuh"
#include "tailrace/particles/motion.hpp"

namespace tailrace::particles {
namespace {

constexpr int block_threads = 128;

/// Philox and the number of axes are constants where they can be, which takes their branches out of the loop.
template <class Traveler, int Dimensions, bool ByPhilox>
__global__ void __launch_bounds__(block_threads) move(const __grid_constant__ Motion motion) {
  const Molecules& m = motion.molecules;
  const auto slot = static_cast<int>(blockIdx.x * block_threads + threadIdx.x);
  Traveler traveler;
  if (slot >= m.size || !traveler.load(motion, slot)) return;
  const std::uint64_t id = m.ids[slot];
  for (int i = 0; i < motion.steps; ++i) {
    Noise noise = m.noise(slot, id, motion.first_step + i, Purpose::motion);
    if constexpr (ByPhilox) noise.twister = nullptr;
    if (!traveler.step(motion, kick(noise.next(), Dimensions > 0 ? Dimensions : motion.space.dimensions), noise))
      return;
  }
  m.spots[slot] = {traveler.at};
}

}  // namespace

void move_on_gpu(const Device& device, const Motion& motion) {
  cuda::use(device);
  const int blocks = (motion.molecules.size - 1) / block_threads + 1;
  with_traveler(motion, [&]<class Traveler>(Traveler) {
    if (motion.molecules.twisters == nullptr && motion.space.dimensions == 3) {
      move<Traveler, 3, true><<<blocks, block_threads>>>(motion);
    } else {
      move<Traveler, 0, false><<<blocks, block_threads>>>(motion);
    }
  });
  cuda::check(cudaGetLastError());
}

}  // namespace tailrace::particles
