// Tells a drawing from what surrounds it: a frame, a margin, the bars of a window, or the table under a sheet.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "tailrace/geometry/silhouette.hpp"

namespace tailrace::geometry {

/// A box of pixels.
struct Window {
  Cell origin;
  Extent size;
};

/// The page is the innermost piece of paper that has four straight sides, covers a fifth of the picture and holds a
/// drawing. If ink below `level` runs along its outside, makes all but the page paper, and returns the box around it.
std::optional<Window> clear_around_page(Drawing& drawing, double level);

/// Whether at least this share of the picture's border is below `level`.
[[nodiscard]] bool has_dark_border(const Drawing& drawing, double level, double share);

/// For a mask that is open (not 0) all round a picture whose own edge is mostly closed: the box of that picture.
[[nodiscard]] std::optional<Window> inside_margin(Extent size, std::span<const std::uint8_t> open);

}  // namespace tailrace::geometry
