// Solves the systems of all species together. Residuals are formed in double precision, and each round of BiCGStab
// finds a correction: in single precision, which halves the traffic, for as long as that proves good enough.
#pragma once

#include <functional>
#include <memory>

#include "tailrace/species/assembly.hpp"
#include "tailrace/species/layout.hpp"

namespace tailrace::species {

/// One species' Σ|b − A Y|.
struct Residual {
  double value = 0, goal = 0;
  double size = 0;           ///< of the terms in it, which bounds what rounding allows
  double diagonal_size = 1;  ///< Σ|A_ii|
  int least_iterations = 0, most_iterations = 0;
  int products = 0;  ///< with A, so far: two make an iteration

  /// The goal, or the rounding floor if that is higher.
  [[nodiscard]] double target() const { return std::max(goal, 2.5e-16 * size); }
  [[nodiscard]] bool near_rounding() const { return value <= 1e-14 * size; }
  [[nodiscard]] bool met() const { return value <= target(); }
  [[nodiscard]] bool wants_more() const {
    return std::isfinite(value) && value > 0 && products < 2 * most_iterations &&
           (!met() || products < 2 * least_iterations);
  }
};

class LinearSolver {
 public:
  LinearSolver(Layout& layout, Precision precision);
  ~LinearSolver();
  LinearSolver(const LinearSolver&) = delete;
  LinearSolver& operator=(const LinearSolver&) = delete;

  /// Improves `values` until no residual wants more, or `go_on` says no. They need not be those whose residuals are
  /// given.
  void solve(const Systems<Polyhedra>& systems, double* values, std::span<Residual> residuals,
             const std::function<bool()>& go_on);

 private:
  template <class Real>
  class Rounds;

  Layout& layout_;
  std::unique_ptr<Rounds<float>> single_;
  std::unique_ptr<Rounds<double>> double_;
};

}  // namespace tailrace::species
