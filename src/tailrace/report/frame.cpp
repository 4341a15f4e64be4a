#include "tailrace/report/frame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tailrace/report/text.hpp"
#include "tailrace/report/ticks.hpp"

namespace tailrace::report {
namespace {

constexpr int margin = 32, strip = FramePainter::stage.y, upper_line = strip + 28, bar_top = strip + 38,
              lower_line = strip + 82;
constexpr int label_height = 20;

void fill(io::Image& image, Cell corner, Extent size, Color color) {
  for (std::int64_t i = 0; i < size.count(); ++i) {
    const Cell at = corner + size.cell(i);
    if (image.size.contains(at)) image.pixels[image.size.index(at)] = color;
  }
}

std::string signed_label(double value) { return fmt::format("{}{:g}", value < 0 ? "\u2212" : "", std::abs(value)); }

std::string length_label(double meters) {
  if (meters < 0.99e-3) return fmt::format("{:g} \u00b5m", meters * 1e6);
  return meters < 0.099 ? fmt::format("{:g} mm", meters * 1e3) : fmt::format("{:g} m", meters);
}

}  // namespace

void append(io::Image& whole, const io::Image& panel) {
  whole.size = {panel.size.x, (whole.pixels.empty() ? 0 : whole.size.y) + panel.size.y};
  whole.pixels.insert(whole.pixels.end(), panel.pixels.begin(), panel.pixels.end());
}

FramePainter::Style covering(double low, double high, std::string quantity, Color (*colors)(float)) {
  const double size = std::max(high - low, 1e-6 * std::abs(high) + 1e-30), unit = round_down(size / 4);
  const double fine = round_down(size / 16);
  double bottom = std::floor(low / unit + 0.02) * unit;
  double range = 2 * std::max(std::ceil((high - bottom) / 4 / fine - 0.02), 1.0) * fine;
  if (bottom < 0 && high > 0) {  // zero is to be one of the ticks
    const auto tick = [&](int below) { return std::max(-low / below, high / (4 - below)); };
    const int below = std::ranges::min({1, 2, 3}, {}, tick);
    range = 2 * std::ceil(tick(below) / fine - 0.02) * fine, bottom = -below * range / 2;
  }
  return {.view = {},
          .title = {},
          .quantity = std::move(quantity),
          .range = range,
          .middle = bottom + range,
          .colors = colors};
}

Grid FramePainter::pixels_of(const Box2& view) {
  const double pixel = std::max(view.size().x / stage.x, view.size().y / stage.y);
  const auto count = [&](double length) { return std::max(1, static_cast<int>(std::lround(length / pixel))); };
  return {{count(view.size().x), count(view.size().y)}, pixel, {view.low.x, view.low.y}};
}

FramePainter::FramePainter(const Style& style)
    : style_(style),
      pixels_(pixels_of(style.view)),
      solid_(pixels_.cells.count()),
      blank_{size, std::vector(size.count(), paper)} {
  fill(blank_, {}, {stage.x, stage.y + 1}, backdrop);
  draw_text(blank_, style.title, {margin, stage.y + 42}, 28);
  fill(blank_, {620, stage.y + 1}, {size.x, size.y}, paper);  // cuts off a title that is too long
  draw_ruler();
  if (!style.quantity.empty()) draw_color_scale();
  draw_legend();
}

void FramePainter::set_solid(std::span<const float> coverage) { solid_.assign(coverage.begin(), coverage.end()); }

io::Image FramePainter::paint(std::span<const float> values, std::string_view caption) const {
  std::vector<Color> colors(values.size());
  const double scale = 1 / style_.range;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Color color = style_.colors(static_cast<float>(scale * (values[i] - style_.middle)));
    colors[i] = solid_[i] > 0 ? blend(color, ink, solid_[i]) : color;
  }
  return paint(colors, caption);
}

io::Image FramePainter::paint(std::span<const Color> colors, std::string_view caption) const {
  io::Image frame = blank_;
  for (int y = 0; y < pixels_.cells.y; ++y) {
    std::copy_n(&colors[pixels_.cells.index({0, y})], pixels_.cells.x, &frame.pixels[size.index(on_frame({0, y}))]);
  }
  draw_text(frame, caption, {margin, lower_line - 6}, label_height + 2);
  return frame;
}

void FramePainter::mark(io::Image& frame, Vec2 point, std::string_view label) const {
  if (!style_.view.contains(point)) return;
  const Vec3 p = pixels_.locate({point.x, point.y});
  const Cell at = on_frame({static_cast<int>(std::lround(p.x)), static_cast<int>(std::lround(p.y))});
  fill(frame, at + Cell{-6, -1}, {13, 3}, diverging(0.7F));
  fill(frame, at + Cell{-1, -6}, {3, 13}, diverging(0.7F));
  const bool leftwards = at.x > stage.x / 2;
  const int width = text_width(label, label_height) + 8;
  const Cell corner{leftwards ? at.x - 9 - width : at.x + 9, std::clamp(at.y - 12, 0, stage.y - 24)};
  fill(frame, corner, {width, 24}, paper);
  draw_text(frame, label, corner + Cell{4, 18}, label_height);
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

void FramePainter::draw_legend() {
  constexpr int columns = 3, left = 850, width = 140, swatch = 14;
  for (int i = 0; i < std::min<int>(static_cast<int>(style_.legend.size()), 2 * columns); ++i) {
    const Cell at{left + i % columns * width, (i < columns ? upper_line + 12 : lower_line - 6)};
    fill(blank_, {at.x - 4, at.y - 24}, {size.x, 32}, paper);  // cuts off a name that is too long
    fill(blank_, {at.x, at.y - swatch}, {swatch, swatch}, style_.colors(static_cast<float>(i + 1)));
    draw_text(blank_, style_.legend[i], {at.x + swatch + 6, at.y}, label_height + 2);
  }
}

void FramePainter::draw_color_scale() {
  constexpr int half = 180, middle = size.x - 2 * margin - half, height = 18;
  for (int x = -half; x <= half; ++x) {
    fill(blank_, {middle + x, bar_top}, {1, height}, style_.colors(static_cast<float>(x) / half));
  }
  draw_text(blank_, style_.quantity, {middle, upper_line}, label_height, Align::center);
  for (int tick = -2; tick <= 2; ++tick) {
    const int x = middle + tick * half / 2;
    fill(blank_, {x, bar_top + height}, {1, 6}, ink);
    double value = style_.middle + tick * style_.range / 2;
    if (std::abs(value) < 1e-9 * style_.range) value = 0;
    if (tick % 2 != 0 && signed_label(style_.middle + style_.range / 2).size() > 7) continue;  // no room
    draw_text(blank_, signed_label(value), {x, lower_line}, label_height, Align::center);
  }
}

}  // namespace tailrace::report
