#include "tailrace/case/scan_doubts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tailrace/case/scan_choice.hpp"
#include "tailrace/geometry/page.hpp"

namespace tailrace {
namespace {

/// Anything smaller is made, not pictured; anything larger is no screenshot, and too much for every rank to hold.
bool is_picture_sized(Extent size) {
  return size.z == 1 && std::min(size.x, size.y) >= 64 && size.count() <= 50'000'000;
}

}  // namespace

std::optional<std::string> doubt_border(const Scan& scan, const Communicator& all, const PlaceOf& place) {
  const Extent n = scan.size;
  if (!is_picture_sized(n)) return std::nullopt;
  const std::vector<std::uint8_t> phases = all.joined(scan.phases);
  if (const auto inner = geometry::inside_margin(n, phases)) {
    const Cell first = scan.origin + inner->origin;
    return fmt::format("the fluid can pass round the sample in a margin of pore; leave that out with {} {}:{},{}:{}",
                       place("crop"), first.x, first.x + inner->size.x, first.y, first.y + inner->size.y);
  }
  const auto is_solid = [&](int x, int y) { return phases[n.index({x, y})] == Scan::solid; };
  bool framed = std::ranges::max(phases) != Scan::solid;
  for (int x = 0; x < n.x; ++x) framed = framed && is_solid(x, 0) && is_solid(x, n.y - 1);
  for (int y = 0; y < n.y; ++y) framed = framed && is_solid(0, y) && is_solid(n.x - 1, y);
  if (!framed) return std::nullopt;
  return "the picture is solid all round its border; if that is a frame or a margin, leave it out with " +
         place("crop");
}

std::optional<std::string> doubt_light(const io::Volume& volume, const ScanPart& share, const Histogram& whole,
                                       const Device& host) {
  if (!is_picture_sized(volume.whole)) return std::nullopt;
  const double threshold = whole.otsu_threshold();
  for (int half = 0; half < 4; ++half) {
    const int axis = half / 2;
    ScanPart part{{}, volume.whole};
    part.size[axis] /= 2;
    part.origin[axis] = half % 2 * part.size[axis];
    const Histogram own = count_values(volume, part.cut_to(share).within({volume.origin, volume.size}), host);
    const double alone = own.otsu_threshold();
    if (!own.grey || std::abs(own.share(-infinity, alone) - own.share(-infinity, threshold)) < 0.05) continue;
    return fmt::format(
        "Otsu's threshold is {}, but {} for the {} half along {}; if the light is uneven, correct or crop the picture",
        format_value(threshold, volume.encoding), format_value(alone, volume.encoding),
        half % 2 == 0 ? "first" : "second", "xy"[axis]);
  }
  return std::nullopt;
}

}  // namespace tailrace
