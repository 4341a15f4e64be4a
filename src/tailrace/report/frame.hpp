#pragma once

#include <span>
#include <string>
#include <vector>

#include "tailrace/grid/grid.hpp"
#include "tailrace/report/color.hpp"

namespace tailrace::report {

/// Draws a field with its solids, over a strip that holds a caption, a ruler and the colour scale.
class FramePainter {
 public:
  static constexpr Extent size{1280, 720}, stage{size.x, 624};
  static constexpr double aspect = 1.0 * stage.x / stage.y;

  struct Style {
    Box2 view;  ///< in metres
    std::string title;
    std::string quantity;  ///< with its unit; empty for no colour scale
    double range = 1;      ///< from the middle of the scale to either end
    double middle = 0;
    Color (*colors)(float) = diverging;
    std::vector<std::string> legend = {};  ///< in place of a scale: what the values from 1 on stand for
  };

  explicit FramePainter(const Style& style);
  /// Takes the share of each pixel that is solid.
  void set_solid(std::span<const float> coverage);

  [[nodiscard]] const Style& style() const { return style_; }

  /// Where `paint` needs the field: a cell for each pixel.
  [[nodiscard]] const Grid& pixels() const { return pixels_; }
  [[nodiscard]] static Grid pixels_of(const Box2& view);

  /// May be called from several threads.
  [[nodiscard]] io::Image paint(std::span<const float> values, std::string_view caption) const;

  /// The same frame round colours that were found elsewhere.
  [[nodiscard]] io::Image paint(std::span<const Color> colors, std::string_view caption) const;

  /// Draws a small cross, with a label towards the middle of the view.
  void mark(io::Image& frame, Vec2 point, std::string_view label) const;

 private:
  [[nodiscard]] Cell on_frame(Cell pixel) const;
  void draw_ruler();
  void draw_color_scale();
  void draw_legend();

  Style style_;
  Grid pixels_;
  std::vector<float> solid_;
  io::Image blank_;  ///< all that the frames have in common
};

/// Puts `panel` below what `whole` holds so far.
void append(io::Image& whole, const io::Image& panel);

/// A scale that covers `low` to `high`, with round ticks.
[[nodiscard]] FramePainter::Style covering(double low, double high, std::string quantity, Color (*colors)(float));

}  // namespace tailrace::report
