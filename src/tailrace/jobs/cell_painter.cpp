#include "tailrace/jobs/cell_painter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tailrace/report/frame.hpp"
#include "tailrace/report/ticks.hpp"

namespace tailrace::jobs {
namespace {

/// Without the zeros of a few floating regions, if those would flatten all the rest.
std::pair<double, double> range_of(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return {-1, 1};
  auto range = std::ranges::minmax(values);
  if (const std::size_t all = values.size(); 10 * std::erase(values, 0.0) < all) {
    if (const auto rest = std::ranges::minmax(values); rest.max - rest.min < (range.max - range.min) / 4) range = rest;
  }
  return range.min < range.max ? std::pair{range.min, range.max} : std::pair{range.min - 1, range.min + 1};
}

/// The plane across an axis, as it is drawn.
struct Section {
  int right, up;
  Vec2 size, shown;  ///< a sliver is stretched until it can be seen

  Section(const CellPainter& of, int axis)
      : right(axis == 0 ? 1 : 0),
        up(axis == 2 ? 1 : 2),
        size{of.cells[right] * of.spacing[right], of.cells[up] * of.spacing[up]},
        shown(upper(size, {size.y / 12, size.x / 24})) {}
};

}  // namespace

io::Image CellPainter::paint(std::span<const double> values, int axis, const std::string& title,
                             const std::string& quantity) const {
  const Slabs parts = slabs.value_or(Slabs(cells));
  const auto own = [&](Cell c) { return parts.owns(c) ? values[parts.size().index(c + -parts.origin())] : 0; };
  std::vector<double> sampled, all;
  for (int across = dimensions == 3 ? 0 : 2; across < 3; ++across) {
    std::vector<double> plane = parts.ranks().merged(sample(across, own));
    all.insert(all.end(), plane.begin(), plane.end());
    if (across == axis) sampled = std::move(plane);
  }
  if (!parts.ranks().first()) return {};
  return draw({.values = {}, .axis = axis, .quantity = quantity}, title, sampled, range_of(std::move(all)));
}

io::Image CellPainter::paint(const Layer& layer, const std::string& title) const {
  Extent plane = cells;
  plane[layer.axis] = 1;
  const std::vector<double> sampled =
      sample(layer.axis, [&](Cell c) { return c[layer.axis] = 0, layer.values[plane.index(c)]; });
  return draw(layer, title, sampled, range_of(sampled));
}

std::vector<double> CellPainter::sample(int axis, const std::function<double(Cell)>& value) const {
  const auto [right, up, size, shown] = Section(*this, axis);
  const Extent pixels = report::FramePainter::pixels_of({{}, shown}).cells;
  std::vector<double> sampled(pixels.count());
  for (std::int64_t i = 0; i < pixels.count(); ++i) {
    const Cell pixel = pixels.cell(i);
    Cell c;
    c[axis] = cells[axis] / 2;
    c[right] = static_cast<int>((pixel.x + 0.5) / pixels.x * cells[right]);
    c[up] = static_cast<int>(((first_row_on_top ? pixels.y - 1 - pixel.y : pixel.y) + 0.5) / pixels.y * cells[up]);
    sampled[i] = value(c);
  }
  return sampled;
}

io::Image CellPainter::draw(const Layer& layer, const std::string& title, const std::vector<double>& sampled,
                            std::pair<double, double> range) const {
  using report::FramePainter;
  const int axis = layer.axis;
  const std::string& quantity = layer.quantity;
  const auto [right, up, size, shown] = Section(*this, axis);
  const auto [low, high] = range;

  // The labels have no room for the digits of a narrow range far from 0.
  const double offset = !quantity.empty() && high - low < 1e-3 * std::abs(low)
                            ? std::round(low / report::round_down(high - low)) * report::round_down(high - low)
                            : 0;
  const std::string label =
      offset == 0 ? quantity : fmt::format("{} {} {:.12g}", quantity, offset > 0 ? "\u2212" : "+", std::abs(offset));
  FramePainter::Style style = quantity.empty()
                                  ? FramePainter::Style{}
                                  : report::covering(low - offset, high - offset, label, report::sequential);
  style.view = {{}, shown}, style.title = title, style.legend = layer.legend;
  if (!layer.legend.empty()) style.colors = report::categorical;
  std::vector<report::Color> colors(sampled.size());
  for (std::size_t i = 0; i < colors.size(); ++i)
    colors[i] = std::isnan(sampled[i])
                    ? report::ink
                    : style.colors(static_cast<float>((sampled[i] - offset - style.middle) / style.range));
  std::string caption =
      fmt::format("{} to the right, {} {}", "xyz"[right], "xyz"[up], first_row_on_top ? "down" : "up");
  if (dimensions == 3)
    caption += fmt::format("; {} {}", layer.projected ? "highest along" : fmt::format("layer {} of", cells[axis] / 2),
                           "xyz"[axis]);
  if (shown != size) caption += "; stretched";
  return FramePainter(style).paint(colors, caption);
}

}  // namespace tailrace::jobs
