#include "tailrace/simulation/recorder.hpp"

#include <fmt/format.h>

#include <future>
#include <map>
#include <set>

#include "tailrace/case/case_file.hpp"
#include "tailrace/io/vtk.hpp"
#include "tailrace/report/text.hpp"
#include "tailrace/simulation/restart.hpp"

namespace tailrace::simulation {
namespace {

using report::Film;

}  // namespace

std::string file::numbered_fields(std::size_t number) { return fmt::format("fields/{:05}.vti", number); }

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
  std::set<std::string> names{file::summary, file::report, file::description,
                              file::fields,  file::index,  file::checkpoint};
  for (const auto& [name, bytes] : shapes) names.insert(name);
  for (const Picture& still : stills_) names.insert(still.file);
  for (const Table& table : tables_) names.insert(table.file);
  for (int i = 0; i < std::ssize(record.frame_times); ++i) names.insert(Film::frame_name(i));
  for (std::size_t i = 0; i < record.field_times.size(); ++i) names.insert(file::numbered_fields(i));

  for (const std::string& name : names) output.require_free(name);
  for (const char* name : {Film::mp4_name, Film::gif_name}) output.require_free(name);
  for (int i = 0; i < simulation.choices().schedule.frames; ++i) output.require_free(Film::frame_name(i));
  const bool resumed = record.history.size() > 0;
  output.remove_earlier_results([&](const std::string& name) { return resumed && names.contains(name); });
  for (const auto& [name, bytes] : shapes) output.write_text(name, bytes);
  output.write_text(file::description, to_toml(c));
}

void Recorder::take_frame() {
  if (!film_) return;
  film_->add(pictures_.movie_values(simulation_.fields()), pictures_.caption());
  record_.frame_times.push_back(simulation_.time());
}

void Recorder::write_fields() {
  if (output_.folder() == nullptr) return;
  io::write_vti(output_.folder()->claim(file::numbered_fields(record_.field_times.size())), simulation_.device(),
                simulation_.description().grid, simulation_.fields());
  record_.field_times.push_back(simulation_.time());
  write_index(false);
}

void Recorder::save_checkpoint() {
  if (!film_) return;
  film_->flush();
  simulation::save_checkpoint(output_.folder()->claim(file::checkpoint), simulation_, record_);
}

std::string Recorder::finish(bool sound, std::vector<std::string>& warnings) {
  const Case& c = simulation_.description();
  // The checkpoint waits for the disk, and the rest for the processor.
  std::future<void> saved = std::async(std::launch::async, [&] {
    if (sound && c.output.checkpoint_every > 0) save_checkpoint();
  });
  History history = record_.history;
  if (sound && simulation_.steps() % simulation_.choices().schedule.sample_every != 0)
    history.add(simulation_.sample());
  const std::vector<Field> fields = simulation_.fields();
  for (const Table& table : tables_) output_.write(table.file, table.columns(history, fields));
  for (const Picture& still : stills_) output_.write(still.file, still.draw(fields));
  output_.write(file::fields, simulation_.device(), c.grid, fields);
  output_.feature(stills_[0].file);
  if (output_.folder() != nullptr) write_index(true);
  saved.get();
  if (!report::has_font())
    warnings.emplace_back("the pictures have no labels, for want of a font; install DejaVu Sans");
  return film_ ? film_->finish(warnings) : "";
}

void Recorder::write_index(bool with_last) const {
  std::vector<io::TimedFile> files;
  files.reserve(record_.field_times.size() + 1);
  for (const double time : record_.field_times) files.push_back({time, file::numbered_fields(files.size())});
  if (with_last && (files.empty() || files.back().time < simulation_.time()))
    files.push_back({simulation_.time(), file::fields});
  io::write_pvd(output_.folder()->claim(file::index), files);
}

}  // namespace tailrace::simulation
