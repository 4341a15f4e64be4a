// A raw file cannot say that it was misread, but a scan is smooth: neighbours differ less than far voxels do.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "tailrace/io/volume/formats.hpp"

namespace tailrace::io {
namespace {

/// Whatever their type: the bits of a positive real rise with it.
std::vector<float> as_whole_numbers(std::string_view bytes, std::size_t width) {
  std::vector<float> values(bytes.size() / width);
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &bytes[i * width], width);
    values[i] = static_cast<float>(bits);
  }
  return values;
}

/// The mean difference of values that lie `lag` apart in the file; NaN if there are too few to tell.
double roughness(const std::vector<float>& values, std::int64_t lag) {
  const std::int64_t pairs = std::ssize(values) - lag;
  double sum = 0;
  for (std::int64_t i = 0; i < pairs; ++i) sum += std::abs(values[i + lag] - values[i]);
  return pairs < 1000 ? NAN : sum / static_cast<double>(pairs);
}

/// About 1 for noise.
double graininess(const std::vector<float>& values) {
  return roughness(values, 1) / roughness(values, std::ssize(values) / 3 + 7);
}

/// Whether rows of the length `other` lie on each other, and those of the length `given` do not.
bool fits_better(const std::vector<float>& values, std::int64_t other, std::int64_t given) {
  const double apart = roughness(values, other / 2), now = roughness(values, given);
  return now > 0.6 * apart && roughness(values, other) < 0.5 * std::min(now, apart);
}

}  // namespace

std::optional<std::string> doubt_layout(const RawLayout& layout, std::string start) {
  const std::size_t width = width_of(layout.type);
  start.resize(start.size() / width * width);
  const std::vector<float> little = as_whole_numbers(start, width);
  swap_bytes(start.data(), start.size(), width);
  const std::vector<float> big = as_whole_numbers(start, width);
  const std::vector<float>&values = layout.big_endian ? big : little, &swapped = layout.big_endian ? little : big;
  if (graininess(swapped) < 0.7 * graininess(values)) {
    return fmt::format("the values are far smoother with their bytes swapped; {}",
                       layout.big_endian ? "take the be out of the file's name"
                                         : "declare them big-endian with uint16be, uint32be or float32be in its name");
  }
  for (std::size_t axis = layout.shape.size() - 1; axis > 0; --axis) {
    if (!fits_better(values, layout.shape[axis], layout.shape[0])) continue;
    std::vector<std::int64_t> shape = layout.shape;
    std::swap(shape[0], shape[axis]);
    return fmt::format("its rows seem to be {} voxels long, not {} (from {}); a shape has x first, so try {}", shape[0],
                       layout.shape[0], layout.source, fmt::join(shape, "x"));
  }
  return std::nullopt;
}

}  // namespace tailrace::io
