// A job from a case file, and the options that any job takes.
#include "tailrace/case/case_file.hpp"
#include "tailrace/jobs/job.hpp"
#include "tailrace/jobs/option_checks.hpp"

namespace tailrace::jobs {

void RunOptions::check() const {
  require_within(steps, "--steps", 1, 1e12);
  require_within(time, "--time", 1e-15, 1e15);
  require_within(frames, "--frames", 0, 100000);
  require_within(checkpoint_every, "--checkpoint-every", 0, 1e15);
  require_within(seed, "--seed", 0, most_seed);
  require_among(collision, "--collision", flow::collision_names());
  if (steps && time) throw InputError("--steps and --time both say when to stop; give one of them");
}

void RunOptions::apply(Case& c) const {
  if (collision) {
    if (!flow::works_on(*collision, simulation::default_lattice(*collision, c.grid.dimensions))) {
      throw InputError(
          fmt::format("--collision: {} does not work in {}D; choose another", *collision, c.grid.dimensions));
    }
    if (c.flow.lattice && !flow::works_on(*collision, *c.flow.lattice)) c.flow.lattice.reset();
    c.flow.collision = collision;
  }
  if (seed && c.particles) c.particles->settings.noise.seed = *seed;
  if (precision) c.flow.precision = *precision;
  if (frames) c.output.frames = static_cast<int>(*frames);
  if (checkpoint_every) c.output.checkpoint_every = *checkpoint_every;
  if (time) c.time.duration = time;
  if (time || steps) {
    c.time.steps = steps;
    c.time.end = Case::Time::End::fixed;
  }
}

Job plan_case(const Value& root, const std::filesystem::path& file, const RunOptions& options) {
  options.check();
  Job job;
  job.description = read_case(root, file, job.remarks);
  options.apply(job.description);
  job.sturdier = "use the collision";
  job.finer = "choose a smaller cell or step";
  return job;
}

}  // namespace tailrace::jobs
