// A thread for some blocks of Philox, or for a stream of MT607, whose state it holds in registers.
#include "tailrace/compute/cuda.cuh"
#include "tailrace/random/fills.hpp"

namespace tailrace::random {
namespace {

constexpr std::size_t philox_threads = 256;
constexpr int blocks_each = 4, twister_threads = 128;

template <class Variate>
__global__ void fill_by_philox(Fill<Variate> fill) {
  struct alignas(16) Four {
    std::array<typename Variate::Value, 4> values;
  };
  const bool aligned = reinterpret_cast<std::uintptr_t>(fill.out) % alignof(Four) == 0;
  const std::size_t first = std::size_t{blockIdx.x} * philox_threads * blocks_each + threadIdx.x;
  if (aligned && first + philox_threads * (blocks_each - 1) < fill.size / 4) {
    UNROLLED
    for (int k = 0; k < blocks_each; ++k)
      reinterpret_cast<Four*>(fill.out)[first + k * philox_threads] = {fill.block(first + k * philox_threads)};
    return;
  }
  for (std::size_t i = first; i < first + philox_threads * blocks_each; i += philox_threads) {
    const auto values = fill.block(i);
    UNROLLED
    for (int k = 0; k < 4; ++k) {
      if (4 * i + k < fill.size) fill.out[4 * i + k] = values[k];
    }
  }
}

template <class Variate>
__global__ void fill_by_twisters(Fill<Variate> fill) {
  const std::size_t streams = fill.streams, stream = blockIdx.x * twister_threads + threadIdx.x;
  if (stream >= streams) return;
  const Parameters parameters = fill.parameters[stream];
  MT607::State state;
  UNROLLED
  for (int k = 0; k < MT607::words; ++k) state[k] = fill.words[k * streams + stream];

  std::size_t at = stream;
  const auto round = [&](bool whole) {
    UNROLLED
    for (int k = 0; k < Fill<Variate>::round; k += 2) {
      for (const auto value : Fill<Variate>::pair(parameters, k, [&](int i) -> std::uint32_t& { return state[i]; })) {
        if (whole || at < fill.size) fill.out[at] = value;
        at += streams;
      }
    }
  };
  for (std::size_t left = fill.size / (Fill<Variate>::round * streams); left > 0; --left) round(true);
  if (at - stream < fill.size) round(false);
  UNROLLED
  for (int k = 0; k < MT607::words; ++k) fill.words[k * streams + stream] = state[k];
}

}  // namespace

template <class Variate>
void fill_on_gpu(const Device& device, const Fill<Variate>& fill) {
  cuda::use(device);
  if (fill.streams > 0) {
    fill_by_twisters<<<(fill.streams - 1) / twister_threads + 1, twister_threads>>>(fill);
  } else {
    const auto blocks = static_cast<unsigned>(fill.size / (4 * philox_threads * blocks_each) + 1);
    fill_by_philox<<<blocks, philox_threads>>>(fill);
  }
  cuda::check(cudaGetLastError());
}

template void fill_on_gpu(const Device&, const Fill<Bits>&);
template void fill_on_gpu(const Device&, const Fill<Uniform>&);
template void fill_on_gpu(const Device&, const Fill<Normal>&);
template void fill_on_gpu(const Device&, const Fill<Exponential>&);

}  // namespace tailrace::random
