// What a Sample measures along one axis.
#include <fmt/format.h>

#include <numeric>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/jobs/pores_sample.hpp"
#include "tailrace/pores/dispersion.hpp"
#include "tailrace/pores/resolution.hpp"
#include "tailrace/pores/structure.hpp"

namespace tailrace::jobs {
namespace {

using pores::PoreSpace;
using report::AxisFigures;
using report::Status;

/// The mean over the whole box, of 1 for each pore if there are no values.
double mean_of(const PoreSpace& space, const Buffer<float>& values) {
  if (!space.ranks().any(values.size() > 0)) return space.porosity();
  const std::vector<float> all = values.download();
  return space.ranks().total(std::accumulate(all.begin(), all.begin() + space.count(), 0.0)) /
         static_cast<double>(space.size().count());
}

/// What a solve leaves along an axis that does not percolate is its own error, unless it is larger than that.
Vec3 along_open_axes(Vec3 flux, unsigned open, double error) {
  const double noise = error * norm(flux);
  for (int a = 0; a < 3; ++a) flux[a] = (open >> a & 1) != 0 || std::abs(flux[a]) > noise ? flux[a] : 0;
  return flux;
}

}  // namespace

AxisResults PorousSample::measure_axis(int axis) {
  AxisResults results{axis};
  AxisFigures figures = figures_.axes[axis].value_or(AxisFigures{});
  const auto goes_on = [&] {
    if (figures_.status != Status::interrupted && observer_.should_stop()) fall_short("it was ended early");
    return figures_.status != Status::interrupted;
  };
  if (goes_on()) measure_throat(axis, figures);
  if (plan_.tortuosity && goes_on()) measure_diffusion(results, figures);
  if (plan_.permeability && goes_on()) measure_flow(results, figures);
  if (plan_.dispersion && results.flow && goes_on()) measure_dispersion(results, *results.flow, figures);
  figures_.axes[axis] = figures;
  return results;
}

void PorousSample::measure_throat(int axis, AxisFigures& figures) {
  if (!figures.percolates || pores_.total() == pores_.size().count()) return;
  const PoreSpace open = connected(1U << axis);
  const bool periodic = plan_.given.periodic;
  const double width =
      throat_diameter(open, wall_distances(open, pores::edges_for(open.size(), axis, periodic)), axis, periodic);
  figures.throat_diameter = width * plan_.voxel;
  if (width >= 3) return;
  warn(
      fmt::format("along {}, every path has a throat under three voxels wide (a ball of {:.2g} gets through), so the "
                  "figures depend on the resolution and on the threshold; a finer scan would settle them",
                  "xyz"[axis], width));
}

void PorousSample::measure_diffusion(AxisResults& results, AxisFigures& figures) {
  const Stopwatch watch;
  const int axis = results.axis;
  const bool periodic = plan_.given.periodic;
  const std::optional<PoreSpace> several = conductors();
  const PoreSpace& all = several ? *several : pores_;
  const pores::Percolation of_several = several ? pores::percolation(all, periodic) : pores::Percolation{};
  const pores::Percolation& paths = several ? of_several : percolation_;
  figures.diffusion = report::Response{};
  if (!paths.along(axis)) return;

  PoreSpace space = all.marked(paths.of_pore, 1U << axis);
  const Buffer<float> shares = diffusivities(space);
  const double tolerance = periodic ? plan_.tolerance : plan_.tolerance / 10;
  pores::Diffusion diffusion = diffuse(space, shares.data(), axis, periodic, limits(tolerance, 1000));
  report::Response response = judge(diffusion.convergence, "tortuosity", axis, tolerance);
  response.column = along_open_axes(diffusion.flux, paths.axes, 1), response.seconds = watch.seconds();
  figures.diffusion = response;
  const double straight = mean_of(all, diffusivities(all));
  figures.tortuosity = straight / diffusion.flux[axis];
  figures.connected_tortuosity = mean_of(space, shares) / diffusion.flux[axis];
  for (const pores::Estimate& e : diffusion.convergence.history)
    add_row(results.tables.tortuosity,
            {{"iteration", e.steps}, {"tortuosity", straight / e.value}, {"error", e.error}});
  results.diffusion = {std::move(space), std::move(diffusion)};
}

void PorousSample::measure_flow(AxisResults& results, AxisFigures& figures) {
  const Stopwatch watch;
  const int axis = results.axis;
  const bool periodic = plan_.given.periodic;
  if (!figures.percolates) {
    figures.flow = report::Response{};
    return;
  }
  if (periodic && pores_.total() == pores_.size().count())
    return warn(fmt::format("along {}, no wall holds the flow back, so the permeability is infinite", "xyz"[axis]));
  PoreSpace space = flow_space(pores_, axis, periodic);
  pores::Flow flow = solve_stokes(space, axis, periodic, limits(plan_.tolerance, 200'000));
  const double area = plan_.voxel * plan_.voxel;
  report::Response response = judge(flow.convergence, "permeability", axis, plan_.tolerance);
  response.column = area * along_open_axes(flow.flux, percolation_.axes, 10 * response.error),
  response.seconds = watch.seconds();
  figures.flow = response;
  for (const pores::Estimate& e : flow.convergence.history)
    add_row(results.tables.permeability, {{"step", e.steps}, {"permeability", area * e.value}, {"error", e.error}});
  if (response.converged)
    judge_resolution(unresolved(space, flow, connected(1U << axis), axis, periodic), axis, figures);
  results.flow = {std::move(space), std::move(flow)};
}

void PorousSample::judge_resolution(const pores::Unresolved& shares, int axis, const AxisFigures& figures) {
  const bool warned = figures.throat_diameter.value_or(infinity) < 2.99 * plan_.voxel;
  if (shares.narrow > 0.25 && !warned) {
    warn(
        fmt::format("along {}, the flow spends {:.0f}% of its power in throats under three voxels wide, so the "
                    "permeability depends on the resolution and on the threshold; a finer scan would settle it",
                    "xyz"[axis], 100 * shares.narrow));
  }
  if (shares.detached > 0.01) {
    warn(
        fmt::format("along {}, {:.0f}% of the permeability comes from pores that get through only where voxels share "
                    "an edge; the other figures count those as blocked. A finer scan would tell whether they are",
                    "xyz"[axis], 100 * shares.detached));
  }
}

void PorousSample::measure_dispersion(AxisResults& results, const Solved<pores::Flow>& flow, AxisFigures& figures) {
  const char letter = "xyz"[results.axis];
  if (!flow.result.convergence.converged)
    return warn(fmt::format("the dispersion along {} is left out, as the flow has not converged", letter));
  const PoreSpace open = connected(1U << results.axis);
  if (const int paths = count_clusters(open, plan_.given.periodic); paths > 1) {
    warn(fmt::format(
        "along {}, {} separate paths cross the sample. If their speeds differ, the longitudinal dispersion can grow "
        "without limit; the breakthrough curves still hold",
        letter, paths));
  }
  const pores::Current current(open, flow.space, flow.result, results.axis, plan_.given.periodic);
  pores::DispersionSettings settings{
      .peclet = 0,
      .length = 4.0 * static_cast<double>(open.total()) / wall_area(open, current.edges).smooth,
      .tracers = static_cast<int>(plan_.particles),
      .seed = static_cast<std::uint64_t>(plan_.given.seed.value_or(0)),
      .most_steps = plan_.given.max_steps.value_or(1'000'000)};
  figures.peclet_length = settings.length * plan_.voxel;
  Stopwatch watch;
  settings.go_on = [&](std::int64_t done, std::int64_t planned) {
    const double pace = static_cast<double>(done) / watch.seconds();
    observer_.progress({.steps = done,
                        .planned_steps = planned,
                        .updates_per_second = pace * settings.tracers,
                        .seconds_left = static_cast<double>(planned - done) / pace,
                        .unsteadiness = {},
                        .unit = "G steps/s"});
    return !observer_.should_stop();
  };
  std::vector<double> volumes(201);
  for (std::size_t i = 0; i < volumes.size(); ++i) volumes[i] = 0.02 * static_cast<double>(i);
  results.tables.breakthrough = {{"pore_volumes", volumes}};

  for (const double peclet : plan_.peclet) {
    settings.peclet = peclet, watch = {};
    const auto [along, across, steps, settled] = disperse(current, settings);
    figures.dispersion.push_back(
        {peclet, {along.value, along.uncertainty()}, {across.value, across.uncertainty()}, steps, settled});
    add_row(results.tables.dispersion, {{"peclet", peclet},
                                        {"longitudinal", along.value},
                                        {"longitudinal_uncertainty", along.uncertainty()},
                                        {"transverse", across.value},
                                        {"transverse_uncertainty", across.uncertainty()}});
    if (!settled)
      fall_short(
          fmt::format("the dispersion along {} at Pe {:g} is still changing after {} steps", letter, peclet, steps));
    if (figures_.status == Status::interrupted) return;
    observer_.note(fmt::format("Dispersion along {} at Pe {:g}: {} steps", letter, peclet, steps));
    watch = {};
    const pores::Breakthrough passage = breakthrough(current, settings, volumes);
    if (passage.shares.empty()) {
      warn(fmt::format(
          "the breakthrough along {} at Pe {:g} is left out, as so slow a flow needs over {} steps; raise {} to get it",
          letter, peclet, settings.most_steps, plan_.given.place("max_steps")));
      continue;
    }
    results.tables.breakthrough.push_back({fmt::format("peclet_{:g}", peclet), passage.shares});
    figures.dispersion.back().from_breakthrough = passage.longitudinal;
    if (observer_.should_stop()) return fall_short("the last breakthrough curve is cut short");
  }
}

pores::Limits PorousSample::limits(double tolerance, std::int64_t usual_most) const {
  return {tolerance, plan_.given.max_steps.value_or(usual_most), [this](const pores::Estimate& e) {
            observer_.progress({.steps = e.steps, .unsteadiness = {}, .residual = e.error});
            return !observer_.should_stop();
          }};
}

report::Response PorousSample::judge(const pores::Convergence& course, const char* quantity, int axis,
                                     double tolerance) {
  const pores::Estimate& last = course.history.back();
  const std::string state = fmt::format("{} along {} is within about {} at step {}", quantity, "xyz"[axis],
                                        report::format_share(last.error), last.steps);
  if (course.converged) {
    observer_.note("The " + state);
  } else {
    fall_short(fmt::format("the {}, where {:g}% is asked", state, 100 * tolerance));
  }
  return {.column = {}, .error = last.error, .steps = last.steps, .converged = course.converged};
}

}  // namespace tailrace::jobs
