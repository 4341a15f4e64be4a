#include "tailrace/jobs/species_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/compute/buffer.hpp"
#include "tailrace/error.hpp"
#include "tailrace/io/foam/time_writer.hpp"
#include "tailrace/jobs/species_files.hpp"
#include "tailrace/jobs/species_times.hpp"

namespace tailrace::jobs {
namespace {

using report::SpeciesSummary;
using report::Status;

/// A steady run may stop, and so write, at any step; so every folder in its span counts, not only those it plans.
void refuse_existing_times(const foam::Case& c) {
  for (const foam::TimeFolder& existing : foam::time_folders(c.folder)) {
    if (existing.time <= c.clock.start.time || existing.time > c.clock.end + 0.6 * c.clock.step) continue;
    throw InputError(
        fmt::format("{}: this time folder exists already; give --overwrite to replace earlier results, or --resume to "
                    "go on from the latest",
                    (c.folder / existing.name).string()));
  }
}

class SpeciesRun {
 public:
  SpeciesRun(foam::Case& c, const SpeciesOptions& options, const Device& device, const simulation::Observer& observer)
      : c_(c), observer_(observer), ranks_(ranks(device)), input(c, device, !options.any_device) {
    summary.reading_seconds = watch_.seconds();
    summary.device = name(input.device), summary.hardware = describe(input.device);
    summary.steady = c.settings.time == species::TimeScheme::steady;
    summary.start_time = summary.time = c.clock.time, summary.time_step = c.clock.step, summary.courant = input.courant;
    summary.cells = input.part.counts().cells, summary.faces = input.part.counts().faces;
    summary.volume = ranks_.total(std::reduce(input.volumes.begin(), input.volumes.end()));
    for (const std::string& each : c.names) summary.species.push_back({each});
    observer.note(fmt::format("Device: {} ({})", summary.device, summary.hardware));
    observer.note(fmt::format("Case: {} on {} cells, from the folder {}, in {} steps",
                              c.settings.mixture() ? fmt::format("{} species", c.names.size()) : "the scalar T",
                              summary.cells, c.clock.start.name, c.clock.planned_steps()));
    for (const auto* list : {&c.warnings, &input.warnings}) {
      for (const std::string& text : *list) warn(text);
    }
  }

  void warn(const std::string& text) { summary.warnings.push_back(text), observer_.warn(text); }
  [[nodiscard]] double seconds() const { return watch_.seconds(); }

  /// One step with its correctors; the clock has moved already. `terms` gets those of the last. Returns the first one's
  /// report.
  species::Report step(species::Terms* terms) {
    const Stopwatch watch;
    species::Report first;
    for (int pass = 0; pass <= c_.correctors && summary.status != Status::diverged; ++pass) {
      if (terms != nullptr && pass == c_.correctors) input.solver->keep_terms(c_.matrix_species, *terms);
      const species::Report report = pass == 0 ? input.solver->advance(c_.clock.step) : input.solver->repeat();
      if (pass == 0) first = report;
      take_note(report, pass == 0);
    }
    synchronize(input.device);
    summary.solver_seconds += watch.seconds(), summary.time = c_.clock.time, ++summary.steps;
    summary.memory_bytes = static_cast<double>(ranks_.total(buffer_bytes()));
    return first;
  }

  [[nodiscard]] bool residual_control_met() const {
    for (std::size_t i = 0; i < c_.residual_goals.size(); ++i) {
      if (summary.species[i].initial_residual.value_or(0) >= c_.residual_goals[i]) return false;
    }
    return !c_.residual_goals.empty();
  }

  void fail(Status status, const std::string& why) {
    summary.status = status, summary.failure = why;
    summary.warnings.insert(summary.warnings.begin(), why);
  }

  void interrupt(bool written) {
    fail(Status::interrupted, fmt::format("interrupted at the time {}{}", c_.clock.name(),
                                          written ? ", which was written; --resume goes on from it" : ""));
  }

  /// Once the last step is made.
  void judge() {
    if (summary.status != Status::ok || summary.steps == 0) return;
    const auto residual = [](const SpeciesSummary::Species& s) { return s.initial_residual.value_or(0); };
    const SpeciesSummary::Species slowest = std::ranges::max(summary.species, {}, residual);
    const std::string state =
        fmt::format("the initial residual of {} is {:.3g} at endTime; raise endTime, or change the relaxation factor",
                    slowest.name, residual(slowest));
    if (summary.steady && (residual_control_met() || exact_)) return;
    if (!shortfall_.empty()) return fail(Status::not_converged, "not converged: " + shortfall_);
    if (summary.steady && !c_.residual_goals.empty())
      return fail(Status::not_converged, "not converged: residualControl is not met, as " + state);
    if (summary.steady && residual(slowest) > 1e-4) warn("the steady state may not have been reached: " + state);
  }

