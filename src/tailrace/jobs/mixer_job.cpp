#include "tailrace/jobs/mixer_job.hpp"

#include <fmt/format.h>

#include <cctype>
#include <future>

#include "tailrace/base/stopwatch.hpp"
#include "tailrace/jobs/mixer_files.hpp"
#include "tailrace/jobs/mixer_mixing.hpp"

namespace tailrace::jobs {
namespace {

namespace file = simulation::file;
using report::MixerSummary;
using report::Status;
using simulation::Observer;

/// A chip that has been read and found sound.
struct Subject {
  Subject(const MixerPlan& plan, const Device& device, const Observer& observer)
      : chip(plan.given, device, remarks), flow(plan, chip, device), title(plan.given.chip.stem().string()) {
    MixerSummary& s = summary;
    s.device = name(device), s.hardware = describe(device), s.warnings = plan.warnings;
    std::ranges::copy(remarks.warnings, std::back_inserter(s.warnings));
    flow.describe(s);
    observer.note(fmt::format("Device: {} ({})", s.device, s.hardware));
    for (const std::string& note : remarks.notes) observer.note(note);
    observer.note("Ports: " + flow.layout().list());
    observer.note(fmt::format("Model: {}, {}", s.model, s.reason));
    pass_on_warnings(observer);
  }

  void pass_on_warnings(const Observer& observer) {
    for (; warnings_said < summary.warnings.size(); ++warnings_said) observer.warn(summary.warnings[warnings_said]);
  }

  Stopwatch watch;
  Remarks remarks;
  ChipFile chip;
  MixerFlow flow;
  std::string title;
  MixerSummary summary;
  std::size_t warnings_said = 0;
};

class MixerRun {
 public:
  MixerRun(const MixerPlan& plan, Subject& subject, const Destination& destination, const Observer& observer)
      : plan_(plan),
        subject_(subject),
        flow_(subject.flow),
        s_(subject.summary),
        observer_(observer),
        output_(destination),
        view_(flow_.passages(), subject.title),
        records_{{destination.folder}} {}

  void carry_out() {
    begin();
    end_stage("setup");
    flow_.solve(s_, observer_);
    end_stage("flow");
    output_.feature(s_.flow ? mixer_file::speed : mixer_file::ports);
    if (s_.flow) aside([this] { write_flow_pictures(flow_, view_, output_); });
    if (s_.status == Status::ok && !plan_.solutes.species.empty()) {
      transport(dissolved_.emplace(plan_.solutes, flow_.basin()));
    } else if (s_.flow && plan_.given.fields) {
      std::vector<io::FieldSource> fields = flow_fields(flow_);
      fields.push_back(simulation::solid_field(flow_.passages()));
      output_.write(file::fields, flow_.passages().device().threads, s_.grid, flow_.passages().slabs(), fields);
    }
    end_stage("files");
    if (s_.flow && s_.flow->steady && s_.status != Status::interrupted && plan_.particles > 0) {
      records_.residence = add_residence(s_, plan_, flow_, observer_);
      if (!records_.residence.empty()) output_.write(mixer_file::residence, records_.residence);
      if (dissolved_) add_particle_indices(s_, plan_, flow_, *dissolved_, observer_);
      end_stage("particles");
    }
    finish();
  }

 private:
  /// For work on the host, which need not hold up the device. Several ranks do it together, and so at once.
  void aside(std::function<void()> work) {
    if (flow_.passages().ranks().several()) return work();
    pending_.push_back(std::async(std::launch::async, std::move(work)));
  }

