// Loops that the compiler vectorises: over the blocks of Philox, and across the streams of MT607.
#include <cstring>

#include "tailrace/compute/lanes.hpp"
#include "tailrace/compute/vectorized.hpp"
#include "tailrace/random/fills.hpp"

namespace tailrace::random {
namespace {

template <class Variate>
void fill_by_philox(const Device& device, const Fill<Variate>& shared) {
  constexpr std::size_t chunk = 4096;
  const std::size_t blocks = shared.size / 4;
#pragma omp parallel for num_threads(device.threads) schedule(static) if (blocks > chunk)
  for (std::size_t first = 0; first < blocks; first += chunk) {
    const Fill<Variate> fill = shared;
    const std::size_t end = first + chunk < blocks ? first + chunk : blocks;
    INDEPENDENT
    for (std::size_t i = first; i < end; ++i) {
      const auto values = fill.block(i);
      for (int k = 0; k < 4; ++k) fill.out[4 * i + k] = values[k];
    }
  }
  for (std::size_t i = 4 * blocks; i < shared.size; ++i) shared.out[i] = shared.block(blocks)[i % 4];
}

/// Neighbouring streams, whose state stays in the first cache.
template <class Variate>
class Group {
 public:
  static constexpr int width = 256;

  Group(const Fill<Variate>& fill, int first)
      : fill_(fill), first_(first), count_(fill.streams - first < width ? fill.streams - first : width) {
    for (int s = 0; s < count_; ++s) {
      const Parameters& p = fill.parameters[first + s];
      matrix_a_[s] = p.matrix_a, mask_b_[s] = p.mask_b, mask_c_[s] = p.mask_c;
    }
  }

  void run() {
    const auto streams = static_cast<std::size_t>(fill_.streams);
    const std::size_t bytes = count_ * sizeof(std::uint32_t);
    for (int k = 0; k < MT607::words; ++k) std::memcpy(words_[k], fill_.words + k * streams + first_, bytes);
    for (std::size_t start = 0; start < fill_.size; start += Fill<Variate>::round * streams) {
      for (int k = 0; k < Fill<Variate>::round; k += 2) {
        draw(k);
        for (int row = 0; row < 2; ++row) deliver(values_[row], start + (k + row) * streams + first_);
      }
    }
    for (int k = 0; k < MT607::words; ++k) std::memcpy(fill_.words + k * streams + first_, words_[k], bytes);
  }

 private:
  using Value = Variate::Value;

  void draw(int k) {
    const int count = count_;
    INDEPENDENT
    for (int s = 0; s < count; ++s) {
      const auto word = [&](int i) -> std::uint32_t& { return words_[i][s]; };
      const std::array<Value, 2> pair = Fill<Variate>::pair({matrix_a_[s], mask_b_[s], mask_c_[s]}, k, word);
      values_[0][s] = pair[0], values_[1][s] = pair[1];
    }
  }

  void deliver(const Value* row, std::size_t at) const {
    if (at >= fill_.size) return;
    const std::size_t left = fill_.size - at, count = count_;
    std::memcpy(fill_.out + at, row, (left < count ? left : count) * sizeof(Value));
  }

  const Fill<Variate>& fill_;
  int first_, count_;
  alignas(64) std::uint32_t words_[MT607::words][width]{}, matrix_a_[width]{}, mask_b_[width]{}, mask_c_[width]{};
  alignas(64) Value values_[2][width]{};
};

template <class Variate>
void fill_any(const Device& device, const Fill<Variate>& fill) {
  if (fill.streams == 0) return fill_by_philox(device, fill);
#pragma omp parallel for num_threads(device.threads) schedule(static) if (fill.streams > Group<Variate>::width)
  for (int first = 0; first < fill.streams; first += Group<Variate>::width) Group<Variate>(fill, first).run();
}

}  // namespace

template <>
void fill_on_cpu<native_instructions>(const Device& device, const Fill<Bits>& fill) {
  fill_any(device, fill);
}
template <>
void fill_on_cpu<native_instructions>(const Device& device, const Fill<Uniform>& fill) {
  fill_any(device, fill);
}
template <>
void fill_on_cpu<native_instructions>(const Device& device, const Fill<Normal>& fill) {
  fill_any(device, fill);
}
template <>
void fill_on_cpu<native_instructions>(const Device& device, const Fill<Exponential>& fill) {
  fill_any(device, fill);
}

}  // namespace tailrace::random
