#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>

#include "tailrace/io/picture.hpp"

namespace tailrace::io {

inline constexpr int frames_per_second = 25;

/// Takes frames of one size, in order. A movie that is not finished leaves no file.
class Movie {
 public:
  virtual ~Movie() = default;
  virtual void add(const Image& frame) = 0;
  /// False if the encoder gave up.
  [[nodiscard]] virtual bool finish() = 0;
};

/// The ffmpeg program, if it is on the PATH.
[[nodiscard]] std::optional<std::filesystem::path> find_ffmpeg();

/// H.264, piped to `ffmpeg`. Both sides of `size` are even.
[[nodiscard]] std::unique_ptr<Movie> open_mp4(const std::filesystem::path& ffmpeg, const std::filesystem::path& path,
                                              Extent size);

/// A looping GIF, in the nearest of at most 256 colours.
[[nodiscard]] std::unique_ptr<Movie> open_gif(const std::filesystem::path& path, Extent size,
                                              std::span<const Color> palette);

}  // namespace tailrace::io
