// Fills arrays with variates, on any device.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "tailrace/compute/buffer.hpp"
#include "tailrace/random/parameters.hpp"

namespace tailrace::random {

enum class Generator : std::uint8_t { philox, mt607 };
inline constexpr std::array<std::string_view, 2> generator_names{"philox", "mt607"};

struct Settings {
  Generator generator = Generator::philox;
  std::uint64_t seed = 0;
  std::vector<Parameters> table = {};  ///< for MT607; the standard one if it is empty

  /// Stream i takes set i, and beyond the table begins again with the first.
  [[nodiscard]] std::span<const Parameters> sets() const { return table.empty() ? standard_table() : table; }
};

/// The values depend on the settings and on the fills so far, but not on the device.
///
/// Philox takes four values from the first block of each stream, from stream 0 on. MT607 takes one value from each of
/// its `streams` in turn. A fill uses up whole blocks, or 38 words of every stream, and drops what is left of them.
class Source {
 public:
  static constexpr int default_streams = 32768;

  Source(const Device& device, const Settings& settings, int streams = default_streams);

  /// Each array lies on the device. On a GPU these return before the work is done.
  void bits(std::span<std::uint32_t> out);
  void uniform(std::span<float> out);
  void normal(std::span<float> out);
  void exponential(std::span<float> out);
  /// Throws std::invalid_argument unless the mean is from 0 to 10⁹.
  void poisson(std::span<std::int32_t> out, double mean);

  /// All that changes. A source of the same settings that is given it goes on alike, on any device.
  [[nodiscard]] std::vector<std::uint32_t> state() const;
  /// Throws std::invalid_argument if the state is of another generator or number of streams.
  void restore(std::span<const std::uint32_t> state);

 private:
  template <class Variate>
  void fill(std::span<typename Variate::Value> out);

  Device device_;
  std::uint64_t seed_, position_ = 0;
  Buffer<Parameters> parameters_;
  Buffer<std::uint32_t> words_;
};

}  // namespace tailrace::random
