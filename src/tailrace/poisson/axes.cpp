#include "tailrace/poisson/axes.hpp"

#include <algorithm>
#include <numeric>

namespace tailrace::poisson {
namespace {

void close_ring(Axis& axis) {
  if (axis.size() == 1) axis.periodic = false;
  if (axis.periodic && axis.size() % 2 == 1) axis.widths.push_back(0);
}

}  // namespace

double Axis::length() const { return std::accumulate(widths.begin(), widths.end(), 0.0); }

double Axis::closeness(int j) const {
  if (j > 0 && j < size()) return 2 / (widths[j - 1] + widths[j]);
  if (periodic) return 2 / (widths.front() + widths.back());
  return j == 0 ? 1 / (widths.front() / 2 + overhang[0]) : 1 / (widths.back() / 2 + overhang[1]);
}

double unit_length(const Problem& problem) {
  return std::min({problem.spacing.x, problem.spacing.y, problem.cells.z > 1 ? problem.spacing.z : infinity});
}

Axes::Axes(const Problem& problem) {
  const double unit = unit_length(problem);
  for (int a = 0; a < 3; ++a) {
    Axis& axis = (*this)[a];
    axis.widths.assign(problem.cells[a], problem.spacing[a] / unit);
    for (int end = 0; end < 2; ++end) {
      const Side& side = problem.sides[2 * a + end];
      axis.periodic = side.kind == Side::Kind::periodic;
      if (side.kind == Side::Kind::robin && side.a > 0) axis.overhang[end] = side.b / side.a / unit;
    }
    close_ring(axis);
  }
}

Board Axes::board() const {
  const auto& [x, y, z] = static_cast<const std::array<Axis, 3>&>(*this);
  return {{x.size(), y.size(), z.size()}, flat(), {x.periodic, y.periodic, z.periodic}};
}

bool Axes::flat() const { return back().size() == 1 && back().closeness(0) + back().closeness(1) == 0; }

bool Axes::anchored() const {
  return std::ranges::any_of(*this, [](const Axis& axis) { return std::ranges::min(axis.overhang) < infinity; });
}

Cell Axes::halving() const {
  const auto width = [](const Axis& axis) { return axis.size() > 1 ? axis.widths.front() : infinity; };
  const double narrowest = width(*std::ranges::min_element(*this, {}, width));
  Cell halved;
  for (int a = 0; a < 3; ++a) halved[a] = width((*this)[a]) < 1.42 * narrowest ? 1 : 0;
  return halved;
}

Axes Axes::coarser() const {
  Axes coarse = *this;
  const Cell halved = halving();
  for (int a = 0; a < 3; ++a) {
    if (halved[a] == 0) continue;
    const Axis& fine = (*this)[a];
    coarse[a].widths.assign((fine.size() + 1) / 2, 0);
    for (int j = 0; j < fine.size(); ++j) coarse[a].widths[j / 2] += fine.widths[j];
    close_ring(coarse[a]);
  }
  return coarse;
}

}  // namespace tailrace::poisson
