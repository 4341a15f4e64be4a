#include "tailrace/commands/carry_out.hpp"

#include <fmt/format.h>

#include "tailrace/base/units.hpp"
#include "tailrace/case/case_file.hpp"
#include "tailrace/case/table.hpp"
#include "tailrace/commands/replacement.hpp"
#include "tailrace/compute/arrays.hpp"
#include "tailrace/jobs/mixer_job.hpp"
#include "tailrace/jobs/particle_job.hpp"
#include "tailrace/jobs/poisson_job.hpp"
#include "tailrace/jobs/pores_job.hpp"
#include "tailrace/jobs/solute_job.hpp"

namespace tailrace::commands {
namespace {

namespace fs = std::filesystem;

/// "x/velocity" is also "velocity", unless that name is taken.
void add_short_names(std::map<std::string, Array>& fields) {
  for (const auto& [name, field] : std::map(fields)) fields.try_emplace(name.substr(name.rfind('/') + 1), field);
}

Monitor heard_once(const Monitor& own, const Communicator& all) {
  if (!all.several()) return own;
  Monitor monitor = all.first() ? own : Monitor{};
  monitor.should_stop = [&all, asked = own.should_stop] { return all.any(asked && asked()); };
  return monitor;
}

class Executor {
 public:
  Executor(Shared shared, const Caller& caller) : shared_(std::move(shared)), caller_(caller) {
    if (shared_.resume && shared_.overwrite)
      throw InputError("--resume goes on from earlier results, and --overwrite removes them; give one");
  }

  Result tunnel(const jobs::TunnelOptions& options) {
    const Device device = open();
    return execute(plan_tunnel(options, device), device, options.input);
  }

  Result solve_poisson(PoissonCase problem) {
    if (shared_.precision == Precision::float16)
      throw InputError("--precision: half is for flows; choose single or double");
    problem.precision = shared_.precision.value_or(problem.precision);
    for (const PoissonCase::Input* input : {&problem.source, &problem.conductivity, &problem.fixed}) {
      if (const Array* array = input->file ? problem.held.array(*input->file) : nullptr)
        shared_.device = device_for(*array, shared_.device);
    }
    return execute(problem, open(), jobs::main_input(problem));
  }

  Result measure_pores(PoresCase c) {
    require_double("scans are");
    const jobs::PoresPlan plan(std::move(c));
    const std::vector<fs::path>& scans = plan.given.scans;
    const std::string name = scans.size() == 1 ? jobs::scan_name(scans[0]) : "pores";
    return execute(plan, open(), plan.given.file.value_or(name + ".scan"));
  }

  Result mix(MixerCase c) {
    require_double("a mixer is");
    const jobs::MixerPlan plan(std::move(c));
    return execute(plan, open(), plan.given.file.value_or(plan.given.chip));
  }

  Result transport_species(jobs::SpeciesOptions options) {
    require_double("species are");
    require_folder(options.terms, "--terms"), require_folder(options.vtu, "--vtu");
    options.any_device = shared_.device == "auto", options.from_latest = std::exchange(shared_.resume, false);
    // A case is often run on from its latest time, so the reports of its runs are numbered instead of refused.
    for (int number = 1; !shared_.out && !caller_.keeps; ++number) {
      const std::string folder = jobs::case_name(options) + (number > 1 ? fmt::format(".{}.out", number) : ".out");
      if (shared_.overwrite || shared_.dry_run || !caller_.ranks->any(!io::ResultFolder::is_free(folder)))
        shared_.out = folder;
    }
    return execute(options, open(), options.folder);
  }

