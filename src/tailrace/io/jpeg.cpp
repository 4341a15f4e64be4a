#include <cstdio>  // jpeglib.h needs FILE

#include <jerror.h>
#include <jpeglib.h>

#include <memory>
#include <utility>

#include "tailrace/base/vec.hpp"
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

/// Each scan of a progressive file passes over the whole picture, however short it is. Encoders write about ten.
void count_scans(j_common_ptr jpeg) {
  if (reinterpret_cast<j_decompress_ptr>(jpeg)->input_scan_number > 100) throw DamagedPicture("it has over 100 scans");
}

StoredPicture decode_jpeg(std::string_view bytes, const std::string& name, Reading /*reading*/) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct jpeg{};
  jpeg.err = jpeg_std_error(&errors);
  errors.error_exit = fail;
  errors.emit_message = heed_warning;
  jpeg_create_decompress(&jpeg);
  const std::unique_ptr<jpeg_decompress_struct, void (*)(j_decompress_ptr)> owner(&jpeg, jpeg_destroy_decompress);

  jpeg_progress_mgr progress{};
  progress.progress_monitor = count_scans;
  jpeg.progress = &progress;
  jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_save_markers(&jpeg, JPEG_APP0 + 1, 0xffff);
  jpeg_read_header(&jpeg, TRUE);
  unsigned orientation = 1;
  for (jpeg_saved_marker_ptr marker = jpeg.marker_list; marker != nullptr && orientation == 1; marker = marker->next) {
    const std::string_view segment(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (segment.starts_with("Exif") && segment.size() > 6) orientation = exif_orientation(segment.substr(6));
  }
  // In Huffman's code a block of 8 × 8 pixels takes a bit at the least.
  const double most_held = jpeg.arith_code != FALSE ? infinity : 8.0 * 64 * static_cast<double>(bytes.size());
  Picture picture = reserve_picture(name, jpeg.image_width, jpeg.image_height, most_held);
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
  return {std::move(picture), orientation};
}

}  // namespace

const PictureFormat jpeg_format{
    "JPEG", {"jpg", "jpeg"}, [](std::string_view start) { return start.starts_with("\xff\xd8"); }, decode_jpeg};

}  // namespace tailrace::io
