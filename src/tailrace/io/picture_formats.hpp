// The formats behind decode_picture, and what their decoders share.
#pragma once

#include <stdexcept>

#include "tailrace/io/picture.hpp"

namespace tailrace::io {

/// The pixels in the order of the file.
struct StoredPicture {
  Picture picture;
  unsigned orientation = 1;  ///< how a viewer turns them, by the numbers of Exif and TIFF
};

struct PictureFormat {
  std::string_view name;
  std::array<std::string_view, 2> extensions;  ///< the usual one, and any other
  bool (*matches)(std::string_view start);
  /// Throws DamagedPicture, or an InputError that begins with `name`.
  StoredPicture (*decode)(std::string_view bytes, const std::string& name, Reading reading);
};

extern const PictureFormat png_format, jpeg_format, tiff_format, npy_format;
inline constexpr std::array picture_formats{&png_format, &jpeg_format, &tiff_format, &npy_format};

/// "PNG, JPEG, TIFF or .npy".
[[nodiscard]] std::string picture_format_names();

/// As decode_picture, but not turned.
[[nodiscard]] StoredPicture decode_stored(std::string_view bytes, const std::string& name, Reading reading);

/// With the words of the format's library.
class DamagedPicture : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Checks the size against the limits, against `most_held`, the pixels that so long a file can hold, and against the
/// memory. The pixels are reserved but not yet there, so that a false header costs nothing.
[[nodiscard]] Picture reserve_picture(const std::string& name, std::int64_t width, std::int64_t height,
                                      double most_held);

/// The orientation tag in the first directory of Exif data, which begin as a TIFF does; 1 if there is none.
[[nodiscard]] unsigned exif_orientation(std::string_view exif);

}  // namespace tailrace::io
