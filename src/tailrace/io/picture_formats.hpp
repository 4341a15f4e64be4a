// The decoders behind decode_picture. Each throws DamagedPicture with its library's words.
#pragma once

#include <stdexcept>

#include "tailrace/io/picture.hpp"

namespace tailrace::io {

class DamagedPicture : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Thrown before any memory is taken.
struct OversizedPicture : std::exception {
  static constexpr std::int64_t most_pixels = 400'000'000;
};

/// A picture of this size whose pixels are reserved but not yet there, so that a false header costs no memory.
[[nodiscard]] Picture reserve_picture(std::uint32_t width, std::uint32_t height);

[[nodiscard]] Picture decode_png(std::string_view bytes, Reading reading);
[[nodiscard]] Picture decode_jpeg(std::string_view bytes, Reading reading);
/// Its faults are InputErrors, which begin with `name`.
[[nodiscard]] Picture decode_npy(std::string_view bytes, const std::string& name);

}  // namespace tailrace::io
