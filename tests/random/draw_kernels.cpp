#include "random/draws.hpp"
#include "tailrace/compute/buffer.hpp"
#include "tailrace/compute/launch.hpp"

namespace tailrace::test {
namespace {

struct Twist {
  random::Parameters parameters;
  std::uint32_t seed;
  int count;
  std::uint32_t* out;

  KERNEL void operator()(Cell) const {
    random::MT607 generator(parameters, seed);
    for (int i = 0; i < count; ++i) out[i] = generator();
  }
};

struct Encipher {
  random::Block counter;
  std::uint64_t seed;
  random::Block* out;

  KERNEL void operator()(Cell) const {
    *out = random::philox(seed, random::joined(counter[0], counter[1]), counter[2], counter[3]);
  }
};

}  // namespace

std::vector<std::uint32_t> twister_words(const Device& device, const random::Parameters& parameters, std::uint32_t seed,
                                         int count) {
  Buffer<std::uint32_t> out(device, count);
  for_each(device, {1}, Twist{parameters, seed, count, out.data()});
  return out.download();
}

random::Block philox_block(const Device& device, const random::Block& counter, std::uint32_t key0, std::uint32_t key1) {
  Buffer<random::Block> out(device, 1);
  for_each(device, {1}, Encipher{counter, random::joined(key0, key1), out.data()});
  return out.download()[0];
}

}  // namespace tailrace::test
