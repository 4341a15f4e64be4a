#include <stdexcept>

#include "tailrace/compute/dispatch.hpp"
#include "tailrace/compute/launch.hpp"
#include "tailrace/random/fills.hpp"
#include "tailrace/random/source.hpp"

namespace tailrace::random {
namespace {

/// A Poisson variate takes any number of words, so with Philox each has a stream to itself.
struct PoissonByPhilox {
  static constexpr int row = 1 << 20;
  std::int32_t* out;
  std::size_t size;
  double mean;
  std::uint64_t seed, position;

  KERNEL void operator()(Cell c) const {
    const std::size_t i = std::size_t{row} * c.y + c.x;
    Philox generator(seed, position + i);
    if (i < size) out[i] = static_cast<std::int32_t>(poisson(generator, mean));
  }
};

struct PoissonByTwisters {
  std::int32_t* out;
  std::size_t size;
  double mean;
  std::size_t streams;
  const Parameters* parameters;
  std::uint32_t* words;

  KERNEL void operator()(Cell c) const {
    MT607::State state{};
    for (int k = 0; k < MT607::words; ++k) state[k] = words[k * streams + c.x];
    MT607 generator = MT607::resumed(parameters[c.x], state);
    for (std::size_t i = c.x; i < size; i += streams) out[i] = static_cast<std::int32_t>(poisson(generator, mean));
    for (int k = 0; k < MT607::words; ++k) words[k * streams + c.x] = generator.word(k);
  }
};

}  // namespace

Source::Source(const Device& device, const Settings& settings, int streams) : device_(device), seed_(settings.seed) {
  if (streams < 1) throw std::invalid_argument("a random source needs at least one stream");
  if (settings.generator == Generator::philox) return;
  const std::span<const Parameters> sets = settings.sets();
  std::vector<Parameters> parameters(streams);
  std::vector<std::uint32_t> words(parameters.size() * MT607::words);
  for (std::size_t s = 0; s < parameters.size(); ++s) {
    parameters[s] = sets[s % sets.size()];
    const MT607 generator = MT607::stream(parameters[s], seed_, s);
    for (int k = 0; k < MT607::words; ++k) words[k * parameters.size() + s] = generator.word(k);
  }
  parameters_ = {device, std::span<const Parameters>(parameters)};
  words_ = {device, std::span<const std::uint32_t>(words)};
}

template <class Variate>
void Source::fill(std::span<typename Variate::Value> out) {
  const Fill<Variate> work{out.data(),         out.size(),   seed_, position_, static_cast<int>(parameters_.size()),
                           parameters_.data(), words_.data()};
  position_ += (out.size() + 3) / 4;
  if constexpr (built_with_cuda) {
    if (device_.is_gpu()) return fill_on_gpu(device_, work);
  }
  for_instructions(device_, [&](auto set) { fill_on_cpu<decltype(set)::value>(device_, work); });
}

void Source::bits(std::span<std::uint32_t> out) { fill<Bits>(out); }
void Source::uniform(std::span<float> out) { fill<Uniform>(out); }
void Source::normal(std::span<float> out) { fill<Normal>(out); }
void Source::exponential(std::span<float> out) { fill<Exponential>(out); }

void Source::poisson(std::span<std::int32_t> out, double mean) {
  if (std::isnan(mean) || mean < 0 || mean > 1e9) throw std::invalid_argument("a Poisson mean must be from 0 to 1e9");
  if (parameters_.size() > 0) {
    for_each(device_, {static_cast<int>(parameters_.size())},
             PoissonByTwisters{out.data(), out.size(), mean, parameters_.size(), parameters_.data(), words_.data()});
    return;
  }
  constexpr std::size_t row = PoissonByPhilox::row;
  for_each(device_, {static_cast<int>(std::min(out.size(), row)), static_cast<int>((out.size() + row - 1) / row)},
           PoissonByPhilox{out.data(), out.size(), mean, seed_, position_});
  position_ += out.size();
}

std::vector<std::uint32_t> Source::state() const {
  return words_.size() > 0 ? words_.download() : std::vector{low_word(position_), high_word(position_)};
}

void Source::restore(std::span<const std::uint32_t> state) {
  if (state.size() != std::max<std::size_t>(words_.size(), 2))
    throw std::invalid_argument("this state belongs to another generator, or to another number of streams");
  copy(device_, words_.data(), state.data(), words_.size());
  if (words_.size() == 0) position_ = joined(state[0], state[1]);
}

}  // namespace tailrace::random
