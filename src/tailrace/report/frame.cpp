#include "tailrace/report/frame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tailrace/geometry/voxels.hpp"
#include "tailrace/report/color.hpp"
#include "tailrace/report/text.hpp"
#include "tailrace/report/ticks.hpp"

namespace tailrace::report {
namespace {

constexpr Extent stage{FramePainter::size.x, 624};
constexpr int margin = 32, upper_line = stage.y + 28, bar_top = stage.y + 38, lower_line = stage.y + 82;
constexpr int label_height = 20;

void fill(io::Image& image, Cell corner, Extent size, Color color) {
  for (std::int64_t i = 0; i < size.count(); ++i) {
    const Cell at = corner + size.cell(i);
    if (image.size.contains(at)) image.pixels[image.size.index(at)] = color;
  }
}

Grid fit_to_stage(const Box& view) {
  const double pixel = std::max(view.size().x / stage.x, view.size().y / stage.y);
  const auto count = [&](double length) { return std::max(1, static_cast<int>(std::lround(length / pixel))); };
  return {{count(view.size().x), count(view.size().y)}, pixel, view.low};
}

std::string signed_label(double value) { return fmt::format("{}{:g}", value < 0 ? "\u2212" : "", std::abs(value)); }

std::string length_label(double meters) {
  if (meters < 0.99e-3) return fmt::format("{:g} \u00b5m", meters * 1e6);
  return meters < 0.099 ? fmt::format("{:g} mm", meters * 1e3) : fmt::format("{:g} m", meters);
}

}  // namespace

FramePainter::FramePainter(const Style& style)
    : pixels_(fit_to_stage(style.view)),
      range_(style.range),
      solid_(pixels_.cells.count()),
      blank_{size, std::vector(size.count(), paper)} {
  fill(blank_, {}, {stage.x, stage.y + 1}, backdrop);
  draw_text(blank_, style.title, {margin, stage.y + 42}, 28);
  fill(blank_, {620, stage.y + 1}, {size.x, size.y}, paper);  // cuts off a title that is too long
  draw_ruler();
  if (!style.quantity.empty()) draw_color_scale(style.quantity);
}

void FramePainter::add_solid(const geometry::Outline& outline) {
  std::ranges::transform(solid_, geometry::coverage(outline, pixels_), solid_.begin(),
                         [](float a, float b) { return std::min(a + b, 1.0F); });
}

io::Image FramePainter::paint(std::span<const float> values, std::string_view caption) const {
  io::Image frame = blank_;
  const auto scale = static_cast<float>(1 / range_);
  for (int y = 0; y < pixels_.cells.y; ++y) {
    Color* row = &frame.pixels[size.index(on_frame({0, y}))];
    for (int x = 0; x < pixels_.cells.x; ++x) {
      const std::int64_t i = pixels_.cells.index({x, y});
      const Color color = diverging(scale * values[i]);
      row[x] = solid_[i] > 0 ? blend(color, ink, solid_[i]) : color;
    }
  }
  draw_text(frame, caption, {margin, lower_line - 6}, label_height + 2);
  return frame;
}

void FramePainter::mark(io::Image& frame, Vec2 point) const {
  if (!pixels_.bounds().contains(point)) return;
  const Vec2 p = pixels_.locate(point);
  const Cell at = on_frame({static_cast<int>(std::lround(p.x)), static_cast<int>(std::lround(p.y))});
  fill(frame, at + Cell{-6, -1}, {13, 3}, diverging(0.7F));
  fill(frame, at + Cell{-1, -6}, {3, 13}, diverging(0.7F));
}

Cell FramePainter::on_frame(Cell pixel) const {
  return {(stage.x - pixels_.cells.x) / 2 + pixel.x, (stage.y + pixels_.cells.y) / 2 - 1 - pixel.y};
}

void FramePainter::draw_ruler() {
  constexpr int middle = 720, longest = 160;
  const double length = round_down(longest * pixels_.cell_size);
  const int width = static_cast<int>(std::lround(length / pixels_.cell_size));
  fill(blank_, {middle - width / 2, bar_top + 7}, {width, 4}, ink);
  draw_text(blank_, length_label(length), {middle, lower_line}, label_height, Align::center);
}

void FramePainter::draw_color_scale(std::string_view quantity) {
  constexpr int half = 180, middle = size.x - 2 * margin - half, height = 18;
  for (int x = -half; x <= half; ++x) {
    fill(blank_, {middle + x, bar_top}, {1, height}, diverging(static_cast<float>(x) / half));
  }
  draw_text(blank_, quantity, {middle, upper_line}, label_height, Align::center);
  for (int tick = -2; tick <= 2; ++tick) {
    const int x = middle + tick * half / 2;
    fill(blank_, {x, bar_top + height}, {1, 6}, ink);
    draw_text(blank_, signed_label(tick * range_ / 2), {x, lower_line}, label_height, Align::center);
  }
}

}  // namespace tailrace::report
