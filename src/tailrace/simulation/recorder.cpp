#include "tailrace/simulation/recorder.hpp"

#include <fmt/format.h>

#include <charconv>
#include <filesystem>
#include <future>
#include <map>
#include <set>

#include "tailrace/case/case_file.hpp"
#include "tailrace/io/vtk_pieces.hpp"
#include "tailrace/report/text.hpp"
#include "tailrace/simulation/restart.hpp"

namespace tailrace::simulation {
namespace {

using report::Film;

}  // namespace

std::string file::numbered_fields(std::size_t number) { return fmt::format("fields/{:05}.vti", number); }

void cut_series(io::Output& output, std::string_view folder, std::size_t count) {
  output.remove_earlier_results([&](const std::string& name) {
    const std::string_view last = std::string_view(name).substr(name.rfind('/') + 1);
    std::size_t number = count;
    std::from_chars(last.data(), last.data() + last.size(), number);
    return !name.starts_with(folder) || number < count;
  });
}

Recorder::Recorder(Simulation& simulation, Record& record, io::Output& output)
    : simulation_(simulation),
      record_(record),
      output_(output),
      pictures_(simulation),
      stills_(pictures_.stills()),
      tables_(tables_of(simulation)) {
  if (output.folder() == nullptr) return;
  film_.emplace(pictures_.movie_painter(), *output.folder(), simulation.device().threads,
                static_cast<int>(record.frame_times.size()));
  const Case& c = simulation.description();
  const std::map<std::string, std::string> shapes = copies_of(c);
  std::set<std::string> names{file::summary, file::report, file::description, file::index, file::checkpoint};
  for (const auto& [name, bytes] : shapes) names.insert(name);
  for (const Picture& still : stills_) names.insert(still.file);
  for (const Table& table : tables_) names.insert(table.file);

  for (const std::string& name : names) output.require_free(name);
  for (std::size_t i = 0; i < record.field_times.size(); ++i) output.require_free(file::numbered_fields(i));
  for (const char* name : {file::fields, Film::mp4_name, Film::gif_name}) output.require_free(name);
  for (int i = 0; i < simulation.choices().schedule.frames; ++i) output.require_free(Film::frame_name(i));
  cut_series(output, "frames/", record.frame_times.size()), cut_series(output, "fields/", record.field_times.size());
  for (const auto& [name, bytes] : shapes) output.write_text(name, bytes);
  output.write_text(file::description, to_toml(c));
}

void Recorder::take_frame() {
  if (!output_.on_disk()) return;
  std::vector<float> values = pictures_.movie_values(simulation_.fields());
  if (film_) film_->add(std::move(values), pictures_.caption());
  record_.frame_times.push_back(simulation_.time());
}

void Recorder::write_fields() {
  if (!output_.on_disk()) return;
  const std::string name = file::numbered_fields(record_.field_times.size());
  if (ranks(simulation_.device()).several()) {
    write_fields(name, simulation_.fields());
  } else {  // past the Output, which would also keep them in memory
    io::write_vti(output_.folder()->claim(name), simulation_.device(), simulation_.description().grid,
                  simulation_.fields());
  }
  record_.field_times.push_back(simulation_.time());
  write_index(false);
}

void Recorder::write_fields(const std::string& name, const std::vector<Field>& fields) {
  const Device& device = simulation_.device();
  output_.write(name, device.threads, simulation_.description().grid, simulation_.domain().slabs,
                io::sources_of(device, fields));
}

void Recorder::save_checkpoint() {
  if (!output_.on_disk()) return;
  if (film_) film_->flush();
  simulation::save_checkpoint(output_.claim_together(file::checkpoint), simulation_, record_);
}

std::string Recorder::finish(bool sound, std::vector<std::string>& warnings) {
  const Case& c = simulation_.description();
  const auto save = [&] {
    if (sound && c.output.checkpoint_every > 0) save_checkpoint();
  };
  // The checkpoint waits for the disk, and the rest for the processor. But ranks speak only on their main threads.
  std::future<void> saved;
  if (ranks(simulation_.device()).several()) {
    save();
  } else {
    saved = std::async(std::launch::async, save);
  }
  History history = record_.history;
  if (sound && simulation_.steps() % simulation_.choices().schedule.sample_every != 0)
    history.add(simulation_.sample());
  const std::vector<Field> fields = simulation_.fields();
  for (const Table& table : tables_) output_.write(table.file, table.columns(history, fields));
  for (const Picture& still : stills_) output_.write(still.file, still.draw(fields));
  write_fields(file::fields, fields);
  output_.feature(stills_[0].file);
  write_index(true);
  if (saved.valid()) saved.get();
  if (!report::has_font())
    warnings.emplace_back("the pictures have no labels, for want of a font; install DejaVu Sans");
  return film_ ? film_->finish(warnings) : "";
}

void Recorder::write_index(bool with_last) const {
  if (output_.folder() == nullptr) return;
  std::vector<io::TimedFile> files;
  files.reserve(record_.field_times.size() + 1);
  for (const double time : record_.field_times) {
    // An earlier part of the run may have had another number of ranks.
    const std::string name = file::numbered_fields(files.size()), index = io::index_name(name);
    files.push_back({time, std::filesystem::exists(output_.path() / index) ? index : name});
  }
  if (with_last && (files.empty() || files.back().time < simulation_.time()))
    files.push_back({simulation_.time(), output_.opened_as(file::fields)});
  io::write_pvd(output_.folder()->claim(file::index), files);
}

}  // namespace tailrace::simulation