  void begin() {
    MixerCase repeat = plan_.given;
    std::string extension = plan_.given.chip.extension().string();
    std::erase_if(extension, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.'; });
    repeat.chip = "chip" + extension;
    for (const char* name : {file::summary, file::report, file::description, file::fields, file::species,
                             mixer_file::mixing, mixer_file::residence, mixer_file::ports, mixer_file::speed,
                             mixer_file::pressure, mixer_file::shear, repeat.chip.c_str()})
      output_.require_free(name);
    for (const std::string& name : plan_.solutes.names())
      output_.require_free(file::concentration(name)), output_.require_free(mixer_file::sections(name));
    output_.write_text(repeat.chip, subject_.chip.bytes());
    output_.write_text(file::description, to_toml(repeat));
    aside([this] { output_.write(mixer_file::ports, draw_ports(flow_, subject_.title)); });
  }

  void end_stage(const std::string& name) {
    auto stage = std::ranges::find(s_.stages, name, [](const auto& each) { return each.first; });
    if (stage == s_.stages.end()) stage = s_.stages.insert(stage, {name, 0});
    const double now = subject_.watch.seconds();
    stage->second += now - std::exchange(stage_start_, now);
    if (observer_.should_stop())
      s_.status = Status::interrupted, s_.failure = "interrupted; the results are those up to there";
    subject_.pass_on_warnings(observer_);
  }

  void follow(simulation::Dissolved& dissolved, simulation::SoluteRecorder& recorder, double duration) {
    Case::Time time;
    Case::Output output;
    time.duration = duration, output.frames = plan_.given.frames;
    const double step = duration / std::ceil(duration / dissolved.usual_step(duration) - 1e-6);
    if (duration / step > particles::most_steps)
      throw InputError(plan_.given.place("time") +
                       ": this takes over two billion steps; end sooner, or leave it out for the steady state");
    const auto advance = [&](double now) { return dissolved.advance(now, step), std::optional<Vec3>(); };
    static_cast<void>(recorder.run(simulation::schedule_carried(time, output, step), step, advance, observer_));
    s_.time = step * static_cast<double>(history_.steps);
  }

  void transport(simulation::Dissolved& dissolved) {
    simulation::SoluteRecorder::Subject shown{dissolved, view_, {}};
    if (plan_.given.fields) shown.flow_fields = [&] { return flow_fields(flow_); };
    simulation::SoluteRecorder& recorder = recorder_.emplace(shown, history_, output_);
    plan_.given.time ? follow(dissolved, recorder, *plan_.given.time) : static_cast<void>(dissolved.settle(observer_));
    if (!dissolved.failure().empty()) s_.status = Status::not_converged, s_.failure = dissolved.failure();
    for (int i = 0; i < dissolved.count(); ++i) {
      report::SoluteFigures& figures = s_.species.emplace_back(dissolved.figures(i));
      figures.peclet = s_.peclet.value_or(0) * plan_.diffusivity / figures.diffusivity;
    }
    end_stage("species");
    aside([this, survey = Survey(flow_, dissolved, s_.species)] { write_sections(survey); });
    aside([this, &recorder] { records_.solutes.movie = recorder.finish(late_warnings_); });
    records_.solutes.table = recorder.table();
  }

  void write_sections(const Survey& survey) {
    const double cell = flow_.passages().grid().cell_size;
    const channels::Sections sections(flow_.passages(), survey.fluxes.data(), survey.potential);
    std::vector<channels::Cut> cuts;
    for (const double share : {0.1, 0.25, 0.4, 0.6, 0.8, 0.995})
      cuts.push_back(sections.cut(share, flow_.width() / cell));
    for (const Survey::Species& species : survey.species) {
      output_.write(mixer_file::sections(species.name), draw_sections(flow_, cuts, species.cells, species.name));
    }
    records_.mixing = mixing_table(sections, survey, cell);
    output_.write(mixer_file::mixing, records_.mixing);
  }

  void finish() {
    for (std::future<void>& work : pending_) work.get();
    std::ranges::copy(late_warnings_, std::back_inserter(s_.warnings));
    end_stage("files");
    if (!s_.failure.empty()) s_.warnings.insert(s_.warnings.begin(), s_.failure);
    s_.seconds = subject_.watch.seconds(),
    s_.memory_bytes = static_cast<double>(flow_.passages().ranks().total(peak_buffer_bytes()));
    output_.write_text(file::report, [&] { return mixer_page(subject_.title, s_, records_); });
    output_.write_text(file::summary, to_json(s_));
  }

  const MixerPlan& plan_;
  Subject& subject_;
  MixerFlow& flow_;
  MixerSummary& s_;
  const Observer& observer_;
  io::Output output_;
  simulation::PlanView view_;
  simulation::SoluteHistory history_;
  std::optional<simulation::Dissolved> dissolved_;
  std::optional<simulation::SoluteRecorder> recorder_;
  std::vector<std::string> late_warnings_;
  MixerRecords records_;
  double stage_start_ = 0;
  std::vector<std::future<void>> pending_;  ///< last, so that they end before what they use is destroyed
};

}  // namespace

MixerSummary run_job(const MixerPlan& plan, const Device& device, const Destination& destination,
                     const Observer& observer) {
  if (destination.resume) throw InputError("--resume: a mixer keeps no checkpoint; run it again with --overwrite");
  destination.check(destination.overwrite);
  Subject subject(plan, device, plan.inlets.empty() ? Observer{} : observer);
  if (plan.inlets.empty()) {
    const ChipLayout& layout = subject.flow.layout();
    throw InputError(fmt::format(
        "{}: no inlet is given; name one, as in {}:1uL/min:dye=1. The ports are {}, and --dry-run draws them",
        plan.given.place("inlet"), layout.ports()[0].name, layout.list()));
  }
  MixerRun(plan, subject, destination, observer).carry_out();
  return subject.summary;
}

MixerSummary preview_job(const MixerPlan& plan, const Device& device, const Destination& destination,
                         const Observer& observer) {
  destination.check(true);
  Subject subject(plan, device, observer);
  MixerSummary& s = subject.summary;
  // The first guess is two solves of Poisson's equation, and the steady fields cost about so many times as much.
  constexpr double guesses_in_a_run = 7;
  s.dry_run = true, s.seconds = plan.inlets.empty() ? NAN : guesses_in_a_run * subject.watch.seconds();
  if (const std::optional<std::string> doubt = doubt_turbulence(s)) s.warnings.push_back(*doubt), observer.warn(*doubt);
  if (!plan.inlets.empty()) observer.note("The estimate leaves out the particles, and species in time");
  io::write_preview(destination, draw_ports(subject.flow, subject.title));
  return s;
}

}  // namespace tailrace::jobs
