#include "tailrace/channels/sections.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <tuple>

namespace tailrace::channels {
namespace {

/// Sums of 1, of a value and of its square.
struct Moments {
  Vec3 by_flow, by_area;

  void add(double flow, double area, double value) {
    const Vec3 powers{1, value, value * value};
    by_flow += flow * powers, by_area += area * powers;
  }

  friend Moments operator+(const Moments& a, const Moments& b) {
    return {a.by_flow + b.by_flow, a.by_area + b.by_area};
  }

  /// The values were given less `offset`.
  [[nodiscard]] Spread spread(double offset) const {
    const auto deviation = [](Vec3 s) { return std::sqrt(std::max(s.z / s.x - s.y * s.y / (s.x * s.x), 0.0)); };
    return by_flow.x > 0 ? Spread{offset + by_flow.y / by_flow.x, deviation(by_flow), deviation(by_area)} : Spread{};
  }
};

/// Of the ranks that have one.
double first_value(const Communicator& all, std::optional<double> own) {
  for (const std::optional<double>& value : all.each(own)) {
    if (value) return *value;
  }
  return 0;
}

/// The level at which each stretch but the first begins, from the speeds that lie `before` each level.
std::vector<int> stretch_starts(std::span<const double> before) {
  std::vector<int> starts;
  for (int level = 0; level < std::ssize(before); ++level) {
    const auto stretch = static_cast<int>(Sections::stretches * before[level] / before.back());
    while (std::ssize(starts) < std::min(stretch, Sections::stretches - 1)) starts.push_back(level);
  }
  return starts;
}

/// The part of a cut that holds cells of any rank.
Cut cropped(const Communicator& all, const Cut& whole) {
  Box2 box;
  for (std::int64_t i = 0; i < whole.size.count(); ++i) {
    if (const Cell c = whole.size.cell(i); whole.cells[i] >= 0) box.include({1.0 * c.x, 1.0 * c.y});
  }
  box = {{all.least(box.low.x), all.least(box.low.y)}, {all.most(box.high.x), all.most(box.high.y)}};
  const Cell corner{static_cast<int>(box.low.x), static_cast<int>(box.low.y)};
  Cut cut{{static_cast<int>(box.size().x) + 1, static_cast<int>(box.size().y) + 1}, {}, whole.distance};
  for (std::int64_t i = 0; i < cut.size.count(); ++i)
    cut.cells.push_back(whole.cells[whole.size.index(corner + cut.size.cell(i))]);
  return cut;
}

}  // namespace

std::pair<double, double> value_range(const Communicator& all, std::span<const double> values) {
  double least = infinity, most = -infinity;
  for (const double value : values) least = std::min(least, value), most = std::max(most, value);
  return {all.least(least), all.most(most)};
}

Spread spread_at_ends(std::span<const double> outflows, std::span<const double> values, bool leaving,
                      const Communicator& all) {
  const double sign = leaving ? 1 : -1;
  const auto passing = std::ranges::find_if(outflows, [&](double outflow) { return sign * outflow > 0; });
  const double offset =
      first_value(all, passing != outflows.end() ? std::optional(values[passing - outflows.begin()]) : std::nullopt);
  Moments sums;
  for (std::size_t i = 0; i < outflows.size(); ++i) {
    if (const double flow = sign * outflows[i]; flow > 0) sums.add(flow, 1, values[i] - offset);
  }
  return all.total(sums).spread(offset);
}

Sections::Sections(const Passages& passages, const double* fluxes, std::span<const double> potential)
    : passages_(passages), faces_(passages.host_faces(fluxes)), stretch_of_(passages.held()) {
  constexpr int levels = 1 << 20;
  const Communicator& all = passages.ranks();
  const auto [least, most] = value_range(all, potential);
  const double scale = (levels - 1) / std::max(most - least, 1e-300);
  const auto level_of = [&, top = most](int cell) { return static_cast<int>(scale * (top - potential[cell])); };
  // The sum of the speeds in a volume, over the flow through it, is the mean length of the paths in it.
  std::vector<double> before(levels + 1);
  for (int cell = 0; cell < faces_.cells; ++cell) before[level_of(cell) + 1] += norm(mean_velocity(faces_, cell));
  before = all.merged(std::move(before));
  std::partial_sum(before.begin(), before.end(), before.begin());
  const std::vector<int> starts = all.joined(stretch_starts(before));
  for (int cell = 0; cell < faces_.cells; ++cell)
    stretch_of_[cell] = static_cast<std::int16_t>(std::ranges::upper_bound(starts, level_of(cell)) - starts.begin());
  passages.host_space().share(stretch_of_.data());
  double flow = 0;
  for (const Passages::Rim& rim : passages.rims()) flow += faces_.inflow(rim.cell, rim.side);
  const double speeds = all.total(before.empty() ? 0 : before.back());
  length_ = speeds / all.total(flow);
}

std::vector<Spread> Sections::spreads(std::span<const double> cells, std::span<const double> given) const {
  const std::vector<double> values = passages_.with_ghosts(cells);
  std::vector<Moments> sums(stretches + 1);
  const double offset = first_value(passages_.ranks(), cells.empty() ? std::nullopt : std::optional(cells.back()));
  const auto add = [&](int from, int to, double flow, double value) {
    for (int section = from + 1; section <= to; ++section) sums[section].add(flow, 1, value - offset);
  };
  for (int side = 0; side < faces_.sides; ++side) {
    for (int cell = 0; cell < faces_.cells; ++cell) {
      const int next = faces_.neighbor(cell, side), own = stretch_of_[cell];
      const double outflow = faces_.outflow(cell, side);
      if (next >= 0 && stretch_of_[next] > own) add(own, stretch_of_[next], outflow, (values[cell] + values[next]) / 2);
      if (next >= Voxels::wall) continue;
      outflow > 0 ? add(own, stretches, outflow, values[cell]) : add(-1, own, -outflow, given[Voxels::rim(next)]);
    }
  }
  passages_.ranks().add_up(std::span(sums));
  std::vector<Spread> all(sums.size());
  std::ranges::transform(sums, all.begin(), [&](const Moments& m) { return m.spread(offset); });
  return all;
}

Sections::Stream Sections::fastest(int wanted) const {
  const pores::PoreView pores = passages_.host_space().view();
  const auto gap = [&](int stretch) { return std::abs(stretch - wanted); };
  const auto merit = [&](const Stream& s) {
    return std::tuple{-gap(s.stretch), s.stretch == wanted ? norm(s.velocity) : 0, -pores.size.index(s.at)};
  };
  Stream best{{}, wanted + stretches, {}};
  for (int cell = 0; cell < faces_.cells; ++cell) {
    if (gap(stretch_of_[cell]) > gap(best.stretch)) continue;
    const Stream stream{pores.cell(cell), stretch_of_[cell], mean_velocity(faces_, cell)};
    if (merit(stream) > merit(best)) best = stream;
  }
  return std::ranges::max(passages_.ranks().each(best), {}, merit);
}

Cut Sections::cut(double share, double width) const {
  const Communicator& all = passages_.ranks();
  const Stream stream = fastest(std::min(static_cast<int>(share * stretches), stretches - 1));
  const int stretch = stream.stretch;
  const pores::PoreView pores = passages_.host_space().view();
  const Vec3 middle = as_vector(stream.at);
  Vec3 along = all.first() ? 1e-6 * stream.velocity + Vec3{1e-300, 0, 0} : Vec3{};
  for (int cell = 0; cell < faces_.cells; ++cell) {
    if (stretch_of_[cell] == stretch && norm(as_vector(pores.cell(cell)) - middle) < 2 * width)
      along += mean_velocity(faces_, cell);
  }
  along = all.total(along);
  const Vec3 upright = Vec3::unit(std::abs(along.z) < 0.8 * norm(along) ? 2 : 1);
  const Vec3 right = cross(along, upright) / norm(cross(along, upright)), up = cross(right, along) / norm(along);

  const int reach = static_cast<int>(std::min(12 * width, 1000.0)) + 1,
            slack = 1 + static_cast<int>(stretches * width / length_);
  const int height = faces_.sides == 6 ? reach : 0;
  Cut whole{{2 * reach + 1, 2 * height + 1}, {}, (stretch + 0.5) / stretches * length_};
  for (std::int64_t i = 0; i < whole.size.count(); ++i) {
    const Cell point = whole.size.cell(i);
    const Vec3 p = middle + (point.x - reach) * right + (point.y - height) * up;
    const Cell c{static_cast<int>(std::lround(p.x)), static_cast<int>(std::lround(p.y)),
                 static_cast<int>(std::lround(p.z))};
    const int cell = pores.size.contains(c) && pores.rows.owns(c) ? pores.find(c) : -1;
    whole.cells.push_back(cell >= 0 && std::abs(stretch_of_[cell] - stretch) <= slack ? cell : -1);
  }
  return cropped(all, whole);
}

}  // namespace tailrace::channels
