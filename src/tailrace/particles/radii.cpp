// With g the density and G the normal density of a step, w = r g obeys w(r) = ∫₁^∞ [G(r − x) − G(r + x)] w(x) dx. The
// deficit u = r − w tends to a constant within a few steps of the sphere, and is found there by Nyström's method.
#include "tailrace/particles/radii.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

namespace tailrace::particles {
namespace {

using std::numbers::pi;

constexpr int panels = 16, nodes = 4 * panels;
constexpr double farthest = 8;  ///< in spreads

struct Node {
  double x, weight;
};

/// Of the four-point Gauss rule on each panel.
Node node(int i, double from, double to) {
  constexpr std::array<Node, 4> rule{{{-0.8611363115940526, 0.3478548451374538},
                                      {-0.3399810435848563, 0.6521451548625461},
                                      {0.3399810435848563, 0.6521451548625461},
                                      {0.8611363115940526, 0.3478548451374538}}};
  const double half = (to - from) / (2 * panels);
  const int panel = i / 4;
  return {from + half * (2 * panel + 1 + rule[i % 4].x), half * rule[i % 4].weight};
}

/// Of a rising function.
template <class Function>
double root(double low, double high, Function f) {
  while (high > low * (1 + 1e-10)) {
    const double middle = std::sqrt(low * high);
    (f(middle) < 0 ? low : high) = middle;
  }
  return high;
}

}  // namespace

/// u(r) is the sum of these factors times u at the nodes, plus the last entry.
std::vector<double> PairDensity::equation_at(double r) const {
  const double s = spread_, end = 1 + farthest * s;
  const auto weighted = [&](Node n) {
    return -n.weight * std::exp(-0.5 * std::pow((r - n.x) / s, 2)) * std::expm1(-2 * r * n.x / (s * s)) /
           (s * std::sqrt(2 * pi));
  };
  std::vector<double> row(nodes + 1);
  for (int i = 0; i < nodes; ++i) {
    row[i] = weighted(node(i, 1, end));
    const Node inner = node(i, std::max(0.0, 1 - farthest * s), 1);
    row[nodes] += weighted(inner) * inner.x;
  }
  const double scale = 1 / (s * std::numbers::sqrt2);
  row[nodes - 1] += 0.5 * (std::erfc((end - r) * scale) - std::erfc((end + r) * scale));
  return row;
}

PairDensity::PairDensity(double spread) : spread_(spread), deficit_(nodes + 1) {
  // Each unknown in turn is put into the later equations. All factors are positive, so nothing needs a pivot.
  std::vector<std::vector<double>> rows(nodes);
  for (int i = 0; i < nodes; ++i) {
    std::vector<double>& row = rows[i] = equation_at(node(i, 1, 1 + farthest * spread).x);
    for (int j = 0; j < i; ++j) {
      for (int k = j + 1; k <= nodes; ++k) row[k] += row[j] * rows[j][k];
    }
    for (int k = i + 1; k <= nodes; ++k) row[k] /= 1 - row[i];
  }
  deficit_[nodes] = 1;
  for (int i = nodes - 1; i >= 0; --i)
    deficit_[i] = std::inner_product(rows[i].begin() + i + 1, rows[i].end(), deficit_.begin() + i + 1, 0.0);
}

double PairDensity::swept_volume() const { return 2 * pi * spread_ * spread_ * deficit_[nodes - 1]; }

// The chance of escape obeys the density's own equation.
double PairDensity::rebinding(double distance) const {
  const double r = std::max(distance, 1e-6);
  if (r < 1 - farthest * spread_) return 1;
  const std::vector<double> row = equation_at(r);
  return std::inner_product(row.begin(), row.end(), deficit_.begin(), 0.0) / r;
}

double PairDensity::distance_for(double chance) const {
  if (rebinding(0) <= chance) return 0;
  return root(1e-6, 1 / chance, [&](double r) { return chance - rebinding(r); });
}

double binding_radius(double volume, double spread) {
  // Neither the sphere's volume nor Smoluchowski's rate can be exceeded.
  const double least = std::max(std::cbrt(volume * 3 / (4 * pi)), volume / (2 * pi * spread * spread));
  return root(least, 3 * least, [&](double r) { return r * r * r * PairDensity(spread / r).swept_volume() - volume; });
}

}  // namespace tailrace::particles
