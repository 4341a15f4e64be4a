#include <cstdio>  // jpeglib.h needs FILE

#include <jerror.h>
#include <jpeglib.h>

#include <memory>

#include "tailrace/io/picture_formats.hpp"

namespace tailrace::io {
namespace {

[[noreturn]] void fail(j_common_ptr jpeg) {
  std::array<char, JMSG_LENGTH_MAX> message{};
  jpeg->err->format_message(jpeg, message.data());
  throw DamagedPicture(message.data());
}

/// libjpeg only warns of missing or corrupt data, and fills the rest with grey.
void heed_warning(j_common_ptr jpeg, int level) {
  const int code = jpeg->err->msg_code;
  const bool harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                        code == JWRN_NOT_SEQUENTIAL;
  if (level < 0 && !harmless) fail(jpeg);
}

}  // namespace

Picture decode_jpeg(std::string_view bytes) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct jpeg{};
  jpeg.err = jpeg_std_error(&errors);
  errors.error_exit = fail;
  errors.emit_message = heed_warning;
  jpeg_create_decompress(&jpeg);
  const std::unique_ptr<jpeg_decompress_struct, void (*)(j_decompress_ptr)> owner(&jpeg, jpeg_destroy_decompress);

  jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_read_header(&jpeg, TRUE);
  Picture picture = reserve_picture(jpeg.image_width, jpeg.image_height);
  const bool print_colors = jpeg.out_color_space == JCS_CMYK;  // stored inverted, with the black as a fourth value
  if (!print_colors) jpeg.out_color_space = JCS_RGB;
  jpeg_start_decompress(&jpeg);

  const std::size_t channels = jpeg.output_components;
  std::vector<JSAMPLE> row(jpeg.output_width * channels);
  while (jpeg.output_scanline < jpeg.output_height) {
    JSAMPROW rows = row.data();
    jpeg_read_scanlines(&jpeg, &rows, 1);
    for (std::size_t at = 0; at < row.size(); at += channels) {
      const int white = print_colors ? row[at + 3] : 255;
      const auto value = [&](int channel) { return static_cast<std::uint16_t>(row[at + channel] * white / 255); };
      picture.pixels.push_back({value(0), value(1), value(2), 255});
    }
  }
  jpeg_finish_decompress(&jpeg);
  return picture;
}

}  // namespace tailrace::io
