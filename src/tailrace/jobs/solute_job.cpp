#include "tailrace/jobs/solute_job.hpp"

#include <fmt/format.h>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/case/case_file.hpp"
#include "tailrace/jobs/frozen_flow.hpp"
#include "tailrace/jobs/solute_page.hpp"
#include "tailrace/simulation/restart.hpp"
#include "tailrace/simulation/solute_simulation.hpp"

namespace tailrace::jobs {
namespace {

namespace file = simulation::file;
using report::Film;
using report::SoluteSummary;
using report::Status;
using simulation::Observer;
using simulation::SoluteSimulation;

double peak_memory(const Device& device) { return static_cast<double>(ranks(device).total(peak_buffer_bytes())); }

SoluteSummary describe_solutes(SoluteSimulation& simulation, const Device& device) {
  const Case& c = simulation.description();
  const std::int64_t cells = simulation.dissolved().passages().total();
  SoluteSummary s;
  s.device = name(device), s.hardware = describe(device), s.carrier = c.carrier_name(),
  s.steady = simulation.is_steady();
  s.grid = c.grid, s.solid_cells = c.grid.cells.count() - cells;
  s.fluid_volume = static_cast<double>(cells) * std::pow(c.grid.cell_size, c.grid.dimensions);
  return s;
}

void introduce(const Job& job, const SoluteSimulation& simulation, const Device& device, SoluteSummary& s,
               const Observer& observer) {
  s.warnings = introduce_carrier(job, device, s.flow, observer);
  if (s.flow) return;
  for (const std::string& warning : simulation.warnings()) observer.warn(s.warnings.emplace_back(warning));
}

class SoluteRun {
 public:
  SoluteRun(const Job& job, const Device& device, const Destination& destination, const Observer& observer)
      : job_(job),
        device_(device),
        destination_(destination),
        observer_(observer),
        case_(job.description),
        checkpoint_(take_up(case_, destination)),
        simulation_(case_, device),
        summary_(describe_solutes(simulation_, device)),
        records_{destination.folder} {}

  SoluteSummary carry_out() {
    // Before a flow is solved or anything is written, this finds the faults in the checkpoint.
    if (checkpoint_) load(*checkpoint_);
    io::Output output(destination_);
    require_free_names(output);
    if (case_.carrier == Case::Carrier::steady) {
      const report::Summary flow =
          run_frozen_flow(job_, device_, destination_, output, observer_,
                          [&](simulation::Simulation& steady) { simulation_.take_flow(steady, 0); });
      summary_.flow = flow, summary_.status = flow.status;
      if (flow.status != Status::ok) summary_.failure = explain_flow(flow, "no species has moved", "[transport]");
    }
    introduce(job_, simulation_, device_, summary_, observer_);
    const bool flows = summary_.status == Status::ok;
    if (flows) transport(output);
    if (!summary_.failure.empty()) summary_.warnings.insert(summary_.warnings.begin(), summary_.failure);
    summary_.seconds = watch_.seconds(), summary_.memory_bytes = peak_memory(device_);
    output.write_text(file::report, [&] { return solute_page(case_.name, summary_, records_); });
    flows ? write_summary(output, to_json(summary_)) : output.write_text(file::summary, to_json(summary_));
    return summary_;
  }

 private:
  void visit_state(const std::function<void(NamedState)>& visit) {
    history_.visit_state(visit), simulation_.visit_state(visit);
  }

  void load(io::Checkpoint& checkpoint) {
    if (simulation_.is_steady())
      throw InputError("--resume: the checkpoint is of a run in time, and this one is steady; use --overwrite");
    const simulation::Schedule schedule = simulation_.schedule();
    checkpoint.require(simulation::case_traits(simulation_.description()));
    visit_state([&](const NamedState& state) { checkpoint.load(state); });
    require_before_end(history_.steps, static_cast<double>(history_.steps) * case_.time.step.value_or(0), schedule);
    summary_.resumed_from = history_.steps;
  }

  void require_free_names(const io::Output& output) {
    for (const char* name : {file::summary, file::report, file::description, file::checkpoint, file::species,
                             file::fields, file::index, Film::mp4_name, Film::gif_name})
      output.require_free(name);
    for (const std::string& name : simulation_.dissolved().solutes().names())
      output.require_free(file::concentration(name));
    for (const auto& [name, bytes] : copies_of(case_)) output.require_free(name);
  }

  void begin(io::Output& output) {
    simulation::cut_series(output, "frames/", history_.frame_times.size());
    simulation::cut_series(output, "fields/", history_.field_times.size());
    for (const auto& [name, bytes] : copies_of(case_)) output.write_text(name, bytes);
    output.write_text(file::description, to_toml(simulation_.description()));
  }

  void follow(simulation::SoluteRecorder& recorder, io::Output& output) {
    const simulation::Schedule schedule = simulation_.schedule();
    const Case& c = simulation_.description();
    summary_.time_step = c.time.step.value_or(0);
    begin(output);
    observer_.note(fmt::format("Species: {} steps of {:g} s", schedule.limit, summary_.time_step));
    if (checkpoint_) observer_.note(fmt::format("Resuming at step {}", history_.steps));
    const auto save_checkpoint = [&] {
      std::vector<NamedState> states;
      visit_state([&](NamedState state) { states.push_back(std::move(state)); });
      io::write_checkpoint(output.claim_together(file::checkpoint), simulation::case_traits(c), states, ranks(device_));
    };
    const simulation::Outcome outcome = recorder.run(
        schedule, summary_.time_step, [&](double time) { return simulation_.advance(time); }, observer_,
        c.output.checkpoint_every, save_checkpoint);
    summary_.steps = history_.steps, summary_.updates_per_second = recorder.updates_per_second();
    summary_.status = outcome.status, summary_.failure = explain_end(outcome, destination_, c, history_.steps);
  }

