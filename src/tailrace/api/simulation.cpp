#include <fmt/format.h>

#include <cmath>

#include "tailrace/api/pacer.hpp"
#include "tailrace/case/case_file.hpp"
#include "tailrace/case/table.hpp"
#include "tailrace/compute/arrays.hpp"
#include "tailrace/compute/callers_gpu.hpp"
#include "tailrace/io/npy.hpp"
#include "tailrace/jobs/option_checks.hpp"
#include "tailrace/simulation/figures.hpp"
#include "tailrace/tailrace.hpp"

namespace tailrace {
namespace {

using commands::Command;

jobs::Job plan_flow(const commands::Request& request, const Device& device) {
  if (request.command == Command::tunnel) return plan_tunnel(request.tunnel, device);
  if (request.command != Command::run) throw InputError("a Simulation is a flow; begin with tunnel or run");
  const Value root = open_case_file(request.case_file, request.run.held);
  root.forbid({"poisson", "pores", "mixer", "species", "particles"},
              "is for a whole run, and a Simulation steps a flow alone");
  return plan_case(root, request.case_file, request.run);
}

/// Nothing is sampled, so nothing is averaged, and no end is waited for.
Case endless(Case c) {
  c.output.average_from.reset();
  c.time.end = Case::Time::End::fixed, c.time.steps = 1;
  return c;
}

/// By NumPy's rule; nothing if that does not give `shape`.
std::optional<Array> broadcast(const Array& given, const std::vector<std::int64_t>& shape) {
  if (given.shape.size() > shape.size()) return std::nullopt;
  Array view = given;
  view.shape = shape, view.strides.assign(shape.size(), 0);
  std::int64_t dense = 1;
  for (std::size_t from = given.shape.size(), to = shape.size(); from-- > 0; dense *= given.shape[from]) {
    if (given.shape[from] == shape[--to]) {
      view.strides[to] = given.strides.empty() ? dense : given.strides[from];
    } else if (given.shape[from] != 1) {
      return std::nullopt;
    }
  }
  return view;
}

/// The values of `given`, which must broadcast to `present`, and finite wherever there is fluid.
std::vector<double> values_of(const Array& given, const Array& present, const Array& solid, const std::string& name,
                              int threads) {
  const Device host = cpu_device(threads);
  check_array(given, name, host);
  const std::optional<Array> whole = broadcast(given, present.shape);
  if (!whole) {
    throw InputError(fmt::format("{}: the shape {} is not that of the field; give {}", name,
                                 io::format_shape(given.shape), io::format_shape(present.shape)));
  }
  std::vector<double> values = converted<double>(host, *whole).download();
  const std::span<const float> is_solid = solid.values<float>();
  const std::size_t width = values.size() / is_solid.size();
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (is_solid[i / width] != 0) values[i] = 0;
    if (!std::isfinite(values[i])) throw InputError(name + ": a value in the fluid is not finite; give numbers");
  }
  return values;
}

}  // namespace

struct Simulation::State {
  jobs::Job job;
  std::unique_ptr<simulation::Simulation> flow;
  double seconds = 0;  ///< spent on steps
  bool was_set = false;
  std::optional<std::string> divergence;

  [[nodiscard]] const Grid& grid() const { return job.description.grid; }

  void look_for_divergence(bool thorough) {
    const std::optional<Vec3> place = flow->find_divergence(thorough);
    divergence = place ? std::optional(explain_divergence(job, *flow, *place)) : std::nullopt;
  }

  void add_fields(Result& result, bool with_pictures) const {
    io::Output output({.folder = {}, .kept = &result});
    const std::vector<Field> fields = flow->fields();
    output.write(simulation::file::fields, flow->device(), grid(), fields);
    if (!with_pictures) return;
    const simulation::Pictures pictures(*flow);
    const std::vector<simulation::Picture> stills = pictures.stills();
    for (const simulation::Picture& still : stills) output.write(still.file, still.draw(fields));
    output.feature(stills[0].file);
  }
};

Simulation::Simulation(const Arguments& arguments, const Files& files, const Monitor& monitor)
    : state_(std::make_unique<State>()) {
  const CallersGpu callers_gpu;
  const commands::Request request = commands::parse_arguments(arguments, {&files});
  const Device device = open_device(request.shared.device, request.shared.threads);
  State& s = *state_;
  s.job = plan_flow(request, device);
  s.flow = std::make_unique<simulation::Simulation>(endless(s.job.description), device);
  simulation::Observer observer = commands::observer_for(monitor);
  observer.note(fmt::format("Device: {} ({})", name(device), describe(device)));
  for (const std::string& note : s.job.remarks.notes) observer.note(note);
  for (const std::string& warning : describe(s.job, *s.flow).warnings) observer.warn(warning);
}

