#include "tailrace/io/picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "tailrace/error.hpp"
#include "tailrace/io/foreign.hpp"
#include "tailrace/io/picture_formats.hpp"
#include "tailrace/io/volume/volume.hpp"

namespace tailrace::io {
namespace {

const PictureFormat* find_format(std::string_view bytes) {
  const auto* found = std::ranges::find_if(picture_formats, [&](const auto* format) { return format->matches(bytes); });
  return found == picture_formats.end() ? nullptr : *found;
}

/// The picture as a viewer shows it. Cameras store what the sensor saw, and note how they were held.
Picture upright(Picture picture, unsigned orientation) {
  if (orientation < 2 || orientation > 8) return picture;
  const Extent n = picture.size;
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const auto stored = std::exchange(picture.pixels, {});
  if (transposed) picture.size = {n.y, n.x};
  picture.pixels.reserve(stored.size());
  for (std::int64_t i = 0; i < n.count(); ++i) {
    Cell c = picture.size.cell(i);
    if (transposed) std::swap(c.x, c.y);
    picture.pixels.push_back(stored[n.index({from_right ? n.x - 1 - c.x : c.x, from_bottom ? n.y - 1 - c.y : c.y})]);
  }
  return picture;
}

}  // namespace

std::string picture_format_names() {
  std::string names(picture_formats[0]->name);
  for (std::size_t i = 1; i < picture_formats.size(); ++i)
    names.append(i + 1 < picture_formats.size() ? ", " : " or ").append(picture_formats[i]->name);
  return names;
}

Picture reserve_picture(const std::string& name, std::int64_t width, std::int64_t height, double most_held) {
  constexpr std::int64_t longest_side = 1'000'000, most_pixels = 400'000'000;
  constexpr double working_bytes = 16;  // a pixel, and its copy as it is turned or shaded
  if (std::max(width, height) > longest_side || width * height > most_pixels) {
    throw InputError(fmt::format(
        "{}: the picture is too large, at {} \u00d7 {} pixels; scale it down to {} million, and a million a side", name,
        width, height, most_pixels / 1'000'000));
  }
  const auto pixels = static_cast<double>(width * height);
  if (pixels > most_held) throw DamagedPicture(fmt::format("it is too short for {} \u00d7 {} pixels", width, height));
  require_memory(working_bytes * pixels, name);
  Picture picture{.size = {static_cast<int>(width), static_cast<int>(height)}, .pixels = {}};
  picture.pixels.reserve(picture.size.count());
  return picture;
}

unsigned exif_orientation(std::string_view exif) {
  const auto number = [&](std::size_t at, std::size_t bytes) {
    unsigned value = 0;
    for (std::size_t i = 0; i < bytes && at + bytes <= exif.size(); ++i) {
      value = value << 8 | static_cast<unsigned char>(exif[at + (exif[0] == 'M' ? i : bytes - 1 - i)]);
    }
    return value;
  };
  const std::size_t directory = number(4, 4);
  for (std::size_t i = 0; i < number(directory, 2); ++i) {
    const std::size_t entry = directory + 2 + 12 * i;
    if (number(entry, 2) == 0x0112) return number(entry + 8, 2);
  }
  return 1;
}

bool is_picture(std::string_view bytes) { return find_format(bytes) != nullptr; }

std::string_view picture_extension(std::string_view bytes) {
  const PictureFormat* format = find_format(bytes);
  return format != nullptr ? format->extensions[0] : "";
}

StoredPicture decode_stored(std::string_view bytes, const std::string& name, Reading reading) {
  const PictureFormat* format = find_format(bytes);
  if (format == nullptr) {
    refuse_foreign(bytes, name);
    throw InputError(fmt::format("{}: this is not a {} picture; save it as one", name, picture_format_names()));
  }
  try {
    return format->decode(bytes, name, reading);
  } catch (const DamagedPicture& fault) {
    throw InputError(
        fmt::format("{}: the {} is truncated or damaged ({}); save it again", name, format->name, fault.what()));
  }
}

Picture decode_picture(std::string_view bytes, const std::string& name, Reading reading) {
  auto [picture, orientation] = decode_stored(bytes, name, reading);
  return upright(std::move(picture), reading == Reading::as_shown ? orientation : 1);
}

}  // namespace tailrace::io
