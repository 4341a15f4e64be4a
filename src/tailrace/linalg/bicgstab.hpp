#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <span>
#include <vector>

namespace tailrace::linalg {

/// What comes with y = A u: products with the residual r and with the first residual, r₀.
struct Products {
  double r0_y = 0, y_y = 0, r_y = 0, r_r = 0, r0_r = 0;
};

struct Steps {
  double alpha = 0, omega = 0, beta = 0;
};

/// Several preconditioned systems A x = r₀, with x = 0 at first, that are advanced together. As for conjugate
/// gradients, the object owns the vectors, and each operation takes and gives a value for each system.
template <class Systems>
concept GeneralSystems = requires(Systems systems, std::span<const Steps> steps, bool first) {
  // x += α p + ω r; r −= ω t; p = r + β (p − ω v), or at first p = r; v = A p
  { systems.turn(steps, first) } -> std::same_as<std::vector<Products>>;
  // r −= α v; t = A r
  { systems.stabilize(steps) } -> std::same_as<std::vector<Products>>;
  // x += α p + ω r, which is then the answer
  { systems.finish(steps) };
};

/// How far one system has come.
struct Descent {
  /// The residual's norm over the first one's: it must reach `goal`, and goes on to `floor` while other systems need
  /// to.
  double goal = 1, floor = 1;
  /// Takes unit steps, as Richardson's iteration does. That is slow, but sure where the matrix is an M-matrix.
  bool stationary = false;
  double reached = 1;
  bool resting = false;  ///< at its floor, or after a breakdown

  [[nodiscard]] bool done() const { return resting || reached <= goal; }
};

/// BiCGStab (van der Vorst 1992). The norm of a residual follows from the products before it is formed, so an iteration
/// takes two reductions, and may end halfway. Returns the number of products with A.
template <GeneralSystems Systems, class GoOn>
int bicgstab(Systems& systems, std::span<Descent> descents, double rounding, GoOn go_on) {
  std::vector<Steps> steps(descents.size());
  std::vector<double> first(descents.size()), r0_v(descents.size());
  // Notes the norm of r − step·y, which cancellation hides below √rounding of r's. Returns the step, or 0 if it is no
  // good.
  const auto take = [&](std::size_t i, const Products& p, double step) {
    Descent& d = descents[i];
    if (d.stationary) step = 1;
    const double square = std::max(p.r_r - step * (2 * p.r_y - step * p.y_y), 16 * rounding * p.r_r);
    if (p.r_r == 0) d.resting = true, d.reached = 0;
    if (!d.resting && (step == 0 || !std::isfinite(square) || square > first[i] / rounding)) d.resting = true;
    if (d.resting) return 0.0;
    d.reached = std::sqrt(square / first[i]);
    d.resting = d.reached <= d.floor;
    return step;
  };
  int products = 0;
  const auto finished = [&] { return std::ranges::all_of(descents, &Descent::done) || !go_on(products); };

  do {
    const std::vector<Products> v = systems.turn(steps, products++ == 0);
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (products == 1) first[i] = v[i].r_r;
      steps[i] = {.alpha = take(i, v[i], v[i].r0_r / v[i].r0_y)};
      r0_v[i] = v[i].r0_y;
    }
    if (finished()) break;
    const std::vector<Products> t = systems.stabilize(steps);
    ++products;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      // An ω near 0 would ruin the next steps, so the angle is kept from being flat (Sleijpen & van der Vorst 1995).
      const double least = 0.7 * std::sqrt(t[i].r_r / t[i].y_y), best = t[i].r_y / t[i].y_y;
      const double omega = steps[i].omega = take(i, t[i], std::copysign(std::max(std::abs(best), least), best));
      steps[i].beta =
          descents[i].resting || descents[i].stationary ? 0 : (t[i].r0_r - omega * t[i].r0_y) / (omega * r0_v[i]);
    }
  } while (!finished());
  systems.finish(steps);
  return products;
}

}  // namespace tailrace::linalg
