#include "tailrace/simulation/particle_recorder.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "tailrace/case/case_file.hpp"
#include "tailrace/compute/arrays.hpp"
#include "tailrace/io/vtk.hpp"
#include "tailrace/io/vtk_pieces.hpp"
#include "tailrace/io/vtu.hpp"
#include "tailrace/simulation/restart.hpp"

namespace tailrace::simulation {
namespace {

using report::Film;

std::string positions_name(std::size_t index) { return fmt::format("particles/{:05}.vtu", index); }

void keep_points(io::PointCloud points, int dimensions, io::Output& output) {
  if (!output.keeps()) return;
  const std::int64_t count = std::ssize(points.ids);
  output.keep("position", owning(flattened(points.positions, dimensions), {count, dimensions}));
  output.keep("species", owning(std::move(points.species), {count}));
  output.keep("id", owning(std::move(points.ids), {count}));
  output.keep("age", owning(std::move(points.ages), {count}));
}

}  // namespace

void load_checkpoint(io::Checkpoint& checkpoint, ParticleSimulation& simulation, ParticleHistory& history) {
  checkpoint.require(case_traits(simulation.description()));
  const auto load = [&](const NamedState& state) {
    checkpoint.load(state);
    if (state.name != "particles.count") return;
    // Room is about to be made for so many.
    int count = 0;
    state.save(0, std::as_writable_bytes(std::span(&count, 1)));
    if (std::cmp_not_equal(count, checkpoint.records("particles.ids")))
      checkpoint.refuse_as_damaged("part " + state.name);
  };
  history.visit_state(load);
  if (history.censuses.size() != history.times.size() * simulation.cloud().settings().species.size())
    checkpoint.refuse_as_damaged("part run.censuses");
  simulation.visit_state(load);
  require_before_end(simulation.cloud().steps(), simulation.cloud().time(), simulation.schedule());
}

ParticleRecorder::ParticleRecorder(ParticleSimulation& simulation, ParticleHistory& history, io::Output& output)
    : simulation_(simulation), history_(history), output_(output), pictures_(simulation) {
  if (output.folder() == nullptr) return;
  film_.emplace(pictures_.painter(), *output.folder(), simulation.device().threads,
                static_cast<int>(history.frame_times.size()));
  const std::map<std::string, std::string> copies = copies_of(simulation.description());
  for (const auto& [name, bytes] : copies) output.require_free(name);
  for (std::size_t i = 0; i < history.position_times.size(); ++i) output.require_free(positions_name(i));
  output.require_free(file::positions);
  for (const char* name :
       {file::summary, file::report, file::checkpoint, file::description, file::counts, file::displacement, file::ages,
        file::positions_index, file::still, file::fields, Film::mp4_name, Film::gif_name})
    output.require_free(name);
  for (int i = 0; i < simulation.schedule().frames; ++i) output.require_free(Film::frame_name(i));
  cut_series(output, "frames/", history.frame_times.size());
  cut_series(output, "particles/", history.position_times.size());
  for (const auto& [name, bytes] : copies) output.write_text(name, bytes);
  output.write_text(file::description, to_toml(simulation.description()));
}

Outcome ParticleRecorder::run(const Observer& observer) {
  particles::Cloud& cloud = simulation_.cloud();
  if (history_.times.empty()) history_.sample(cloud);
  const auto take_frame = [&] {
    if (!output_.on_disk()) return;
    auto [values, caption] = pictures_.view();
    if (film_) film_->add(std::move(values), std::move(caption));
    history_.frame_times.push_back(cloud.time());
  };
  const auto write_fields = [&] {
    if (!output_.on_disk() || !write_positions(positions_name(history_.position_times.size()))) return;
    history_.position_times.push_back(cloud.time());
    write_index(false);
  };
  const Timeline timeline{.device = simulation_.device(),
                          .schedule = simulation_.schedule(),
                          .checkpoint_every = simulation_.description().output.checkpoint_every,
                          .unit = "billion particle-steps/s",
                          .advance = [&](std::int64_t steps) { return simulation_.advance(steps); },
                          .load = [&] { return static_cast<double>(cloud.load()); },
                          .sample = [&] { history_.sample(cloud); },
                          .take_frame = take_frame,
                          .write_fields = write_fields,
                          .save_checkpoint = [&] { save_checkpoint(); }};
  return timeline.follow(cloud.steps(), effort_, observer);
}

bool ParticleRecorder::write_positions(const std::string& name) {
  constexpr std::size_t bytes_each = sizeof(particles::Molecule) + 42;
  const Communicator& all = ranks(simulation_.device());
  if (all.any(bytes_each * simulation_.cloud().own_load() > free_memory(Device{.communicator = &all}))) return false;
  io::PointCloud points;
  const std::vector<particles::Molecule> molecules = simulation_.cloud().molecules();
  const std::size_t count = molecules.size();
  points.positions.reserve(count), points.species.reserve(count), points.ids.reserve(count), points.ages.reserve(count);
  for (const particles::Molecule& molecule : molecules) {
    points.positions.push_back(molecule.position),
        points.species.push_back(static_cast<std::uint8_t>(molecule.species));
    points.ids.push_back(molecule.id), points.ages.push_back(molecule.age);
  }
  if (all.several()) {
    output_.write_pieces(
        name, [&](const std::filesystem::path& path) { io::write_vtu(path, points); },
        [&] { return io::cloud_pvtu_text(name, all.size()); });
  } else if (output_.folder() != nullptr) {
    io::write_vtu(output_.folder()->claim(name), points);
  }
  if (name == file::positions) keep_points(std::move(points), simulation_.description().grid.dimensions, output_);
  return true;
}

void ParticleRecorder::write_index(bool with_last) const {
  if (output_.folder() == nullptr) return;
  std::vector<io::TimedFile> files;
  files.reserve(history_.position_times.size() + 1);
  for (const double time : history_.position_times) {
    // An earlier part of the run may have had another number of ranks.
    const std::string whole = positions_name(files.size()), index = io::index_name(whole);
    files.push_back({time, std::filesystem::exists(output_.path() / index) ? index : whole});
  }
  const double now = simulation_.cloud().time();
  if (with_last && (files.empty() || files.back().time < now))
    files.push_back({now, output_.opened_as(file::positions)});
  io::write_pvd(output_.folder()->claim(file::positions_index), files);
}

void ParticleRecorder::save_checkpoint() {
  if (!output_.on_disk()) return;
  if (film_) film_->flush();
  std::vector<NamedState> states;
  const auto keep = [&](NamedState state) { states.push_back(std::move(state)); };
  history_.visit_state(keep);
  simulation_.visit_state(keep);
  io::write_checkpoint(output_.claim_together(file::checkpoint), case_traits(simulation_.description()), states,
                       ranks(simulation_.device()));
}

std::string ParticleRecorder::finish(bool sound, std::vector<std::string>& warnings) {
  const Case& c = simulation_.description();
  particles::Cloud& cloud = simulation_.cloud();
  if (sound && c.output.checkpoint_every > 0) save_checkpoint();
  if (sound && history_.times.back() < cloud.time()) history_.sample(cloud);
  const std::vector<std::string> names = cloud.settings().names();
  output_.write(file::counts, history_.count_table(names));
  output_.write(file::displacement, history_.displacement_table(names, c.grid.dimensions));
  if (const std::vector<io::Column> ages = age_table(cloud); !ages.empty()) output_.write(file::ages, ages);
  if (sound) {
    output_.write(file::still, pictures_.draw());
    const bool written = write_positions(file::positions);
    if (!written)
      warnings.emplace_back("the host has too little memory to sort so many positions, so some are not written");
    output_.feature(file::still);
    write_index(written);
    if (Simulation* lattice = simulation_.lattice()) {
      const std::vector<Field> fields = lattice->fields();
      output_.write(file::fields, lattice->device().threads, c.grid, lattice->domain().slabs,
                    io::sources_of(lattice->device(), fields));
    }
  }
  return film_ ? film_->finish(warnings) : "";
}

}  // namespace tailrace::simulation
