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

Axes::Axes(const Problem& problem) : slabs(problem.parts()) {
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
  for (int rank = 0; rank < ranks().size(); ++rank) cuts.push_back(slabs.begin(rank));
  cuts.push_back((*this)[slabs.axis()].size());
}

Board Axes::board() const {
  const auto& [x, y, z] = static_cast<const std::array<Axis, 3>&>(*this);
  Extent cells{x.size(), y.size(), z.size()};
  std::array periodic{x.periodic, y.periodic, z.periodic};
  cells[slabs.axis()] = cuts[ranks().rank() + 1] - cuts[ranks().rank()];
  if (ranks().several()) periodic[slabs.axis()] = false;
  return {cells, flat(), periodic};
}

Cell Axes::origin() const {
  Cell first;
  first[slabs.axis()] = cuts[ranks().rank()];
  return first;
}

bool Axes::is_cut(int side) const {
  return side / 2 == slabs.axis() && slabs.neighbor(side % 2, (*this)[side / 2].periodic).has_value();
}

bool Axes::reaches(int side) const { return side / 2 != slabs.axis() || !slabs.neighbor(side % 2, false); }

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

Axes Axes::coarser(const Device& device) const {
  Axes coarse = *this;
  const Cell halved = halving();
  for (int a = 0; a < 3; ++a) {
    if (halved[a] == 0) continue;
    const Axis& fine = (*this)[a];
    coarse[a].widths.assign((fine.size() + 1) / 2, 0);
    for (int j = 0; j < fine.size(); ++j) coarse[a].widths[j / 2] += fine.widths[j];
  }

  Axis& split = coarse[slabs.axis()];
  int thinnest = split.size();
  for (int& cut : coarse.cuts) cut = (cut + halved[slabs.axis()]) >> halved[slabs.axis()];
  for (int rank = 0; rank < ranks().size(); ++rank)
    thinnest = std::min(thinnest, coarse.cuts[rank + 1] - coarse.cuts[rank]);
  const Extent cells{coarse[0].size(), coarse[1].size(), coarse[2].size()};
  if (thinnest < 2 || cells.count() <= most_gathered(device)) coarse.slabs = Slabs(slabs.whole()), coarse.cuts = {0, 0};
  for (auto cut = coarse.cuts.begin() + 1; cut + 1 != coarse.cuts.end(); ++cut) {
    if (*cut % 2 == 0) continue;
    split.widths.insert(split.widths.begin() + *cut, 0);
    std::for_each(cut, coarse.cuts.end(), [](int& later) { ++later; });
  }
  std::ranges::for_each(coarse, close_ring);
  coarse.cuts.back() = split.size();
  return coarse;
}

}  // namespace tailrace::poisson
