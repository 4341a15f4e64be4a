// A picture as a volume of one layer.
#include <algorithm>
#include <bit>
#include <cstdlib>
#include <span>

#include "tailrace/io/picture_formats.hpp"
#include "tailrace/io/volume/formats.hpp"

namespace tailrace::io {
namespace {

/// What a viewer shows, and the stored red does not.
std::vector<std::string> doubts(const StoredPicture& stored, const std::string& name) {
  const int full = stored.picture.full_scale;
  bool clear = false, colored = false;
  for (const auto& [red, green, blue, alpha] : stored.picture.pixels) {
    clear = clear || 2 * alpha < full;
    colored = colored || 4 * std::max(std::abs(red - green), std::abs(red - blue)) > full;
  }
  std::vector<std::string> warnings;
  const auto doubt = [&](bool holds, const char* text) {
    if (holds) warnings.push_back(name + ": " + text);
  };
  doubt(clear, "transparent pixels count as the colour that they hide; if that is wrong, save it on a background");
  doubt(colored, "only the red of its colours is read; if that does not part pore from solid, save it as grey");
  doubt(stored.orientation > 1, "a viewer turns or flips this picture by its Exif tag, but x and y are as stored");
  return warnings;
}

Volume read_flat(const std::filesystem::path& path, const VolumeRequest& request) {
  const StoredPicture stored = decode_stored(request.held.read(path), path.string(), Reading::as_stored);
  const Picture& picture = stored.picture;
  const SampleType type{.bits = std::popcount(static_cast<unsigned>(picture.full_scale))};
  Volume volume = reserve_volume(path.string(), {picture.size.x, picture.size.y, 1}, {type}, request);
  const auto take_red = [&](auto& values) {
    for (const auto& pixel : std::span(picture.pixels).subspan(volume.before(), volume.size.count()))
      values.push_back(pixel[0]);
  };
  type.bits > 8 ? take_red(std::get<std::vector<std::uint16_t>>(volume.values))
                : take_red(std::get<std::vector<std::uint8_t>>(volume.values));
  volume.warnings = doubts(stored, path.string());
  return volume;
}

}  // namespace

const VolumeFormat picture_volume{is_picture, read_flat};

}  // namespace tailrace::io
