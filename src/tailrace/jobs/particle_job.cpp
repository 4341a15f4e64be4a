#include "tailrace/jobs/particle_job.hpp"

#include <fmt/format.h>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/jobs/frozen_flow.hpp"
#include "tailrace/jobs/particle_figures.hpp"
#include "tailrace/simulation/particle_recorder.hpp"
#include "tailrace/simulation/particle_setup.hpp"
#include "tailrace/simulation/restart.hpp"

namespace tailrace::jobs {
namespace {

namespace file = simulation::file;
using report::ParticleSummary;
using report::Status;
using simulation::Observer;
using simulation::ParticleSimulation;

bool has_steady_flow(const Case& c) { return c.carrier == Case::Carrier::steady; }

std::unique_ptr<ParticleSimulation> start(const Case& c, const Device& device, const FaceVelocities* flow = nullptr) {
  try {
    return std::make_unique<ParticleSimulation>(c, device, flow);
  } catch (const particles::Overcrowded& error) {
    throw InputError(fmt::format("at the start {}; give fewer particles", error.what()));
  }
}

void introduce(const Job& job, const ParticleSimulation& simulation, ParticleSummary& s, const Observer& observer) {
  std::vector<std::string> said = introduce_carrier(job, simulation.device(), s.flow, observer);
  std::int64_t count = 0;
  for (const ParticleSummary::Species& each : s.species) count += each.count;
  observer.note(fmt::format("Molecules: {} of {} species, {} steps of {:g} s", count, s.species.size(),
                            simulation.schedule().limit, s.time_step));
  if (s.resumed_from) observer.note(fmt::format("Resuming at step {}", *s.resumed_from));
  for (const std::string& warning : s.warnings) {
    if (std::ranges::count(said, warning) > 0) continue;
    observer.warn(warning);
    said.push_back(warning);
  }
  s.warnings = said;
}

class ParticleRun {
 public:
  ParticleRun(const Job& job, const Device& device, const Destination& destination, const Observer& observer)
      : job_(job), device_(device), destination_(destination), observer_(observer), case_(job.description) {}

  ParticleSummary carry_out() {
    destination_.check_or_resume();
    checkpoint_ = take_up(case_, destination_);
    // Before a flow is solved or anything is written, this finds the faults in the case and in the checkpoint.
    prepare(nullptr);
    io::Output output(destination_);
    if (has_steady_flow(case_)) solve_flow(output);
    checkpoint_.reset();
    const bool flows = summary_.status == Status::ok;
    const std::string movie = flows ? move_molecules(output) : "";
    if (!summary_.failure.empty()) summary_.warnings.insert(summary_.warnings.begin(), summary_.failure);
    summary_.seconds = watch_.seconds();
    output.write_text(file::report,
                      [&] { return particle_page(case_.name, summary_, history_, ages_, output.path(), movie); });
    flows ? write_summary(output, to_json(summary_)) : output.write_text(file::summary, to_json(summary_));
    return summary_;
  }

 private:
  void prepare(const FaceVelocities* flow) {
    simulation_ = start(case_, device_, flow);
    try {
      if (checkpoint_) load_checkpoint(*checkpoint_, *simulation_, history_);
    } catch (const particles::Overcrowded& error) {
      throw InputError(fmt::format("--resume: {}; raise limit in [particles]", error.what()));
    }
    summary_ = describe_particles(*simulation_);
    if (checkpoint_) summary_.resumed_from = simulation_->cloud().steps();
  }

  void solve_flow(io::Output& output) {
    simulation_.reset();
    std::optional<FaceVelocities> faces;
    const report::Summary flow = run_frozen_flow(
        job_, device_, destination_, output, observer_,
        [&](simulation::Simulation& steady) { faces = simulation::FaceFlow(steady.domain()).project(steady); });
    if (faces) prepare(&*faces);
    summary_.flow = flow, summary_.status = flow.status;
    if (faces) return;
    summary_.failure = explain_flow(flow, "no molecule has moved", "[particles]");
  }

