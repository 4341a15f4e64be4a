#include "tailrace/io/picture.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tailrace/error.hpp"
#include "tailrace/io/picture_formats.hpp"

namespace tailrace::io {
namespace {

struct Format {
  std::string_view name, extension, signature;
  Picture (*decode)(std::string_view, const std::string& name, Reading);
};

constexpr std::array formats{
    Format{"PNG", "png", "\x89PNG", [](auto bytes, const auto&, auto reading) { return decode_png(bytes, reading); }},
    Format{"JPEG", "jpg", "\xff\xd8",
           [](auto bytes, const auto&, auto reading) { return decode_jpeg(bytes, reading); }},
    Format{"array", "npy", "\x93NUMPY", [](auto bytes, const auto& name, auto) { return decode_npy(bytes, name); }}};

auto find_format(std::string_view bytes) {
  return std::ranges::find_if(formats, [&](const Format& format) { return bytes.starts_with(format.signature); });
}

}  // namespace

Picture reserve_picture(std::uint32_t width, std::uint32_t height) {
  if (std::uint64_t{width} * height > OversizedPicture::most_pixels) throw OversizedPicture();
  Picture picture{.size = {static_cast<int>(width), static_cast<int>(height)}, .pixels = {}};
  picture.pixels.reserve(picture.size.count());
  return picture;
}

bool is_picture(std::string_view bytes) { return find_format(bytes) != formats.end(); }

std::string_view picture_extension(std::string_view bytes) {
  return is_picture(bytes) ? find_format(bytes)->extension : "";
}

Picture decode_picture(std::string_view bytes, const std::string& name, Reading reading) {
  const auto* format = find_format(bytes);
  if (format == formats.end()) throw InputError(name + ": this is not a PNG or JPEG picture; save it as one");
  try {
    return format->decode(bytes, name, reading);
  } catch (const DamagedPicture& fault) {
    throw InputError(
        fmt::format("{}: the {} is truncated or damaged ({}); save it again", name, format->name, fault.what()));
  } catch (const OversizedPicture&) {
    throw InputError(fmt::format("{}: the picture is too large, at over {} million pixels; scale it down", name,
                                 OversizedPicture::most_pixels / 1'000'000));
  }
}

}  // namespace tailrace::io
