#include "tailrace/jobs/poisson_job.hpp"

#include <fmt/format.h>

#include <cmath>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/error.hpp"
#include "tailrace/jobs/poisson_files.hpp"
#include "tailrace/poisson/statistics.hpp"

namespace tailrace::jobs {
namespace {

using poisson::Solution;
using report::PoissonSummary;
using report::Status;

/// Sampling a source that does cancel leaves far less than the larger share, and rounding less than the smaller.
constexpr double gross_imbalance = 1e-2, slight_imbalance = 1e-6;

std::string explain_imbalance(const poisson::Floating& floating, int dimensions) {
  return fmt::format(
      "the source is incompatible: in the region of cell {}, which no fixed value holds, sources and inflows add up to "
      "{:.4g} "
      "({:.3g}% of their size) and not to 0, so no solution exists. The results are for the source less its mean in "
      "each such region. "
      "Balance the source, fix a side or a cell there, or mask the region",
      poisson::format_index(floating.at, dimensions), floating.net, 100 * floating.imbalance);
}

PoissonSummary introduce(const PoissonCase& c, const PoissonInput& input, const poisson::Solver& solver,
                         const Device& device, const simulation::Observer& observer) {
  const poisson::Problem& p = input.problem();
  const poisson::Survey& survey = solver.survey();
  PoissonSummary s;
  s.device = name(device), s.hardware = describe(device), s.precision = name(c.precision);
  s.method = poisson::method_names[static_cast<int>(input.options().method)];
  s.tolerance = input.options().tolerance.value_or(poisson::default_tolerance);
  s.cells = p.cells, s.dimensions = p.dimensions, s.spacing = p.spacing;
  s.masked_cells = survey.masked, s.fixed_cells = survey.fixed;
  s.floating_regions = solver.floating().regions, s.imbalance = solver.floating().imbalance;

  observer.note(fmt::format("Device: {} ({})", s.device, s.hardware));
  for (const std::string& note : input.notes()) observer.note(note);
  observer.note(fmt::format("Grid: {} cells; {} with no conductivity are masked, and {} are fixed",
                            report::format_cells(as_vector(p.cells), p.dimensions), survey.masked, survey.fixed));
  if (survey.fixed == p.cells.count()) {
    s.warnings.push_back(
        p.fixed_name +
        ": every cell is fixed, so there is nothing to solve; mark free cells by NaN, or in a picture by "
        "transparency. To fix the sides, give them the boundary rule fixed:V");
  } else if (survey.masked_and_fixed > 0) {
    s.warnings.push_back(fmt::format("fixed cells without conductivity do not act on their neighbours; found {}",
                                     survey.masked_and_fixed));
  }
  if (s.imbalance > slight_imbalance && s.imbalance <= gross_imbalance)
    s.warnings.push_back(explain_imbalance(solver.floating(), p.dimensions));
  for (const std::string& warning : s.warnings) observer.warn(warning);
  return s;
}

std::string explain_failure(const PoissonCase& c, const Solution& solution, double tolerance) {
  const std::string reached = fmt::format("the residual is {:.3g} after {} iterations, and the tolerance is {:g}",
                                          solution.residual > tolerance ? solution.residual : solution.scaled_residual,
                                          solution.iterations, tolerance);
  switch (solution.end) {
    case Solution::End::stopped: return "interrupted: " + reached + "; the results are those so far";
    case Solution::End::stalled:
      return "not converged: " + reached + "; rounding lets it fall no further. " +
             (solution.residual < 1e-4 ? "Raise " + c.place("tolerance")
                                       : "Narrow the range of the conductivities or spacings");
    case Solution::End::out_of_iterations:
      return "not converged: " + reached + "; raise " + c.place("max_iterations") +
             (c.method.value_or("multigrid") == "multigrid" ? "" : ", or use the method multigrid");
    default: return {};
  }
}

void judge(PoissonSummary& s, const PoissonCase& c, const poisson::Solver& solver, const Solution& solution,
           const simulation::Observer& observer) {
  s.iterations = solution.iterations, s.residual = solution.residual, s.scaled_residual = solution.scaled_residual;
  s.inflow = solution.inflow;
  s.failure = explain_failure(c, solution, s.tolerance);
  const double worst = s.residual > s.tolerance ? s.residual : s.scaled_residual;
  if (s.failure.empty() && worst > s.tolerance) {
    s.warnings.push_back(
        fmt::format("the residual stays at {:.3g}, above the tolerance of {:g}, as rounding lets it fall no further",
                    worst, s.tolerance));
    observer.warn(s.warnings.back());
  }
  if (s.imbalance > gross_imbalance) {
    const std::string imbalance = explain_imbalance(solver.floating(), s.dimensions);
    s.failure = s.failure.empty() ? imbalance : s.failure + ". Also, " + imbalance;
    s.residual = std::hypot(s.residual, solver.unbalanced_share());
  }
  if (s.failure.empty()) return;
  s.status = solution.end == Solution::End::stopped ? Status::interrupted : Status::not_converged;
  s.warnings.insert(s.warnings.begin(), s.failure);
}

/// Masked cells are NaN, fixed ones 0.6 and free ones 0.
std::vector<double> kinds_of_cells(const poisson::Problem& p, const Device& device) {
  const auto on_host = [&](const poisson::Values& values) {
    std::vector<double> all(p.parts().size().count(), values.everywhere);
    if (values.array != nullptr) copy(device, all.data(), values.array, all.size());
    return all;
  };
  std::vector<double> kinds = on_host(p.fixed);
  std::ranges::transform(kinds, on_host(p.conductivity), kinds.begin(), [](double fixed, double k) {
    return !std::isnan(fixed) ? 0.6 : k > 0 ? 0 : poisson::no_value;
  });
  return kinds;
}

}  // namespace

std::filesystem::path main_input(const PoissonCase& c) {
  for (const auto* file : {&c.file, &c.source.file, &c.conductivity.file, &c.fixed.file}) {
    if (*file) return (*file)->extension() == ".gz" ? (*file)->stem() : **file;
  }
  return "poisson";
}

PoissonSummary run_job(const PoissonCase& c, const Device& device, const Destination& destination,
                       const simulation::Observer& observer) {
  const Stopwatch watch;
  if (destination.resume)
    throw InputError("--resume: a Poisson solve keeps no checkpoint; run it again with --overwrite");
  destination.check(destination.overwrite);
  PoissonInput input(c, device);
  const Stopwatch solving;
  std::optional<poisson::Solver> solver(std::in_place, device, input.problem());
  input.release();
  PoissonFiles files(c, input, device, destination);
  PoissonSummary summary = introduce(c, input, *solver, device, observer);

  poisson::Options options = input.options();
  options.go_on = [&](std::int64_t iterations, double residual) {
    summary.memory_bytes = static_cast<double>(buffer_bytes());
    observer.progress({.steps = iterations, .unsteadiness = {}, .residual = residual});
    return !observer.should_stop();
  };
  Solution solution = solver->solve(options);
  synchronize(device);
  summary.solver_seconds = solving.seconds();
  summary.memory_bytes = ranks(device).total(summary.memory_bytes);
  judge(summary, c, *solver, solution, observer);
  solver.reset();

  const poisson::Statistics all =
      poisson::statistics_of(device, {solution.values.data(), input.problem().parts().size()});
  summary.least = all.least, summary.most = all.most, summary.mean = all.sum / all.count;
  if (const double size = std::max(-summary.least, summary.most); size > 1e38 || (size > 0 && size < 1e-30)) {
    summary.warnings.emplace_back(
        "the solution is too large or small for the 32 bits of the pictures, the .vti and a single-precision .npy; "
        "choose other units");
    observer.warn(summary.warnings.back());
  }
  files.write_solution(std::move(solution.values), solution.history);
  summary.seconds = watch.seconds();
  files.write_summary(summary, solution.history);
  return summary;
}

PoissonSummary preview_job(const PoissonCase& c, const Device& device, const Destination& destination,
                           const simulation::Observer& observer) {
  destination.check(true);
  PoissonInput input(c, device);
  const io::Image picture =
      painter_for(input).paint(kinds_of_cells(input.problem(), device), 2, "masked (black), fixed (red)", "");
  const Stopwatch watch;
  poisson::Solver solver(device, input.problem());
  input.release();
  io::write_preview(destination, picture);
  PoissonSummary summary = introduce(c, input, solver, device, observer);
  summary.dry_run = true;
  if (summary.imbalance > gross_imbalance) {
    summary.warnings.push_back(explain_imbalance(solver.floating(), summary.dimensions));
    observer.warn(summary.warnings.back());
  }

  // Multigrid keeps about the pace of its second and third iterations. A relaxation's slowest mode is the longest wave.
  poisson::Options options = input.options();
  const bool multigrid = options.method == poisson::Method::multigrid;
  double started = 0, each = 0;
  options.go_on = [&](std::int64_t iterations, double) {
    summary.memory_bytes = static_cast<double>(buffer_bytes());
    if (iterations == 0) started = watch.seconds();
    each = (watch.seconds() - started) / static_cast<double>(std::max<std::int64_t>(iterations, 1));
    return iterations < (multigrid ? 3 : 200) && !ranks(device).any(watch.seconds() >= started + 5);
  };
  const Solution trial = solver.solve(options);
  summary.memory_bytes = ranks(device).total(summary.memory_bytes);
  const double longest = largest(as_vector(summary.cells)), done = static_cast<double>(trial.iterations);
  double pace = (options.method == poisson::Method::jacobi ? 2.5 : 5) / (longest * longest);
  if (multigrid && done > 1) pace = std::max(std::log(trial.history[1].residual / trial.residual) / (done - 1), 0.3);
  const double left = trial.end == Solution::End::stopped
                          ? std::log(trial.residual / summary.tolerance) / (multigrid ? std::max(pace, 0.3) : pace)
                          : 0;
  summary.iterations = trial.iterations + static_cast<std::int64_t>(std::ceil(std::clamp(left, 0.0, 1e12)));
  summary.solver_seconds = started + each * static_cast<double>(summary.iterations);
  return summary;
}

}  // namespace tailrace::jobs
