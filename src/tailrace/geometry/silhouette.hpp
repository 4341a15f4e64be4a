// Finds the body in a drawing.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tailrace/compute/view.hpp"
#include "tailrace/geometry/outline.hpp"

namespace tailrace::geometry {

/// Grey levels from 0 (ink) to 255 (paper), row 0 at the bottom.
struct Drawing {
  Extent size;
  std::vector<float> grey;
};

/// The level half-way between the mean ink and the mean paper, where an anti-aliased edge truly lies.
/// There is none if the drawing has too little contrast to tell them apart.
[[nodiscard]] std::optional<double> edge_level(const Drawing& drawing);

struct Silhouette {
  Outline outline;          ///< in pixels, from the bottom left corner
  std::int64_t pixels = 0;  ///< that are solid
  int parts = 0;
  int specks = 0;           ///< marks too small to be parts, which were left out
  bool filled = false;      ///< ink enclosed some paper, which became solid
  bool gap_closed = false;  ///< it did so only once a small gap in the line had been bridged
};

/// The outer edge of all that is darker than `threshold`, placed between pixels by their grey levels.
[[nodiscard]] Silhouette trace(const Drawing& drawing, double threshold);

/// The edge of all that is darker than `threshold`, placed likewise, with nothing filled or left out. Ink that reaches
/// the picture's border meets it squarely.
[[nodiscard]] Outline ink_edges(const Drawing& drawing, double threshold);

/// How many pixels lie in patches that are clearly darker than the paper, yet not darker than `threshold`.
/// The grey rim of a line or a shape is too narrow to count.
[[nodiscard]] std::int64_t count_pale_pixels(const Drawing& drawing, double threshold);

/// The edge of the pixels darker than `threshold`, along their sides, with nothing filled or left out.
[[nodiscard]] Outline pixel_edges(const Drawing& drawing, double threshold);

}  // namespace tailrace::geometry
