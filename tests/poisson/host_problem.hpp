// A problem with its arrays on the host, and its equations written out plainly in the problem's own units.
#pragma once

#include <cmath>
#include <vector>

#include "tailrace/poisson/solver.hpp"

namespace tailrace::test {

struct Solved : poisson::Solution {
  std::vector<double> u;
  poisson::Floating floating;
  double bytes_per_cell;
};

struct HostProblem : poisson::Problem {
  std::vector<double> f, k, held;

  explicit HostProblem(Extent n, poisson::Side all = {}) : Problem{.cells = n} {
    dimensions = n.z > 1 ? 3 : 2;
    std::fill_n(sides.begin(), 2 * dimensions, all);
  }

  template <class Function>
  [[nodiscard]] std::vector<double> sample(Function function) const {
    std::vector<double> values(cells.count());
    for (std::int64_t i = 0; i < cells.count(); ++i) values[i] = function(cells.cell(i));
    return values;
  }

  [[nodiscard]] Solved solve(const Device& device, poisson::Options options = {}) const {
    const Buffer<double> df(device, f), dk(device, k), dheld(device, held);
    Problem p = static_cast<const Problem&>(*this);
    p.source.array = df.data(), p.conductivity.array = dk.data(), p.fixed.array = dheld.data();
    const std::size_t before = buffer_bytes();
    std::size_t most = before;
    if (!options.go_on)
      options.go_on = [&](std::int64_t, double) { return most = std::max(most, buffer_bytes()), true; };
    poisson::Solver solver(device, p);
    Solved solved{solver.solve(options), {}, solver.floating(), 0};
    solved.u = solved.values.download();
    solved.bytes_per_cell = static_cast<double>(most - before) / static_cast<double>(cells.count());
    return solved;
  }

  [[nodiscard]] double at(const std::vector<double>& array, const poisson::Values& values, Cell c) const {
    return array.empty() ? values.everywhere : array[cells.index(c)];
  }
  [[nodiscard]] bool is_free(Cell c) const { return at(k, conductivity, c) > 0 && std::isnan(at(held, fixed, c)); }

  /// f + ∇·(k∇u) in a free cell.
  [[nodiscard]] double imbalance(const std::vector<double>& u, Cell c) const {
    const double own = at(k, conductivity, c), value = u[cells.index(c)];
    double sum = at(f, source, c);
    for (int s = 0; s < side::count; ++s) {
      const poisson::Side& rule = sides[s];
      const double h = spacing[s / 2];
      Cell next = c + side::outward(s);
      if (rule.kind == poisson::Side::Kind::periodic) next[s / 2] = (next[s / 2] + cells[s / 2]) % cells[s / 2];
      if (!cells.contains(next)) {
        sum += (rule.kind == poisson::Side::Kind::flux ? rule.c
                                                       : own * (rule.c - rule.a * value) / (rule.b + rule.a * h / 2)) /
               h;
      } else if (const double other = at(k, conductivity, next); other > 0) {
        sum += 2 * own * other / (own + other) * (u[cells.index(next)] - value) / (h * h);
      }
    }
    return sum;
  }

  /// ‖b − A u‖ / ‖b‖.
  [[nodiscard]] double plain_residual(const std::vector<double>& u) const {
    const std::vector<double> start = sample([&](Cell c) { return is_free(c) ? 0 : at(held, fixed, c); });
    double left = 0, given = 0;
    for (std::int64_t i = 0; i < cells.count(); ++i) {
      if (!is_free(cells.cell(i))) continue;
      left += std::pow(imbalance(u, cells.cell(i)), 2);
      given += std::pow(imbalance(start, cells.cell(i)), 2);
    }
    return left == 0 ? 0 : std::sqrt(left / given);
  }
};

/// From 0 to 1, and the same on every machine.
inline double noise(Cell c, std::uint64_t salt = 0) {
  std::uint64_t bits = salt * 7919 + c.x + 4099 * (c.y + std::uint64_t{4099} * c.z);
  for (int round = 0; round < 3; ++round) bits = (bits ^ (bits >> 29)) * 0x9e3779b97f4a7c15 + 1;
  return static_cast<double>(bits >> 11) * 0x1p-53;
}

}  // namespace tailrace::test
