#include "tailrace/poisson/solver.hpp"

#include <algorithm>
#include <cmath>

#include "tailrace/error.hpp"
#include "tailrace/linalg/conjugate_gradients.hpp"
#include "tailrace/poisson/axes.hpp"

namespace tailrace::poisson {
namespace {

using End = Solution::End;

/// Rounding a correction to single precision adds about 1e-14 × (condition number) of its energy, which must stay
/// small.
bool single_precision_serves(const Problem& problem) {
  double longest = 0, leakage = 0;
  for (const Axis& axis : Axes(problem)) {
    if (axis.size() > 1) longest = std::max(longest, axis.length());
    if (!axis.periodic) leakage += (axis.closeness(0) + axis.closeness(axis.size())) / axis.length();
  }
  return std::max(longest * longest, leakage > 0 ? 1 / leakage : 0) < 1e10;
}

std::unique_ptr<Equations> equations_of(const Device& device, const Problem& problem, const Survey& survey) {
  if (survey.least_conductivity < survey.most_conductivity) return graded_equations64(device, problem, survey);
  const bool single = single_precision_serves(problem);
  if (survey.masked + survey.fixed == 0)
    return (single ? plain_equations32 : plain_equations64)(device, problem, survey);
  return (single ? porous_equations32 : graded_equations64)(device, problem, survey);
}

/// Keeps the record, and judges it. Where k varies, the plain residual says little about the cells where k is small and
/// the scaled one little about the others, so the tolerance is asked of both.
class Monitor {
 public:
  Monitor(const Options& options, Sums source_squares, Solution& solution)
      : options_(options),
        source_squares_(source_squares),
        limit_(options.max_iterations.value_or(options.method == Method::multigrid ? 1000 : 10'000'000)),
        solution_(solution) {}

  /// Takes the residual after the solution's iterations, and returns the larger of its two measures.
  double record(Sums squares) {
    solution_.residual = std::sqrt(squares.first / source_squares_.first);
    solution_.scaled_residual = std::sqrt(squares.second / source_squares_.second);
    std::vector<Solution::Sample>& history = solution_.history;
    if (!history.empty() && history.back().iterations == solution_.iterations) history.pop_back();
    history.push_back({solution_.iterations, solution_.residual});
    if (options_.go_on && !options_.go_on(solution_.iterations, solution_.residual)) stopped_ = true;
    return std::max(solution_.residual, solution_.scaled_residual);
  }

  [[nodiscard]] double tolerance() const { return options_.tolerance.value_or(default_tolerance); }
  [[nodiscard]] bool may_go_on() const { return !stopped_ && iterations_left() > 0; }
  [[nodiscard]] std::int64_t iterations_left() const { return limit_ - solution_.iterations; }

  [[nodiscard]] std::optional<End> verdict(double residual, bool stalled = false) const {
    if (residual <= tolerance()) return End::converged;
    if (stopped_) return End::stopped;
    if (stalled) {
      // Rounding u itself can keep a measure above the tolerance, by a little.
      const bool one_met = std::min(solution_.residual, solution_.scaled_residual) <= tolerance();
      return residual <= (one_met ? 1e-4 : options_.tolerance ? 0 : 1e-6) ? End::converged : End::stalled;
    }
    if (iterations_left() <= 0) return End::out_of_iterations;
    return std::nullopt;
  }

 private:
  const Options& options_;
  Sums source_squares_;
  std::int64_t limit_;
  Solution& solution_;
  bool stopped_ = false;
};

struct ReducedSystem {
  Equations& equations;
  Monitor& monitor;
  std::int64_t& iterations;

  double precondition() { return equations.precondition(); }
  void advance_and_turn(double alpha, double beta) { equations.advance_and_turn(alpha, beta); }
  double apply() { return equations.apply(); }
  double update_residual(double alpha) {
    ++iterations;
    return monitor.record(equations.update_residual(alpha));
  }
};

/// The residual that conjugate gradients carry along drifts from the true one, so they start again until that is small
/// too, or falls no more. The first attempt goes for `aim` times the tolerance.
End solve_by_gradients(Equations& equations, Monitor& monitor, Solution& solution, double aim) {
  ReducedSystem system{equations, monitor, solution.iterations};
  for (double before = infinity;;) {
    equations.relax(red);
    const Sums squares = equations.residual();
    const double residual = monitor.record(squares);
    if (const auto end = monitor.verdict(residual)) return *end;
    if (!(residual < before / 2)) return monitor.verdict(residual, true).value_or(End::stalled);
    const double target = std::max(
        before < infinity ? std::min(monitor.tolerance(), residual / 4) : aim * monitor.tolerance(), 1e-14 * residual);
    before = residual;
    equations.start(std::sqrt(squares.first));
    linalg::conjugate_gradients(system, [&](double now) { return now > target && monitor.may_go_on(); });
  }
}

End solve_by_relaxation(Equations& equations, Monitor& monitor, Solution& solution, Method method) {
  // In a floating region, undamped Jacobi flips a chessboard pattern for ever.
  const double share = equations.floating().regions > 0 ? 0.9 : 1;
  Solution::Sample best{0, infinity};
  for (;;) {
    const double residual = monitor.record(equations.residual());
    if (residual < best.residual) best = {solution.iterations, residual};
    // Far above the floor that rounding sets, the residual can rise for many sweeps and still be on its way down.
    const bool stalled = best.residual < 1e-7 && solution.iterations > 1000 + best.iterations + best.iterations / 4;
    if (const auto end = monitor.verdict(residual, stalled)) return *end;
    // Measuring costs as much as a sweep, so it is done less and less often.
    const std::int64_t sweeps = std::min({solution.iterations / 32 + 1, std::int64_t{256}, monitor.iterations_left()});
    for (std::int64_t i = 0; i < sweeps; ++i) {
      if (method == Method::jacobi) {
        equations.relax_together(share);
      } else {
        equations.relax(red), equations.relax(black);
      }
    }
    solution.iterations += sweeps;
  }
}

}  // namespace

Solver::Solver(const Device& device, const Problem& problem)
    : survey_(check(device, problem)),
      equations_(equations_of(device, problem, survey_)),
      source_squares_(equations_->source_squares()) {
  if (!(source_squares_.first + source_squares_.second < 1e240)) {
    throw InputError(problem.source_name + ", " + problem.fixed_name +
                     " or a side would make u larger than 1e120; choose other units");
  }
}

double Solver::unbalanced_share() const {
  const double removed = floating().removed_squares;
  return removed > 0 ? std::sqrt(removed / (removed + source_squares_.first)) : 0;
}

// Values given beside a good conductor make ‖b‖ far larger than the flow that a poor one lets through.
double Solver::aim() const {
  const double contrast = survey_.most_conductivity / survey_.least_conductivity;
  return std::clamp(10 * std::sqrt(source_squares_.second / source_squares_.first) / contrast, 1e-4, 1.0);
}

Solution Solver::solve(const Options& options) {
  Solution solution;
  equations_->prepare(options.method == Method::multigrid);
  // What is left of a source that was all imbalance is rounding.
  if (source_squares_.first <= 1e-24 * floating().removed_squares) {
    solution.history.push_back({0, 0});
  } else {
    Monitor monitor(options, source_squares_, solution);
    solution.end = options.method == Method::multigrid
                       ? solve_by_gradients(*equations_, monitor, solution, aim())
                       : solve_by_relaxation(*equations_, monitor, solution, options.method);
  }
  solution.values = equations_->finish(solution.inflow);
  return solution;
}

}  // namespace tailrace::poisson