  void add_statistics() {
    const std::vector<double> density = input.solver->density();
    const double mass = ranks_.total(std::inner_product(density.begin(), density.end(), input.volumes.begin(), 0.0));
    for (int i = 0; i < c_.settings.species; ++i) {
      const mesh::Field field = input.solver->values(i);
      SpeciesSummary::Species& s = summary.species[i];
      s.least = infinity, s.most = -infinity, s.mean = 0;
      for (std::size_t cell = 0; cell < field.cells.size(); ++cell) {
        s.least = std::min(s.least, field.cells[cell]), s.most = std::max(s.most, field.cells[cell]);
        s.mean += density[cell] * input.volumes[cell] * field.cells[cell] / mass;
      }
      s.least = ranks_.least(s.least), s.most = ranks_.most(s.most), s.mean = ranks_.total(s.mean);
      s.outlet_mean = outlet_mean(field.boundary);
    }
    if (ranks_.any(std::ranges::any_of(density, [](double value) { return value <= 0; })))
      warn(
          "the density has fallen to 0 or below, as the flux drains some cells; give a flux that conserves mass, or "
          "shorten the run");
    const SpeciesSummary::Species highest = std::ranges::max(summary.species, {}, &SpeciesSummary::Species::most);
    if (c_.settings.mixture() && highest.most > 1.01)
      warn(
          fmt::format("the mass fraction of {} reaches {:.4g}; check the conditions, and use a flux without divergence "
                      "or a bounded scheme",
                      highest.name, highest.most));
  }

 private:
  void take_note(const species::Report& report, bool first) {
    if (first) exact_ = true;
    if (summary.steady) shortfall_.clear();  // only the last iteration matters
    for (int lane = 0; lane < c_.settings.solved(); ++lane) {
      const int i = c_.settings.species_in(lane);
      const species::Report::Solve& solve = report.species[i];
      SpeciesSummary::Species& s = summary.species[i];
      if (first) s.initial_residual = solve.initial_residual, exact_ = exact_ && solve.exact_at_start;
      s.final_residual = solve.final_residual, s.iterations += solve.iterations;
      if (solve.converged || !shortfall_.empty()) continue;
      shortfall_ = fmt::format(
          "at time {:g}, the residual of {} was {:.3g} after {:g} iterations; raise maxIter or the tolerance in "
          "system/fvSolution, or shorten or relax the step",
          c_.clock.time, s.name, solve.final_residual, solve.iterations);
    }
    if (report.unfinished_reactions > 0 && shortfall_.empty())
      shortfall_ = fmt::format(
          "at time {:g}, the reactions of {} cells could not be followed through the step; check their rates, or "
          "shorten deltaT",
          c_.clock.time, report.unfinished_reactions);
    if (!report.finite())
      fail(Status::diverged, fmt::format("diverged at time {:g}, which was not written; shorten deltaT, relax the "
                                         "equation, or use a bounded scheme such as upwind",
                                         c_.clock.time));
  }

  [[nodiscard]] std::optional<double> outlet_mean(std::span<const double> boundary) const {
    const mesh::Mesh& mesh = input.part.mesh();
    double carried = 0, outflow = 0, through = 0;
    for (const double flux : input.flux) through = std::max(through, std::abs(flux));
    for (const mesh::Patch& patch : mesh.patches) {
      for (int face = patch.start; face < patch.start + patch.size && patch.kind == mesh::Patch::Kind::plain; ++face) {
        if (input.flux[face] > 0)
          outflow += input.flux[face], carried += input.flux[face] * boundary[face - mesh.inner_faces()];
      }
    }
    carried = ranks_.total(carried), outflow = ranks_.total(outflow), through = ranks_.most(through);
    return outflow > 1e-9 * through ? std::optional(carried / outflow) : std::nullopt;
  }

  foam::Case& c_;
  const simulation::Observer& observer_;
  const Communicator& ranks_;
  Stopwatch watch_;
  bool exact_ = false;     ///< whether the last step began at the solution, to rounding
  std::string shortfall_;  ///< the first solve that missed its tolerance

