#include "tailrace/simulation/plan_view.hpp"

#include <algorithm>
#include <cmath>

namespace tailrace::simulation {
namespace {

using channels::Passages;

Box2 window_of(const Grid& grid, const std::optional<Box3>& view) {
  const Box3 all = grid.bounds(), asked = view.value_or(all).within(all);
  const Box3& box = asked.size().x > 0 && asked.size().y > 0 ? asked : all;
  return {{box.low.x, box.low.y}, {box.high.x, box.high.y}};
}

/// `value(cell)`, added up through the depth, for the rows of the rank's slab. Of slabs that lie on each other,
/// the first rank gets all columns and the others none.
template <class Value>
std::vector<float> column_sums(const Passages& passages, Value value) {
  const Extent n = passages.slabs().size();
  const int layer = n.x * n.y;
  const int* places = passages.host_space().view().voxels;
  std::vector<float> sums(layer);
  for (int cell = 0; cell < passages.cells(); ++cell) sums[places[cell] % layer] += static_cast<float>(value(cell));
  if (passages.slabs().axis() == 2) return passages.ranks().merged(std::move(sums));
  return sums;
}

template <class Value>
void fill(const Passages& passages, std::int64_t first, std::span<float> to, float solid, Value value) {
  const int *places = passages.host_space().view().voxels, *end = places + passages.cells();
  std::ranges::fill(to, solid);
  for (const int* at = std::lower_bound(places, end, first); at != end && *at - first < std::ssize(to); ++at)
    to[*at - first] = value(at - places);
}

}  // namespace

PlanView::PlanView(const Passages& passages, std::string title, const std::optional<Box3>& view)
    : passages_(passages), title_(std::move(title)), view_(window_of(passages.grid(), view)) {
  const Grid &grid = passages.grid(), pixels = report::FramePainter::pixels_of(view_);
  const double ratio = pixels.cell_size / grid.cell_size;
  for (int a = 0; a < 2; ++a) {
    for (int i = 0; i < pixels.cells[a]; ++i) {
      const double middle = (pixels.origin[a] - grid.origin[a]) / grid.cell_size + (i + 0.5) * ratio;
      const auto edge = [&](double way) { return static_cast<int>(std::lround(middle + way * std::max(ratio, 1.0))); };
      const int begin = std::clamp(edge(-0.5), 0, grid.cells[a] - 1);
      spans_[a].emplace_back(begin, std::clamp(edge(0.5), begin + 1, grid.cells[a]));
    }
  }
  std::vector<float> columns = column_sums(passages, [](int) { return 1; });
  counts_ = collect(columns);
  for (float& column : columns) column = column > 0 ? 0 : 1;
  solid_ = collect(columns);
  if (!passages.ranks().first()) return;
  for (auto share = solid_.begin(); const auto& [bottom, top] : spans_[1]) {
    for (const auto& [left, right] : spans_[0]) *share++ /= static_cast<float>((top - bottom) * (right - left));
  }
}

std::vector<float> PlanView::collect(std::span<const float> columns) const {
  const Slabs& slabs = passages_.slabs();
  const int first = slabs.origin().y, last = columns.empty() ? first : first + slabs.size().y;
  std::vector<float> sums;
  sums.reserve(spans_[0].size() * spans_[1].size());
  for (const auto& [bottom, top] : spans_[1]) {
    for (const auto& [left, right] : spans_[0]) {
      float& sum = sums.emplace_back();
      for (int y = std::max(bottom, first); y < std::min(top, last); ++y) {
        for (int x = left; x < right; ++x) sum += columns[slabs.size().index({x, y - first})];
      }
    }
  }
  return slabs.ranks().merged(std::move(sums));
}

report::FramePainter PlanView::painter(double low, double high, std::string quantity) const {
  report::FramePainter::Style style = report::covering(low, high, std::move(quantity), report::sequential);
  style.view = view_, style.title = title_;
  report::FramePainter painter(style);
  painter.set_solid(solid_);
  return painter;
}

std::vector<float> PlanView::flatten(std::span<const double> cells) const {
  std::vector<float> means = collect(column_sums(passages_, [&](int cell) { return cells[cell]; }));
  for (std::size_t i = 0; i < means.size(); ++i) means[i] /= std::max(counts_[i], 1.0F);
  return means;
}

io::Image PlanView::draw(std::span<const double> cells, std::string quantity, const std::string& caption,
                         bool as_mean) const {
  const std::vector<float> means = flatten(cells);
  if (!passages_.ranks().first()) return {};
  double low = infinity, high = -infinity;
  for (std::size_t i = 0; i < means.size(); ++i) {
    if (counts_[i] > 0) low = std::min<double>(low, means[i]), high = std::max<double>(high, means[i]);
  }
  if (!(high > low) || !std::isfinite(high - low)) low = 0, high = high > 0 && std::isfinite(high) ? high : 1;
  return painter(low, high, std::move(quantity))
      .paint(means, as_mean && passages_.sides() == 6 ? "mean over z     " + caption : caption);
}

io::FieldSource spread_out(const Passages& passages, std::string name, std::vector<float> cells) {
  const int components = passages.ranks().most(static_cast<int>(cells.size() / std::max(passages.cells(), 1)));
  return {std::move(name), components,
          [&passages, cells = std::move(cells)](int component, std::int64_t first, std::span<float> to) {
            fill(passages, first, to, 0,
                 [&](std::ptrdiff_t cell) { return cells[std::ptrdiff_t{component} * passages.cells() + cell]; });
          }};
}

io::FieldSource solid_field(const Passages& passages) {
  return {"solid", 1, [&passages](int, std::int64_t first, std::span<float> to) {
            fill(passages, first, to, 1, [](std::ptrdiff_t) { return 0.0F; });
          }};
}

}  // namespace tailrace::simulation