  Result run(const fs::path& file, jobs::RunOptions options) {
    const Value root = open_case_file(file, options.held);
    const auto refuse_flow_options = [&](const char* kind) {
      if (!options.collision && !options.steps && !options.time && !options.frames && !options.checkpoint_every) return;
      throw InputError(fmt::format("{}: this is {}; leave those options out", file.string(), kind));
    };
    if (const std::optional<PoissonCase> problem = read_poisson_case(root, file)) {
      refuse_flow_options("a Poisson problem, which has no collision, time, frames or checkpoints");
      return solve_poisson(*problem);
    }
    if (root.find("pores")) {
      refuse_flow_options("a measurement of scans, which has no collision, time, frames or checkpoints");
      PoresCase c = read_pores_case(root, file);
      if (options.seed) c.seed = options.seed;
      return measure_pores(c);
    }
    if (root.find("mixer")) {
      MixerCase c = read_mixer_case(root, file);
      if (options.seed) c.seed = options.seed;
      if (options.time) c.time = std::exchange(options.time, std::nullopt);
      if (options.frames) c.frames = std::exchange(options.frames, std::nullopt);
      refuse_flow_options("a mixer, which has no collision, steps or checkpoints");
      return mix(c);
    }
    // The case in a result folder goes on in that folder.
    std::error_code ignored;
    if (shared_.resume && !shared_.out && !caller_.keeps && file.filename() == simulation::file::description &&
        fs::exists(file.parent_path() / simulation::file::checkpoint, ignored)) {
      shared_.out = file.has_parent_path() ? file.parent_path() : ".";
    }
    const Device device = open();
    const jobs::Job job = plan_case(root, file, options);
    if (job.description.solutes) return execute(jobs::SoluteJob{job}, device, file);
    return job.description.particles ? execute(jobs::ParticleJob{job}, device, file) : execute(job, device, file);
  }

  void require_folder(bool asked, std::string_view option) const {
    if (asked && caller_.keeps && !shared_.out)
      throw InputError(
          fmt::format("{}: this works on files, and none are written without --out; give that too", option));
  }

 private:
  [[nodiscard]] Device open() const { return open_device(shared_.device, shared_.threads, *caller_.ranks); }

  void require_double(std::string_view subject) const {
    if (shared_.precision.value_or(Precision::float64) != Precision::float64)
      throw InputError(fmt::format("--precision: {} solved in double precision; leave the option out", subject));
  }

  template <class Job>
  Result execute(const Job& job, const Device& device, const fs::path& input) {
    Result result;
    const fs::path folder = shared_.out.value_or(caller_.keeps ? "" : input.stem().string() + ".out");
    const simulation::Observer observer = observer_for(heard_once(caller_.monitor, *caller_.ranks));
    io::Destination destination{.folder = folder,
                                .overwrite = shared_.overwrite,
                                .resume = shared_.resume,
                                .kept = caller_.keeps ? &result : nullptr,
                                .warn = observer.warn,
                                .ranks = caller_.ranks};
    restart_tally();
    if (shared_.dry_run) {
      summarize(jobs::preview_job(job, device, destination, observer), result);
    } else {
      caller_.starting();
      Replacement replacement(destination);
      summarize(jobs::run_job(job, device, destination, observer), result);
      replacement.finish();
    }
    if (!folder.empty()) {
      result.table.emplace_back(shared_.dry_run ? "Picture" : "Report",
                                folder / (shared_.dry_run ? io::ResultFolder::preview : simulation::file::report));
    }
    add_short_names(result.fields);
    return result;
  }

  Shared shared_;
  const Caller& caller_;
};

}  // namespace

simulation::Observer observer_for(const Monitor& monitor) {
  simulation::Observer observer;
  if (monitor.note) observer.note = monitor.note;
  if (monitor.warn) observer.warn = monitor.warn;
  if (monitor.should_stop) observer.should_stop = monitor.should_stop;
  if (!monitor.progress) return observer;
  observer.progress = [show = monitor.progress](const simulation::Progress& p) {
    if (p.residual) return show(fmt::format("iteration {}  residual {:.2e}", p.steps, *p.residual), {});
    const std::string pace = fmt::format("step {}  {:.3g} {}", p.steps, p.updates_per_second / 1e9, p.unit);
    if (p.unsteadiness)
      return show(fmt::format("{}  changing by {:.2g} times the tolerance", pace, *p.unsteadiness), {});
    const double done = static_cast<double>(p.steps) / static_cast<double>(p.planned_steps);
    show(fmt::format("{:3.0f}%  {}  {} left", 100 * done, pace, format_duration(p.seconds_left)), done);
  };
  return observer;
}

Result carry_out(Request r, const Caller& caller) {
  Executor executor(r.shared, caller);
  executor.require_folder(r.shared.resume && r.command != Command::species, "--resume");
  switch (r.command) {
    case Command::tunnel: return executor.tunnel(r.tunnel);
    case Command::run: return executor.run(r.case_file, std::move(r.run));
    case Command::poisson: return executor.solve_poisson(std::move(r.poisson));
    case Command::pores: return executor.measure_pores(std::move(r.pores));
    case Command::mixer: return executor.mix(std::move(r.mixer));
    case Command::species: return executor.transport_species(std::move(r.species));
    default: throw InputError("this gives no result; name tunnel, mixer, pores, poisson, species or run");
  }
}

}  // namespace tailrace::commands
