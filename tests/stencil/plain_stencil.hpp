// The plain twin of the stencils, and the inputs that they are compared on.
#pragma once

#include <vector>

#include "support/property.hpp"
#include "tailrace/stencil/weights.hpp"

namespace tailrace::test {

template <class T>
std::vector<T> pattern(stencil::Shape shape, std::int64_t factor) {
  std::vector<T> values;
  for (std::int64_t i = 1; i <= shape.count(); ++i)
    values.push_back((static_cast<T>(i * i * factor % 101) - 50.5) / 64);
  return values;
}

template <class T>
struct PlainNeighborhood {
  const std::vector<T>& values;
  const stencil::Domain& domain;
  stencil::Offset center;

  T operator()(int dx = 0, int dy = 0, int dz = 0, int dw = 0) const {
    stencil::Offset c{center.x + dx, center.y + dy, center.z + dz, center.w + dw};
    for (int a = 0; a < stencil::axes; ++a) c[a] = resolve(c[a], domain.shape[a], domain.edges[a]);
    return in_range(c, domain.shape) ? values[domain.shape.index(c)] : static_cast<T>(domain.edges.value);
  }
};

/// Tiny, or large enough for several tiles along one or two axes, with rows that are aligned or not.
inline stencil::Domain pick_domain(int dimensions) {
  const std::vector<std::vector<int>> longest{{20000}, {2400, 300}, {600, 140, 150}, {40, 40, 40, 20}};
  stencil::Domain domain;
  const int first = pick(-1, dimensions - 1), second = pick(0, dimensions - 1);
  for (int a = 0; a < dimensions; ++a) domain.shape[a] = pick(1, a == 0 ? 12 : 4);
  if (first >= 0) domain.shape[second] = pick(1, longest[dimensions - 1][second] / 2);
  if (first >= 0) domain.shape[first] = pick(1, longest[dimensions - 1][first]);
  if (pick(0, 1) == 0) domain.shape.x = (domain.shape.x + 3) / 4 * 4;
  if (pick(0, 5) == 0) domain.shape.w = 2;
  const auto edge = [] { return static_cast<stencil::Edge>(pick(0, 4)); };
  domain.edges = {edge(), edge(), edge(), edge(), 0.75};
  return domain;
}

}  // namespace tailrace::test