 public:
  SpeciesInput input;
  SpeciesSummary summary;
};

void doubt_times(SpeciesRun& run, const foam::Case& c, bool last_was_written) {
  if (!last_was_written)
    run.warn(
        fmt::format("the last time, {:g}, was not written, as writeInterval in system/controlDict does not fall on it",
                    c.clock.time));
  if (const foam::TimeFolder last = foam::time_folders(c.folder).back(); last.time > c.clock.time + 0.6 * c.clock.step)
    run.warn(
        fmt::format("the time folder {} is from an earlier run, and latestTime would pick it; remove it if it is stale",
                    last.name));
}

simulation::Progress progress_of(const SpeciesRun& run, const foam::Clock& clock) {
  const std::int64_t done = run.summary.steps, planned = std::max(clock.planned_steps(), done);
  const double each = (run.seconds() - run.summary.reading_seconds) / static_cast<double>(done);
  return {done, planned, run.summary.updates_per_second(), each * static_cast<double>(planned - done), {}};
}

}  // namespace

std::string case_name(const SpeciesOptions& options) {
  const std::string name = (std::filesystem::absolute(options.folder) / "").lexically_normal().parent_path().filename();
  return name.empty() ? "species" : name;
}

SpeciesSummary run_job(const SpeciesOptions& options, const Device& device, const Destination& destination,
                       const simulation::Observer& observer) {
  foam::Case c(options.folder, options.from_latest);
  const Communicator& all = ranks(device);
  const bool on_disk = !destination.folder.empty();
  std::optional<foam::TimeWriter> times;
  if (on_disk && all.first()) times.emplace(c.folder, c.clock.kept_folders);
  if (times && !destination.overwrite) refuse_existing_times(c);
  destination.check(destination.overwrite);
  SpeciesRun run(c, options, device, observer);
  SpeciesSummary& summary = run.summary;
  SpeciesFiles files(c, run.input, destination, case_name(options));
  if (!c.clock.running())
    run.warn(fmt::format(
        "the latest time, {}, is at or past endTime, so no step was made; raise endTime, or start from an earlier time",
        c.clock.start.name));
  // A time step that was cut short would be wrong, but a steady iterate only less right.
  if (summary.steady) run.input.solver->go_on = [&] { return !observer.should_stop(); };

  bool written = true;
  for (bool more = c.clock.running(); more;) {
    const bool due = c.clock.tick(all.most(run.seconds())) || (options.terms && summary.steps == 0);
    species::Terms terms;
    species::Terms* const wanted = due && options.terms ? &terms : nullptr;
    files.record(run.step(wanted));
    if (summary.status == Status::diverged) break;
    const bool settled = run.residual_control_met(), interrupted = observer.should_stop();
    more = c.clock.running() && !settled && !interrupted;
    written = due || settled || interrupted;
    if (written && on_disk) {
      const auto fill = [&](const std::filesystem::path& folder) { write_time(folder, c, run.input, wanted); };
      times ? times->write(c.clock.name(), fill) : fill({});
      if (options.vtu) files.write_vtu();
    }
    if (interrupted) run.interrupt(on_disk);
    observer.progress(progress_of(run, c.clock));
  }
  run.judge();
  if (summary.status != Status::diverged) run.add_statistics();
  if (times) summary.written = times->names(), doubt_times(run, c, written || summary.status == Status::diverged);
  summary.seconds = run.seconds();
  files.write_summary(summary);
  return summary;
}

SpeciesSummary preview_job(const SpeciesOptions& options, const Device& device, const Destination& destination,
                           const simulation::Observer& observer) {
  foam::Case c(options.folder, options.from_latest);
  destination.check(true);
  SpeciesRun run(c, options, device, observer);
  run.add_statistics();
  SpeciesSummary summary = run.summary;
  io::write_preview(destination, run.input.paint(0, case_name(options), "at the start"));

  // The first step also allocates, so it counts only if there is no time for another.
  const Stopwatch watch;
  const auto seconds = [&] { return ranks(device).most(watch.seconds()); };
  run.input.solver->go_on = [&] { return seconds() < 20; };
  double each = 0;
  while (run.summary.steps < 3 && seconds() < 3 && run.summary.status == Status::ok) {
    const double before = run.summary.solver_seconds;
    run.step(nullptr);
    each = run.summary.solver_seconds - before;
  }
  summary.dry_run = true, summary.memory_bytes = run.summary.memory_bytes;
  summary.steps = c.clock.planned_steps(), summary.solver_seconds = each * static_cast<double>(summary.steps);
  return summary;
}

}  // namespace tailrace::jobs
