#include "tailrace/jobs/tunnel.hpp"

#include <fmt/format.h>

#include <cmath>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/io/file.hpp"
#include "tailrace/jobs/tunnel_page.hpp"
#include "tailrace/simulation/recorder.hpp"

namespace tailrace::jobs {
namespace {

using report::Status;
using report::Summary;
using simulation::Simulation;

/// Tells the user what is about to run, and returns all that is known beforehand.
Summary introduce(const Tunnel& tunnel, const Simulation& simulation, const simulation::Observer& observer) {
  const Case& c = tunnel.description;
  Summary s;
  s.warnings = tunnel.warnings;
  s.device = name(simulation.device());
  s.hardware = describe(simulation.device());
  s.collision = c.collision;
  s.precision = name(c.precision);
  s.time_step = c.time.step;
  s.memory_bytes = flow::memory_needed({1.0 * c.grid.cells.x, 1.0 * c.grid.cells.y}, c.precision);
  s.grid = c.grid;
  s.solid_cells = simulation.solid_cells();
  s.reynolds = c.reynolds();
  s.reference_length = c.reference.length;
  s.reference_speed = c.reference.speed;
  s.density = c.fluid.density;
  s.viscosity = c.fluid.viscosity;
  s.blockage = tunnel.blockage;

  observer.note(fmt::format("Device: {} ({})", s.device, s.hardware));
  for (const std::string& note : tunnel.notes) observer.note(note);
  observer.note(fmt::format("Tunnel: {} \u00d7 {} cells at Re {}, {}{} steps", c.grid.cells.x, c.grid.cells.y,
                            report::format_number(s.reynolds), c.time.most_steps > c.time.steps ? "at least " : "",
                            c.time.steps));
  for (const std::string& warning : s.warnings) observer.warn(warning);
  return s;
}

std::string explain_divergence(const Tunnel& tunnel, const Simulation& simulation, Vec2 place) {
  const Case& c = simulation.description();
  const Vec2 cell = c.grid.locate(place);
  std::string remedy = tunnel.classic ? "drop --classic" : "raise --resolution or lower the Reynolds number";
  if (c.collision != "regularized") remedy = "use --collision regularized, or " + remedy;
  return fmt::format("the flow diverged by step {} near x = {:.3g} m, y = {:.3g} m (cell {}, {}); {}",
                     simulation.steps(), place.x, place.y, std::lround(cell.x), std::lround(cell.y), remedy);
}

std::string explain_failure(const Tunnel& tunnel, const Simulation& simulation, const simulation::Outcome& outcome) {
  if (outcome.diverged_at) return explain_divergence(tunnel, simulation, *outcome.diverged_at);
  if (outcome.status == Status::interrupted) {
    return fmt::format("interrupted at step {}; the results cover the run up to there", simulation.steps());
  }
  if (outcome.status != Status::not_converged) return {};
  return fmt::format("the averages have not settled after {} steps ({:.4g} s); give a longer --time",
                     simulation.steps(), simulation.time());
}

}  // namespace

Summary run_tunnel(const Tunnel& tunnel, const Device& device, const Destination& destination,
                   const simulation::Observer& observer) {
  const Stopwatch watch;
  io::ResultFolder::check(destination.folder, destination.overwrite);
  Simulation simulation(tunnel.description, device);
  io::ResultFolder folder(destination.folder);
  simulation::Recorder recorder(simulation, folder);
  Summary summary = introduce(tunnel, simulation, observer);

  const simulation::Outcome outcome = simulation::run(simulation, observer, [&] { recorder.take_frame(); });
  summary.status = outcome.status;
  summary.steps = simulation.steps();
  std::optional<simulation::Averages> averages;
  std::vector<std::string> late_warnings;
  if (!outcome.diverged_at && !outcome.history.empty()) {
    averages = outcome.history.averages();
    summary.figures = outcome.history.figures(*averages);
    summary.probes = simulation.sample().probes;
    if (!summary.figures.settled && outcome.status != Status::not_converged) {
      late_warnings.emplace_back("the figures have not settled; run for longer");
    }
  }
  const std::string movie = recorder.finish(outcome.history, late_warnings);
  for (const std::string& warning : late_warnings) {
    observer.warn(warning);
    summary.warnings.push_back(warning);
  }
  summary.failure = explain_failure(tunnel, simulation, outcome);
  if (!summary.failure.empty()) summary.warnings.insert(summary.warnings.begin(), summary.failure);
  summary.seconds = watch.seconds();
  summary.updates_per_second =
      static_cast<double>(summary.steps) * static_cast<double>(summary.grid.cells.count()) / summary.seconds;

  io::write_file(folder.claim(simulation::file::report),
                 tunnel_page(tunnel, summary, outcome.history, averages, folder.path(), movie));
  io::write_file(folder.claim(simulation::file::summary), to_json(summary));
  return summary;
}

Summary preview_tunnel(const Tunnel& tunnel, const Device& device, const std::filesystem::path& folder,
                       const simulation::Observer& observer) {
  const Case& c = tunnel.description;
  io::ResultFolder::check(folder, true);
  Simulation simulation(c, device);
  io::ResultFolder results(folder);
  io::write_file(results.claim(std::string(io::ResultFolder::preview)), io::encode_png(simulation::draw_geometry(c)));

  Summary summary = introduce(tunnel, simulation, observer);
  summary.dry_run = true;
  summary.steps = c.time.steps;
  summary.updates_per_second = simulation.time_steps(0.3);
  summary.seconds =
      static_cast<double>(c.time.steps) * static_cast<double>(c.grid.cells.count()) / summary.updates_per_second;
  return summary;
}

}  // namespace tailrace::jobs
