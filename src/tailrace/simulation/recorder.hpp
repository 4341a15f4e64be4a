#pragma once

#include <string>
#include <vector>

#include "tailrace/io/output.hpp"
#include "tailrace/report/film.hpp"
#include "tailrace/simulation/pictures.hpp"
#include "tailrace/simulation/record.hpp"
#include "tailrace/simulation/tables.hpp"

namespace tailrace::simulation {

/// The names of the files that every result folder has.
namespace file {
inline constexpr const char *summary = io::ResultFolder::summary, *report = "report.html", *description = "case.toml",
                            *fields = "fields.vti", *index = "fields.pvd", *checkpoint = "checkpoint.bin";
[[nodiscard]] std::string numbered_fields(std::size_t number);
}  // namespace file

/// Of the numbered files in a subfolder, removes those past the first `count`: a run wrote them after the checkpoint
/// that this one goes on from.
void cut_series(io::Output& output, std::string_view folder, std::size_t count);

/// Writes a simulation's case, frames, fields, tables and checkpoints. All ranks make one, and call it together.
class Recorder {
 public:
  /// Makes sure that the results can be written, and writes the case.
  Recorder(Simulation& simulation, Record& record, io::Output& output);

  void take_frame();
  void write_fields();
  void save_checkpoint();

  /// Writes the present state and the record, and a checkpoint if the flow is `sound`.
  /// Returns the movie's name, or nothing; may add to `warnings`.
  [[nodiscard]] std::string finish(bool sound, std::vector<std::string>& warnings);

  [[nodiscard]] const std::vector<Picture>& stills() const { return stills_; }

 private:
  void write_fields(const std::string& name, const std::vector<Field>& fields);
  void write_index(bool with_last) const;

  Simulation& simulation_;
  Record& record_;
  io::Output& output_;
  Pictures pictures_;
  std::vector<Picture> stills_;
  std::vector<Table> tables_;
  std::optional<report::Film> film_;  ///< only with a folder, and on the first rank
};

}  // namespace tailrace::simulation
