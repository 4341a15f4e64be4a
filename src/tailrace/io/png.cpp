#include <png.h>
#include <zlib.h>

#include <bit>
#include <cstring>
#include <new>
#include <utility>

#include "tailrace/io/byte_stream.hpp"
#include "tailrace/io/picture_formats.hpp"

namespace tailrace::io {
namespace {

// libpng's error handler must not return. An exception unwinds through its C frames, which hold nothing to release.
[[noreturn]] void fail(png_structp /*png*/, png_const_charp message) { throw DamagedPicture(message); }
void ignore(png_structp /*png*/, png_const_charp /*message*/) {}

void take_bytes(png_structp png, png_bytep to, std::size_t count) {
  std::string_view& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (rest.size() < count) png_error(png, "the file ends early");
  std::memcpy(to, rest.data(), count);
  rest.remove_prefix(count);
}

void append_bytes(png_structp png, png_bytep from, std::size_t count) {
  static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<const char*>(from), count);
}

/// Owns libpng's two structures.
class Codec {
 public:
  explicit Codec(bool reading)
      : png((reading ? png_create_read_struct : png_create_write_struct)(PNG_LIBPNG_VER_STRING, nullptr, fail, ignore)),
        info(png_create_info_struct(png)),
        reading_(reading) {
    if (info == nullptr) throw std::bad_alloc();
  }
  ~Codec() { reading_ ? png_destroy_read_struct(&png, &info, nullptr) : png_destroy_write_struct(&png, &info); }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;

  png_structp png;
  png_infop info;

 private:
  bool reading_;
};

StoredPicture decode_png(std::string_view bytes, const std::string& name, Reading reading) {
  const double most_bits = 8 * ByteStream::most_deflation * static_cast<double>(bytes.size());
  const Codec codec(true);
  png_set_read_fn(codec.png, &bytes, take_bytes);
  png_set_user_limits(codec.png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // reserve_picture has better words
  // Text and colour profiles are of no use here, and may unpack to gigabytes.
  png_set_keep_unknown_chunks(codec.png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
  png_set_keep_unknown_chunks(codec.png, PNG_HANDLE_CHUNK_AS_DEFAULT, reinterpret_cast<png_const_bytep>("eXIf"), 1);
  png_read_info(codec.png, codec.info);
  const int depth = png_get_bit_depth(codec.png, codec.info);
  Picture picture =
      reserve_picture(name, png_get_image_width(codec.png, codec.info), png_get_image_height(codec.png, codec.info),
                      most_bits / (depth * png_get_channels(codec.png, codec.info)));
  const bool deep = depth == 16, grey = png_get_color_type(codec.png, codec.info) == PNG_COLOR_TYPE_GRAY;

  png_set_expand_16(codec.png);  // also palettes, low depths and transparent colours
  png_set_gray_to_rgb(codec.png);
  png_set_add_alpha(codec.png, 0xffff, PNG_FILLER_AFTER);
  if constexpr (std::endian::native == std::endian::little) {
    if (deep) png_set_swap(codec.png);  // a widened 8-bit value has two equal bytes
  }
  const int passes = png_set_interlace_handling(codec.png);
  png_read_update_info(codec.png, codec.info);
  for (int pass = 0; pass < passes; ++pass) {
    for (int y = 0; y < picture.size.y; ++y) {
      if (pass == 0) picture.pixels.resize(picture.pixels.size() + picture.size.x);
      png_read_row(codec.png, reinterpret_cast<png_bytep>(&picture.pixels[picture.size.index({0, y})]), nullptr);
    }
  }
  png_read_end(codec.png, nullptr);

  // Widening repeats a value's bits, so the lowest are what was stored.
  if (deep || (grey && reading == Reading::as_stored)) picture.full_scale = (1 << depth) - 1;
  for (auto& pixel : picture.pixels) {
    for (std::uint16_t& value : pixel) value &= picture.full_scale;
  }
  png_uint_32 exif_bytes = 0;
  png_bytep exif = nullptr;
  png_get_eXIf_1(codec.png, codec.info, &exif_bytes, &exif);
  return {std::move(picture), exif_orientation({reinterpret_cast<const char*>(exif), exif_bytes})};
}

}  // namespace

const PictureFormat png_format{
    "PNG", {"png"}, [](std::string_view start) { return start.starts_with("\x89PNG"); }, decode_png};

std::string encode_png(const Image& image) {
  std::string bytes;
  const Codec codec(false);
  png_set_write_fn(codec.png, &bytes, append_bytes, [](png_structp) {});
  png_set_IHDR(codec.png, codec.info, image.size.x, image.size.y, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  // Smooth fields shrink well under one fixed filter and run-length coding, in a fraction of the default's time.
  png_set_filter(codec.png, 0, PNG_FILTER_UP);
  png_set_compression_strategy(codec.png, Z_RLE);
  png_write_info(codec.png, codec.info);
  for (int y = 0; y < image.size.y; ++y) {
    png_write_row(codec.png, reinterpret_cast<png_const_bytep>(&image.pixels[image.size.index({0, y})]));
  }
  png_write_end(codec.png, nullptr);
  return bytes;
}

}  // namespace tailrace::io