Simulation::~Simulation() = default;
Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;

std::int64_t Simulation::steps() const { return state_->flow->steps(); }

double Simulation::time_step() const { return state_->flow->choices().step; }

std::optional<std::string> Simulation::advance(std::int64_t count, const Monitor& monitor) {
  const CallersGpu callers_gpu;
  jobs::require_within(std::optional(count), "steps", 0, 1e12);
  State& s = *state_;
  if (s.divergence) return s.divergence;
  const Stopwatch watch;
  api::in_batches(count, static_cast<double>(s.grid().cells.count()), monitor, [&](std::int64_t batch) {
    s.flow->advance(batch);
    s.look_for_divergence(false);
    return !s.divergence;
  });
  s.seconds += watch.seconds();
  return s.divergence;
}

Result Simulation::read(Part part) {
  const CallersGpu callers_gpu;
  State& s = *state_;
  Result result;
  if (part != Part::figures) s.add_fields(result, part == Part::pictures);
  s.look_for_divergence(true);
  report::Summary summary = describe(s.job, *s.flow);
  if (s.was_set) std::erase(summary.warnings, simulation::nothing_moves);
  summary.steps = steps(), summary.seconds = s.seconds;
  if (steps() > 0)
    summary.updates_per_second = static_cast<double>(steps()) * static_cast<double>(s.grid().cells.count()) / s.seconds;
  if (s.divergence) {
    summary.status = report::Status::diverged, summary.failure = *s.divergence;
    summary.warnings.insert(summary.warnings.begin(), summary.failure);
  } else {
    simulation::Record record(*s.flow);
    record.history.add(s.flow->sample());
    add_figures(summary, *s.flow, record);
    summary.figures.settled = false;
    if (!s.job.blockage) std::ranges::copy(resolution_doubts(*s.flow), std::back_inserter(summary.warnings));
  }
  commands::summarize(summary, result);
  return result;
}

void Simulation::set_flow(const std::optional<Array>& velocity, const std::optional<Array>& pressure) {
  const CallersGpu callers_gpu;
  State& s = *state_;
  Result now;
  s.add_fields(now, false);
  const auto take = [&](const std::optional<Array>& given, const std::string& name) {
    const Array& present = now.fields.at(name);
    return values_of(given.value_or(present), present, now.fields.at("solid"), name, s.flow->device().threads);
  };
  const std::vector<double> velocities = take(velocity, "velocity"), pressures = take(pressure, "pressure");
  const Grid& grid = s.grid();
  const double fastest = std::max(std::ranges::max(velocities), -std::ranges::min(velocities));
  if (const double cells = fastest * time_step() / grid.cell_size; cells > 0.3) {
    throw InputError(fmt::format(
        "velocity: at {:.3g} m/s the fluid would move {:.2g} cells a step; begin with step = {:.2g} in [time]", fastest,
        cells, 0.06 * grid.cell_size / fastest));
  }
  s.flow->set_flow([&](Cell cell) {
    const std::int64_t i = grid.cells.index(cell);
    report::Reading reading{pressures[i], {}};
    for (int axis = 0; axis < grid.dimensions; ++axis) reading.velocity[axis] = velocities[i * grid.dimensions + axis];
    return reading;
  });
  s.was_set = true;
  s.look_for_divergence(true);
}

void Simulation::change(std::string_view toml, const Files& files, const Monitor& monitor) {
  const CallersGpu callers_gpu;
  State& s = *state_;
  jobs::Job job = s.job;
  Case& c = job.description;
  const simulation::Choices& choices = s.flow->choices();
  c.time.step = choices.step, c.flow.collision = choices.collision, c.flow.lattice = choices.lattice;
  const std::vector<std::string> said = describe(s.job, *s.flow).warnings;
  c.time.step_table = "the [time] of a new Simulation";
  amend_case(c, Value::parse(toml, "change", {&files}), job.remarks);
  auto flow = std::make_unique<simulation::Simulation>(endless(c), s.flow->device());
  flow->take_over(*s.flow);
  s.job = std::move(job), s.flow = std::move(flow);
  for (const std::string& warning : describe(s.job, *s.flow).warnings) {
    if (monitor.warn && std::ranges::count(said, warning) == 0) monitor.warn(warning);
  }
}

}  // namespace tailrace
