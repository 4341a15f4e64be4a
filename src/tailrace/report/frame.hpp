#pragma once

#include <span>
#include <string>
#include <vector>

#include "tailrace/geometry/outline.hpp"
#include "tailrace/grid/grid.hpp"
#include "tailrace/io/picture.hpp"

namespace tailrace::report {

/// Draws a signed field with its solids, over a strip that holds a caption, a ruler and the colour scale.
class FramePainter {
 public:
  static constexpr Extent size{1280, 720};

  struct Style {
    Box view;  ///< in metres
    std::string title;
    std::string quantity;  ///< with its unit; empty for no colour scale
    double range = 1;      ///< the value of the darkest red
  };

  explicit FramePainter(const Style& style);
  void add_solid(const geometry::Outline& outline);

  /// Where `paint` needs the field: a cell for each pixel.
  [[nodiscard]] const Grid& pixels() const { return pixels_; }

  /// May be called from several threads.
  [[nodiscard]] io::Image paint(std::span<const float> values, std::string_view caption) const;

  /// Draws a small cross.
  void mark(io::Image& frame, Vec2 point) const;

 private:
  [[nodiscard]] Cell on_frame(Cell pixel) const;
  void draw_ruler();
  void draw_color_scale(std::string_view quantity);

  Grid pixels_;
  double range_;
  std::vector<float> solid_;
  io::Image blank_;  ///< all that the frames have in common
};

}  // namespace tailrace::report