  void transport(io::Output& output) {
    simulation::Dissolved& dissolved = simulation_.dissolved();
    const simulation::PlanView view(dissolved.passages(), case_.name, case_.output.view);
    simulation::SoluteRecorder recorder(
        {dissolved, view, [&] { return simulation_.flow_fields(); }, simulation_.probes()}, history_, output);
    if (!simulation_.is_steady()) {
      follow(recorder, output);
    } else if (begin(output); !dissolved.settle(observer_)) {
      summary_.status = Status::interrupted, summary_.failure = "interrupted before the species were steady";
    }
    if (summary_.status == Status::ok && !dissolved.failure().empty())
      summary_.status = Status::not_converged, summary_.failure = dissolved.failure();
    std::vector<std::string> late;
    records_.movie = recorder.finish(late), records_.table = recorder.table();
    for (const std::string& warning : late) observer_.warn(summary_.warnings.emplace_back(warning));
    add_figures(output);
  }

  void add_figures(io::Output& output) {
    simulation::Dissolved& dissolved = simulation_.dissolved();
    std::vector<simulation::LinePoints> lines;
    lines.reserve(case_.lines.size());
    for (const Case::Line& line : case_.lines) lines.emplace_back(simulation_.domain().voxels, line);
    for (int i = 0; i < dissolved.count(); ++i) {
      const std::vector<double> cells = dissolved.values(i);
      const auto read_all = [&](const std::vector<geometry::Sampler>& samplers) {
        return simulation::read(samplers, dissolved.passages(), cells);
      };
      report::SoluteFigures& figures = summary_.species.emplace_back(dissolved.figures(i));
      figures.probes = read_all(simulation_.probes());
      for (simulation::LinePoints& line : lines)
        line.columns.push_back({"concentration_" + figures.name, read_all(line.samplers)});
    }
    for (std::size_t i = 0; i < lines.size(); ++i)
      output.write("lines/" + case_.lines[i].name + ".csv", lines[i].columns);
  }

  const Job& job_;
  Device device_;
  const Destination& destination_;
  const Observer& observer_;
  Stopwatch watch_;
  Case case_;
  std::optional<io::Checkpoint> checkpoint_;
  SoluteSimulation simulation_;
  simulation::SoluteHistory history_;
  SoluteSummary summary_;
  SoluteRecords records_;
};

/// From a few steps or iterations. A steady state takes about 50 of those.
double estimate_seconds(SoluteSimulation& simulation, SoluteSummary& s, const Device& device) {
  const Stopwatch watch;
  if (s.steady) {
    std::vector<double> times;
    static_cast<void>(simulation.dissolved().settle({.progress = [&](const auto&) { times.push_back(watch.seconds()); },
                                                     .should_stop = [&] { return times.size() > 1; }}));
    return times.empty() ? 0 : times.front() + 50 * (times.back() - times.front());
  }
  s.steps = simulation.schedule(s.flow ? s.flow->reference_speed.value_or(0) : 0).limit;
  s.time_step = simulation.description().time.step.value_or(0);
  int steps = 0;
  const auto has_time = [&] { return ranks(device).most(watch.seconds()) < 0.2; };
  for (; steps < s.steps && has_time() && !simulation.advance(steps * s.time_step); ++steps) synchronize(device);
  // A frozen flow is not there yet, and will cut each step into about eight parts.
  return watch.seconds() / std::max(steps, 1) * static_cast<double>(s.steps) * (s.flow ? 8 : 1);
}

}  // namespace

SoluteSummary run_job(const SoluteJob& job, const Device& device, const Destination& destination,
                      const Observer& observer) {
  destination.check_or_resume();
  return SoluteRun(job.job, device, destination, observer).carry_out();
}

SoluteSummary preview_job(const SoluteJob& job, const Device& device, const Destination& destination,
                          const Observer& observer) {
  const Case& c = job.job.description;
  destination.check(true);
  SoluteSimulation simulation(c, device);
  SoluteSummary s = describe_solutes(simulation, device);
  s.dry_run = true;
  if (c.flows()) {
    const report::Summary flow = preview_job(flow_job(job.job), device, destination, observer);
    s.warnings = flow.warnings;
    if (c.carrier == Case::Carrier::steady) s.flow = flow, s.seconds = flow.seconds;
  } else {
    introduce(job.job, simulation, device, s, observer);
    const simulation::Dissolved& dissolved = simulation.dissolved();
    const io::Image start = simulation::PlanView(dissolved.passages(), c.name, c.output.view)
                                .draw(dissolved.values(0), dissolved.solutes().species[0].name, "at the start");
    io::write_preview(destination, start);
  }
  s.seconds += estimate_seconds(simulation, s, device), s.memory_bytes = peak_memory(device);
  return s;
}

}  // namespace tailrace::jobs
