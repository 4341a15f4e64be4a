#include "tailrace/jobs/job.hpp"

#include <fmt/format.h>

#include <cmath>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/error.hpp"
#include "tailrace/jobs/frozen_flow.hpp"
#include "tailrace/jobs/job_page.hpp"
#include "tailrace/simulation/figures.hpp"
#include "tailrace/simulation/restart.hpp"

namespace tailrace::jobs {
namespace {

using report::Status;
using report::Summary;
using simulation::Simulation;
using End = Case::Time::End;

void introduce(const Job& job, const Simulation& simulation, const Summary& s, const simulation::Observer& observer) {
  const Case& c = simulation.description();
  const std::optional<double> reynolds = s.reynolds();
  const std::int64_t steps = simulation.choices().schedule.planned;
  observer.note(fmt::format("Device: {} ({})", s.device, s.hardware));
  for (const std::string& note : job.remarks.notes) observer.note(note);
  observer.note(fmt::format("{}: {} cells{}, {}", job.blockage ? "Tunnel" : "Grid",
                            report::format_cells(as_vector(c.grid.cells), c.grid.dimensions),
                            reynolds ? " at Re " + report::format_number(*reynolds) : "",
                            c.time.end == End::steady
                                ? "until the flow is steady"
                                : fmt::format("{}{} steps", c.time.end == End::settled ? "at least " : "", steps)));
  observer.note(
      fmt::format("Lattice: {} {}, cells of {:.4g} m, steps of {:.4g} s, \u03c4 = {:.6g}, about {:.2g} cells a step",
                  s.lattice, s.collision, c.grid.cell_size, s.time_step, s.relaxation_time,
                  simulation.drive().speed * s.time_step / c.grid.cell_size));
  if (s.resumed_from) observer.note(fmt::format("Resuming at step {}", *s.resumed_from));
  for (const std::string& warning : s.warnings) observer.warn(warning);
}

void list_ports(const Simulation& simulation, const simulation::Observer& observer) {
  const Grid& grid = simulation.description().grid;
  const simulation::Domain& domain = simulation.domain();
  for (std::size_t i = 0; i < domain.port_boundaries.size(); ++i) {
    const geometry::Port& port = domain.ports.all()[i];
    observer.note(fmt::format("Port {}: {}, {} cells around ({}) m", port.name, domain.port_boundaries[i].type_name(),
                              port.cells.size(), report::format_vector(domain.center_of(port), grid.dimensions, 3)));
  }
}

std::string explain_failure(const Job& job, const Simulation& simulation, const simulation::Record& record,
                            const simulation::Outcome& outcome, bool on_disk) {
  const Case& c = simulation.description();
  if (outcome.diverged_at) return explain_divergence(job, simulation, *outcome.diverged_at);
  if (outcome.status == Status::interrupted) {
    return fmt::format("interrupted at step {}; the results cover the run up to there{}", simulation.steps(),
                       on_disk && c.output.checkpoint_every > 0 ? ", and --resume goes on from it" : "");
  }
  if (outcome.status != Status::not_converged) return {};
  const std::string effort = fmt::format("after {} steps ({:.4g} s)", simulation.steps(), simulation.time());
  if (c.time.end == End::settled)
    return fmt::format("the averages have not settled {}; give a longer --time, with --resume", effort);
  return fmt::format(
      "the flow is not steady {}: it still changes by {:.2g}, where the tolerance is {:g}; if it is unsteady by nature "
      "give end a time, and otherwise raise limit in [time] and add --resume{}",
      effort, record.steadiness.change(), c.time.tolerance,
      c.flow.precision == Precision::float16
          ? "; half precision can itself keep a flow astir, so try --precision single"
          : "");
}

/// Doubts that only the run could raise. A tunnel has its own rules for the grid and the step.
std::vector<std::string> doubts(const Job& job, Simulation& simulation, const simulation::Record& record,
                                const Summary& s) {
  const Case& c = simulation.description();
  std::vector<std::string> warnings;
  if (!s.figures.settled && s.status != Status::not_converged && !c.varies() &&
      !(s.bodies.empty() && s.ports.empty())) {
    warnings.emplace_back("the figures have not settled; run for longer");
  }
  if (c.time.end == End::steady && record.steadiness.only_rounding()) {
    warnings.push_back(fmt::format(
        "rounding keeps the flow changing by {:.2g}, so it ended short of the tolerance of {:g}; --precision single "
        "gives more digits, and shows whether it is really steady",
        record.steadiness.change(), c.time.tolerance));
  }
  if (c.output.average_from > simulation.time())
    warnings.emplace_back("the run ended before average_from, so there are no mean fields");
  if (!job.blockage) std::ranges::copy(resolution_doubts(simulation), std::back_inserter(warnings));
  return warnings;
}

void resume(io::Checkpoint& checkpoint, Simulation& simulation, simulation::Record& record,
            const std::filesystem::path& path) {
  load_checkpoint(checkpoint, simulation, record);
  if (simulation.description().time.end != End::fixed || simulation.steps() <= simulation.choices().schedule.limit)
    return;
  throw InputError(
      fmt::format("{}: the checkpoint is at step {} ({:g} s), past the end that is asked for; give a later one, "
                  "counted from the start",
                  path.string(), simulation.steps(), simulation.time()));
}

}  // namespace

void write_summary(io::Output& output, std::string_view json) {
  output.write_text(simulation::file::summary, json);
  output.remove_earlier_results([](const std::string& name) {
    const std::string first = name.substr(0, name.find('/'));
    return first == simulation::file::checkpoint || first == flow_folder || first == "frames" || first == "fields" ||
           first == "particles";
  });
}

Summary describe(const Job& job, const Simulation& simulation) {
  const Case& c = simulation.description();
  const simulation::Choices& choices = simulation.choices();
  const geometry::Voxels& voxels = simulation.domain().voxels;
  Summary s;
  s.warnings = job.remarks.warnings;
  s.warnings.insert(s.warnings.end(), simulation.warnings().begin(), simulation.warnings().end());
  s.device = name(simulation.device());
  s.hardware = describe(simulation.device());
  s.lattice = choices.lattice;
  s.collision = choices.collision;
  s.precision = name(c.flow.precision);
  s.time_step = choices.step;
  s.relaxation_time = flow::relaxation_time(c.fluid.viscosity * choices.step / (c.grid.cell_size * c.grid.cell_size));
  s.memory_bytes = ranks(simulation.device())
                       .total(flow::memory_needed(simulation.device(), as_vector(voxels.slabs().size()),
                                                  choices.lattice, c.flow.precision));
  s.grid = c.grid;
  s.solid_cells = job.blockage ? voxels.solid_cells(0) : c.grid.cells.count() - voxels.fluid_cells();
  s.fluid_volume = static_cast<double>(voxels.fluid_cells()) * std::pow(c.grid.cell_size, c.grid.dimensions);
  const Solid* obstacle = c.obstacle();
  s.has_obstacle = obstacle != nullptr && simulation.drive().speed > 0 &&
                   (obstacle->angular_velocity == Vec3{} || !simulation.domain().openings.empty());
  s.has_reference = job.description.flow.reference.length.has_value();
  s.reference_length = choices.length;
  s.reference_speed = c.flow.reference.speed;
  s.reference_area = c.flow.reference.area;
  s.density = c.fluid.density;
  s.viscosity = c.fluid.viscosity;
  s.blockage = job.blockage;
  return s;
}

std::string explain_divergence(const Job& job, const Simulation& simulation, Vec3 place) {
  const Grid& grid = simulation.description().grid;
  const std::string sturdy = simulation::default_collision(infinity, grid.dimensions);
  const std::string remedy = simulation.choices().collision == sturdy
                                 ? job.finer
                                 : fmt::format("{} {}, or {}", job.sturdier, sturdy, job.finer);
  Vec3 cell = grid.locate(place);
  std::string where;
  for (int a = 0; a < grid.dimensions; ++a) {
    where += fmt::format("{}{} = {:.3g} m", a == 0 ? "" : ", ", "xyz"[a], place[a]);
    cell[a] = std::round(cell[a]);
  }
  return fmt::format("the flow diverged by step {} near {} (cell {}); {}", simulation.steps(), where,
                     report::format_vector(cell, grid.dimensions, 9), remedy);
}

Summary run_job(const Job& job, const Device& device, const Destination& destination,
                const simulation::Observer& observer, const std::function<void(Simulation&)>& afterwards) {
  const Stopwatch watch;
  const std::filesystem::path saved = destination.folder / simulation::file::checkpoint;
  destination.check_or_resume();
  Case description = job.description;
  std::optional<io::Checkpoint> checkpoint;
  if (destination.resume) simulation::adopt_choices(checkpoint.emplace(saved, ranks(device)), description);
  Simulation simulation(std::move(description), device);
  simulation::Record record(simulation);
  if (checkpoint) resume(*checkpoint, simulation, record, saved);
  checkpoint.reset();
  Summary summary = describe(job, simulation);
  if (destination.resume) summary.resumed_from = simulation.steps();
  io::Output output(destination);
  simulation::Recorder recorder(simulation, record, output);
  introduce(job, simulation, summary, observer);

  const simulation::Outcome outcome = simulation::run(simulation, record, recorder, observer);
  summary.status = outcome.status;
  summary.steps = simulation.steps();
  std::optional<simulation::Averages> averages;
  std::vector<std::string> late_warnings;
  if (!outcome.diverged_at) {
    averages = add_figures(summary, simulation, record);
    late_warnings = doubts(job, simulation, record, summary);
  }
  const std::string movie = recorder.finish(!outcome.diverged_at, late_warnings);
  for (const std::string& warning : late_warnings) {
    observer.warn(warning);
    summary.warnings.push_back(warning);
  }
  summary.failure = explain_failure(job, simulation, record, outcome, output.on_disk());
  if (!summary.failure.empty()) summary.warnings.insert(summary.warnings.begin(), summary.failure);
  summary.seconds = watch.seconds();
  summary.updates_per_second = static_cast<double>(summary.steps - summary.resumed_from.value_or(0)) *
                               static_cast<double>(summary.grid.cells.count()) / summary.seconds;

  std::vector<LinePlot> lines;
  if (output.on_disk() && !outcome.diverged_at) lines = line_plots(simulation);
  output.write_text(simulation::file::report, [&] {
    return job_page(
        {job, summary, simulation, record.history, averages, recorder.stills(), lines, output.path(), movie});
  });
  write_summary(output, to_json(summary));
  if (afterwards && summary.status == Status::ok) afterwards(simulation);
  return summary;
}

Summary preview_job(const Job& job, const Device& device, const Destination& destination,
                    const simulation::Observer& observer) {
  destination.check(true);
  Simulation simulation(job.description, device);
  io::write_preview(destination, simulation::Pictures(simulation).draw_geometry());

  Summary summary = describe(job, simulation);
  introduce(job, simulation, summary, observer);
  list_ports(simulation, observer);
  if (simulation.description().time.end == End::steady) {
    observer.note(fmt::format("The steps to a steady flow are a guess: it may take far fewer, or up to {}",
                              simulation.choices().schedule.limit));
  }
  summary.dry_run = true;
  summary.steps = simulation.choices().schedule.planned;
  summary.updates_per_second = simulation.time_steps(0.3);
  summary.seconds =
      static_cast<double>(summary.steps) * static_cast<double>(summary.grid.cells.count()) / summary.updates_per_second;
  return summary;
}

}  // namespace tailrace::jobs
