// Which pages of a TIFF make the volume.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "tailrace/io/volume/formats.hpp"
#include "tailrace/io/volume/tiff_file.hpp"

namespace tailrace::io {
namespace {

/// The number after `key`, or 1.
std::int64_t count_after(std::string_view text, std::string_view key) {
  std::int64_t count = 1;
  if (const std::size_t at = text.find(key); at != std::string_view::npos)
    std::from_chars(text.begin() + at + key.size(), text.end(), count);
  return std::max<std::int64_t>(count, 1);
}

/// The planes that ImageJ's description promises; 1 if it is not ImageJ's. Refuses its hyperstacks, and OME's.
std::int64_t described_planes(const TiffFile& file) {
  const std::string text = file.description();
  const bool imagej = text.starts_with("ImageJ=");
  if (!imagej && text.find("<OME") == std::string::npos) return 1;
  const std::int64_t channels = count_after(text, imagej ? "\nchannels=" : " SizeC=\""),
                     slices = count_after(text, imagej ? "\nslices=" : " SizeZ=\""),
                     frames = count_after(text, imagej ? "\nframes=" : " SizeT=\"");
  // Writers that are not told the axes call the planes of a plain stack channels or frames. OME counts RGB as channels.
  constexpr int most_true_channels = 7;
  const bool rgb = !imagej && count_after(text, " SamplesPerPixel=\"") == channels;
  const bool has_channels = channels > 1 && !rgb;
  if ((slices > 1 && frames > 1) || (has_channels && (slices > 1 || frames > 1 || channels <= most_true_channels))) {
    throw file.error(
        fmt::format("this is a hyperstack of {} channels, {} slices and {} frames; save one channel of one frame",
                    channels, slices, frames));
  }
  return imagej ? count_after(text, "\nimages=") : 1;
}

/// Visits the pages that are not thumbnails, with their numbers from 1.
void for_each_page(const std::filesystem::path& path, const std::function<void(const TiffFile&, int)>& visit) {
  // If all are thumbnails, the file is a scan that was scaled down.
  for (const bool thumbnails : {false, true}) {
    TiffFile file(path);
    bool found = false;
    for (int number = 1; number == 1 || file.advance(); ++number) {
      if (file.is_thumbnail() == thumbnails) visit(file, number), found = true;
    }
    if (found) return;
  }
}

Volume read_tiff(const std::filesystem::path& path, const VolumeRequest& request) {
  TiffPage first;
  std::int64_t pages = 0, planes = 1;
  double least_bytes = 0;
  for_each_page(path, [&](const TiffFile& file, int number) {
    const TiffPage page = file.page();
    if (pages++ == 0) first = page, planes = described_planes(file);
    const auto unlike = [&](const std::string& own, const std::string& usual) {
      return file.error(
          fmt::format("page {} has {}, but the first has {}; save a stack whose pages are alike", number, own, usual));
    };
    if (page.width != first.width || page.height != first.height)
      throw unlike(fmt::format("{}x{} pixels", page.width, page.height),
                   fmt::format("{}x{}", first.width, first.height));
    if (page.encoding != first.encoding) throw unlike(describe(page.encoding), describe(first.encoding));
    least_bytes += static_cast<double>(page.row_bytes(page.width)) * page.height / page.most_growth;
  });

  // Beyond 4 GB, ImageJ writes the first directory alone.
  const TiffFile file(path);
  const bool contiguous = pages == 1 && planes > 1 && !first.compressed && !file.is_thumbnail();
  if (contiguous) pages = planes, least_bytes *= static_cast<double>(planes);
  if (pages < planes) throw file.damaged(fmt::format("it has {} of its {} pages", pages, planes));
  if (const std::uintmax_t length = std::filesystem::file_size(path); least_bytes > static_cast<double>(length))
    throw file.damaged(fmt::format("{} bytes cannot hold {}x{}x{} voxels", length, first.width, first.height, pages));

  Volume volume = reserve_volume(path.string(), {first.width, first.height, pages}, first.encoding, request);
  if (contiguous) {
    file.read_contiguous(first, volume);
  } else {
    std::int64_t z = 0;
    for_each_page(path, [&](const TiffFile& at, int /*number*/) {
      if (has_layer(volume, z++)) at.read_page(at.page(), volume);
    });
  }
  return volume;
}

}  // namespace

bool is_tiff(std::string_view start) {
  using namespace std::string_view_literals;
  return std::ranges::count(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}, start.substr(0, 4)) > 0;
}

const VolumeFormat tiff_volume{is_tiff, read_tiff};

}  // namespace tailrace::io
