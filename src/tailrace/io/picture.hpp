#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tailrace/compute/view.hpp"

namespace tailrace::io {

/// A picture's stored values as red, green, blue and alpha, row 0 at the top. No gamma or background is applied.
struct Picture {
  Extent size;
  int full_scale = 255;  ///< 65535 for a 16-bit file
  std::vector<std::array<std::uint16_t, 4>> pixels;
  bool is_mask = false;  ///< an array of 0 and 1, which are black and white
};

/// Whether `bytes` begin as a PNG, a JPEG or an .npy file does; and if so, "png", "jpg" or "npy".
[[nodiscard]] bool is_picture(std::string_view bytes);
[[nodiscard]] std::string_view picture_extension(std::string_view bytes);

/// As stored, a JPEG is not turned upright, and a grey PNG of under 8 bits is not scaled to 255.
enum class Reading : std::uint8_t { as_shown, as_stored };

/// Throws InputError, beginning with `name`.
[[nodiscard]] Picture decode_picture(std::string_view bytes, const std::string& name,
                                     Reading reading = Reading::as_shown);

struct Color {
  std::uint8_t red = 0, green = 0, blue = 0;
  friend bool operator==(Color, Color) = default;
};

/// A picture to be shown, row 0 at the top.
struct Image {
  Extent size;
  std::vector<Color> pixels;

  [[nodiscard]] std::string_view bytes() const {
    return {reinterpret_cast<const char*>(pixels.data()), pixels.size() * sizeof(Color)};
  }
};

[[nodiscard]] std::string encode_png(const Image& image);

}  // namespace tailrace::io