  /// Returns the movie's name.
  std::string move_molecules(io::Output& output) {
    simulation::ParticleRecorder recorder(*simulation_, history_, output);
    introduce(job_, *simulation_, summary_, observer_);
    try {
      const simulation::Outcome outcome = recorder.run(observer_);
      summary_.status = outcome.status,
      summary_.failure = explain_end(outcome, destination_, simulation_->description(), simulation_->cloud().steps());
    } catch (const particles::Overcrowded& error) {
      summary_.status = Status::diverged;
      summary_.failure = fmt::format("at {:.4g} s {}; lower the rates that make molecules, or end sooner",
                                     simulation_->cloud().time(), error.what());
    }
    std::vector<std::string> late;
    std::string movie = recorder.finish(summary_.status != Status::diverged, late);
    std::ranges::copy(add_particle_figures(summary_, *simulation_, history_), std::back_inserter(late));
    for (const std::string& warning : late) observer_.warn(summary_.warnings.emplace_back(warning));
    summary_.updates_per_second = recorder.updates_per_second();
    ages_ = simulation::age_table(simulation_->cloud());
    return movie;
  }

  const Job& job_;
  Device device_;
  const Destination& destination_;
  const Observer& observer_;
  Case case_;
  Stopwatch watch_;
  std::optional<io::Checkpoint> checkpoint_;
  std::unique_ptr<ParticleSimulation> simulation_;
  simulation::ParticleHistory history_;
  std::vector<io::Column> ages_;
  ParticleSummary summary_;
};

}  // namespace

ParticleSummary run_job(const ParticleJob& job, const Device& device, const Destination& destination,
                        const Observer& observer) {
  return ParticleRun(job.job, device, destination, observer).carry_out();
}

ParticleSummary preview_job(const ParticleJob& job, const Device& device, const Destination& destination,
                            const Observer& observer) {
  const Case& c = job.job.description;
  destination.check(true);
  std::unique_ptr<ParticleSimulation> simulation = start(c, device);
  ParticleSummary summary = describe_particles(*simulation);
  if (has_steady_flow(c)) {
    // The flow's picture names the ports. Its typical speed stands in for the one that will choose the step.
    summary.flow = preview_job(flow_job(job.job), device, destination, observer);
    Case guess = c;
    static_cast<void>(
        simulation::schedule_particles(guess, 2 * summary.flow->reference_speed.value_or(0), summary.fluid_volume));
    if (!c.time.step) observer.note("The molecules' step is a guess until the flow is solved");
    simulation = nullptr;
    simulation = start(guess, device);
    summary.time_step = simulation->cloud().settings().step;
  } else {
    io::write_preview(destination, simulation::ParticlePictures(*simulation).draw());
  }
  introduce(job.job, *simulation, summary, observer);
  summary.dry_run = true, summary.steps = simulation->schedule().limit;

  const Stopwatch watch;
  const particles::Cloud& cloud = simulation->cloud();
  try {
    for (std::int64_t steps = 1; ranks(device).most(watch.seconds()) < 0.2 && cloud.steps() < summary.steps;
         steps *= 2) {
      if (simulation->advance(std::min(steps, summary.steps - cloud.steps()))) break;
      synchronize(device);
    }
  } catch (const particles::Overcrowded& error) {
    observer.warn(summary.warnings.emplace_back(fmt::format("at {:.4g} s {}", cloud.time(), error.what())));
  }
  const double pace = watch.seconds() / static_cast<double>(std::max<std::int64_t>(cloud.steps(), 1));
  summary.updates_per_second = static_cast<double>(cloud.load()) / pace;
  summary.seconds = pace * static_cast<double>(summary.steps) + (summary.flow ? summary.flow->seconds : 0);
  summary.memory_bytes = std::max(memory_held(device), summary.flow ? summary.flow->memory_bytes : 0);
  return summary;
}

}  // namespace tailrace::jobs
