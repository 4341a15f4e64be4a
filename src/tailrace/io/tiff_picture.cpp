// A TIFF of one page, in the colours that a viewer shows.
#include <fmt/format.h>
#include <tiffio.h>

#include <algorithm>
#include <cstdio>

#include "tailrace/io/picture_formats.hpp"
#include "tailrace/io/volume/formats.hpp"
#include "tailrace/io/volume/tiff_file.hpp"

namespace tailrace::io {
namespace {

struct Source {
  std::string_view bytes;
  toff_t at = 0;

  [[nodiscard]] TIFF* open() {
    static constexpr auto of = [](thandle_t handle) -> Source& { return *static_cast<Source*>(handle); };
    const auto read = [](thandle_t handle, void* to, tmsize_t count) {
      Source& s = of(handle);
      const std::size_t done = s.at < s.bytes.size() ? s.bytes.copy(static_cast<char*>(to), count, s.at) : 0;
      s.at += done;
      return static_cast<tmsize_t>(done);
    };
    const auto seek = [](thandle_t handle, toff_t offset, int from) {
      Source& s = of(handle);
      return s.at = offset + (from == SEEK_SET ? 0 : from == SEEK_CUR ? s.at : s.bytes.size());
    };
    return TIFFClientOpen(
        "", "rm", this, read, [](thandle_t, void*, tmsize_t) { return tmsize_t{0}; }, seek, [](thandle_t) { return 0; },
        [](thandle_t handle) -> toff_t { return of(handle).bytes.size(); }, nullptr, nullptr);
  }
};

/// libtiff's colours have 8 bits.
void read_colors(const TiffFile& file, const TiffPage& page, int orientation, Picture& picture) {
  std::uint16_t colors = PHOTOMETRIC_MINISBLACK;
  TIFFGetField(file.handle(), TIFFTAG_PHOTOMETRIC, &colors);
  const auto raster = std::make_unique_for_overwrite<std::uint32_t[]>(picture.size.count());
  file.unpack([&] {
    return TIFFReadRGBAImageOriented(file.handle(), page.width, page.height, raster.get(), orientation, 1) != 0;
  });
  for (std::int64_t i = 0; i < picture.size.count(); ++i) {
    const std::uint32_t alpha = TIFFGetA(raster[i]);
    // Only RGB comes multiplied by its alpha.
    const std::uint32_t factor = colors == PHOTOMETRIC_RGB && alpha > 0 ? alpha : 255;
    const auto level = [&](std::uint32_t value) {
      return static_cast<std::uint16_t>(std::min(255 * value / factor, 255U));
    };
    picture.pixels.push_back({level(TIFFGetR(raster[i])), level(TIFFGetG(raster[i])), level(TIFFGetB(raster[i])),
                              static_cast<std::uint16_t>(alpha)});
  }
}

/// At full depth, since a camera may use only the lower bits.
void read_deep_grey(const TiffFile& file, const TiffPage& page, const std::string& name, Picture& picture) {
  Volume volume = reserve_volume(name, {page.width, page.height, 1}, page.encoding, {});
  file.read_page(page, volume);
  picture.full_scale = 65535;
  for (const std::uint16_t stored : std::get<std::vector<std::uint16_t>>(volume.values)) {
    const auto grey = static_cast<std::uint16_t>(page.encoding.white_is_zero ? 65535 - stored : stored);
    picture.pixels.push_back({grey, grey, grey, 65535});
  }
}

StoredPicture decode_tiff(std::string_view bytes, const std::string& name, Reading /*reading*/) {
  Source source{bytes};
  TiffFile file(name, [&] { return source.open(); });
  const TiffPage page = file.page();
  const double row_bytes = static_cast<double>(page.row_bytes(page.width)) / page.most_growth;
  Picture picture =
      reserve_picture(name, page.width, page.height, static_cast<double>(bytes.size()) / row_bytes * page.width);
  const int bits = page.encoding.type.bits;
  if ((bits > 8 && bits != 16) || page.encoding.type.kind != SampleType::Kind::natural)
    throw file.error(fmt::format("this TIFF has {}; save it as a PNG or an .npy file", describe(page.encoding)));

  std::uint16_t orientation = ORIENTATION_TOPLEFT, samples = 1;
  TIFFGetField(file.handle(), TIFFTAG_ORIENTATION, &orientation);
  TIFFGetField(file.handle(), TIFFTAG_SAMPLESPERPIXEL, &samples);
  const bool deep_grey = bits == 16 && samples == 1 && page.encoding.palette.empty();
  deep_grey ? read_deep_grey(file, page, name, picture) : read_colors(file, page, orientation, picture);
  while (file.advance()) {
    if (!file.is_thumbnail()) throw file.error("this TIFF has several pages; save the one that is meant on its own");
  }
  return {std::move(picture), orientation};
}

}  // namespace

const PictureFormat tiff_format{"TIFF", {"tif", "tiff"}, is_tiff, decode_tiff};

}  // namespace tailrace::io
