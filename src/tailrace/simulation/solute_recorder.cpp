#include "tailrace/simulation/solute_recorder.hpp"

#include <fmt/format.h>

#include "tailrace/channels/sections.hpp"
#include "tailrace/io/vtk_pieces.hpp"

namespace tailrace::simulation {

void SoluteHistory::visit_state(const std::function<void(NamedState)>& visit) {
  visit(named_state("run.steps", cpu_device(), &steps, 1));
  visit(named_state("run.scale", cpu_device(), &top_of_scale, 1));
  visit(named_state("run.rows", rows));
  visit(named_state("run.frames", frame_times));
  visit(named_state("run.fields", field_times));
}

std::vector<double> read(std::span<const geometry::Sampler> samplers, const channels::Passages& passages,
                         std::span<const double> cells) {
  std::vector<double> around;
  for (const geometry::Sampler& sampler : samplers) {
    for (const auto& [place, weight] : sampler.cells)
      around.push_back(passages.slabs().owns(place) ? cells[passages.host_space().view().find(place)] : 0);
  }
  passages.ranks().add_up(std::span(around));
  std::vector<double> values;
  values.reserve(samplers.size());
  for (auto next = around.begin(); const geometry::Sampler& sampler : samplers) {
    double sum = 0, least = infinity, most = -infinity;
    for (const auto& [place, weight] : sampler.cells) {
      const double value = *next++;
      sum += weight * value, least = std::min(least, value), most = std::max(most, value);
    }
    // Beside a wall the weights are those of a fit, which overshoots at a front.
    values.push_back(sampler.cells.empty() ? NAN : std::clamp(sum, least, most));
  }
  return values;
}

SoluteRecorder::SoluteRecorder(Subject subject, SoluteHistory& history, io::Output& output)
    : subject_(std::move(subject)), history_(history), output_(output) {}

std::string SoluteRecorder::moment() const { return step_ > 0 ? fmt::format("t = {:.4g} s", time()) : "steady"; }

void SoluteRecorder::sample() {
  Dissolved& dissolved = subject_.dissolved;
  history_.rows.push_back(time());
  for (int i = 0; i < dissolved.count(); ++i) {
    const report::SoluteFigures f = dissolved.figures(i);
    history_.rows.insert(history_.rows.end(), {f.mean, f.amount, f.outlet_mean.value_or(NAN)});
    if (subject_.probes.empty()) continue;
    const std::vector<double> values = read(subject_.probes, dissolved.passages(), dissolved.values(i));
    history_.rows.insert(history_.rows.end(), values.begin(), values.end());
  }
}

std::vector<io::Column> SoluteRecorder::table() const {
  if (history_.rows.empty()) return {};
  std::vector<io::Column> columns{{"time", {}}};
  for (const std::string& name : subject_.dissolved.solutes().names()) {
    for (const char* figure : {"_mean", "_amount", "_outlet_mean"}) columns.push_back({name + figure, {}});
    for (std::size_t p = 1; p <= subject_.probes.size(); ++p)
      columns.push_back({fmt::format("{}_probe{}", name, p), {}});
  }
  for (std::size_t i = 0; i < history_.rows.size(); ++i) columns[i % columns.size()].values.push_back(history_.rows[i]);
  return columns;
}

void SoluteRecorder::widen_scale() {
  const Dissolved& dissolved = subject_.dissolved;
  const double highest = channels::value_range(dissolved.passages().ranks(), dissolved.values(0)).second;
  history_.top_of_scale = std::max(history_.top_of_scale, highest);
}

report::Film& SoluteRecorder::film() {
  if (film_) return *film_;
  const Dissolved& dissolved = subject_.dissolved;
  const double top = history_.top_of_scale;
  return film_.emplace(
      painter_.emplace(subject_.view.painter(0, top > 0 ? top : 1, dissolved.solutes().species[0].name)),
      *output_.folder(), dissolved.passages().device().threads, static_cast<int>(history_.frame_times.size()));
}

// The scale waits for the first frame, since a release with a rate does not say how high it will go.
void SoluteRecorder::take_frame() {
  if (!output_.on_disk()) return;
  const Dissolved& dissolved = subject_.dissolved;
  if (history_.frame_times.empty()) {
    widen_scale();
    history_.top_of_scale = std::max(history_.top_of_scale, dissolved.highest_given(0, duration_));
  }
  std::vector<float> means = subject_.view.flatten(dissolved.values(0));
  if (output_.folder() != nullptr) film().add(std::move(means), moment());
  history_.frame_times.push_back(time());
}

void SoluteRecorder::write_fields(const std::string& name) {
  const Dissolved& dissolved = subject_.dissolved;
  const channels::Passages& passages = dissolved.passages();
  std::vector<io::FieldSource> fields = subject_.flow_fields();
  fields.push_back(solid_field(passages));
  for (int i = 0; i < dissolved.count(); ++i) {
    const std::vector<double> cells = dissolved.values(i);
    fields.push_back(
        spread_out(passages, "concentration_" + dissolved.solutes().species[i].name, {cells.begin(), cells.end()}));
  }
  output_.write(name, passages.device().threads, passages.grid(), passages.slabs(), fields);
}

void SoluteRecorder::write_index(bool with_last) {
  if (output_.folder() == nullptr || history_.field_times.empty()) return;
  // Those before a resumption may come from another number of ranks.
  const auto as_written = [&](const std::string& name) {
    return std::filesystem::exists(output_.path() / io::index_name(name)) ? io::index_name(name) : name;
  };
  std::vector<io::TimedFile> files;
  files.reserve(history_.field_times.size() + 1);
  for (const double at : history_.field_times) files.push_back({at, as_written(file::numbered_fields(files.size()))});
  if (with_last && files.back().time < time()) files.push_back({time(), output_.opened_as(file::fields)});
  io::write_pvd(output_.folder()->claim(file::index), files);
}

Outcome SoluteRecorder::run(const Schedule& schedule, double step,
                            const std::function<std::optional<Vec3>(double)>& advance, const Observer& observer,
                            double checkpoint_every, const std::function<void()>& save_checkpoint) {
  const Dissolved& dissolved = subject_.dissolved;
  step_ = step, duration_ = step * static_cast<double>(schedule.limit);
  if (history_.rows.empty()) sample(), widen_scale();
  const auto take_steps = [&](std::int64_t steps) {
    std::optional<Vec3> diverged;
    for (; steps > 0 && !(diverged = advance(time())); --steps) ++history_.steps;
    return diverged;
  };
  const auto write_numbered = [&] {
    if (!output_.on_disk()) return;
    write_fields(file::numbered_fields(history_.field_times.size()));
    history_.field_times.push_back(time());
    write_index(false);
  };
  const auto save = [&] {
    if (film_) film_->flush();
    if (output_.on_disk()) save_checkpoint();
  };
  const Timeline timeline{.device = dissolved.passages().device(),
                          .schedule = schedule,
                          .checkpoint_every = checkpoint_every,
                          .unit = "billion cell-steps/s",
                          .advance = take_steps,
                          .load = [&] { return static_cast<double>(dissolved.passages().total()) * dissolved.count(); },
                          .sample = [&] { sample(); },
                          .take_frame = [&] { take_frame(); },
                          .write_fields = write_numbered,
                          .save_checkpoint = save};
  const Outcome outcome = timeline.follow(history_.steps, effort_, observer);
  if (checkpoint_every > 0 && !outcome.diverged_at) save();
  if (history_.steps % schedule.sample_every != 0) sample();
  return outcome;
}

std::string SoluteRecorder::finish(std::vector<std::string>& warnings) {
  const Dissolved& dissolved = subject_.dissolved;
  if (!history_.rows.empty()) output_.write(file::species, table());
  for (int i = 0; i < dissolved.count(); ++i) {
    const std::string& name = dissolved.solutes().species[i].name;
    output_.write(file::concentration(name), subject_.view.draw(dissolved.values(i), name, moment()));
  }
  output_.feature(file::concentration(dissolved.solutes().species[0].name));
  if (subject_.flow_fields) write_fields(file::fields), write_index(true);
  return history_.frame_times.empty() || output_.folder() == nullptr ? "" : film().finish(warnings);
}

}  // namespace tailrace::simulation
