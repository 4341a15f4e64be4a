#pragma once

#include <string>
#include <vector>

#include "tailrace/io/result_folder.hpp"
#include "tailrace/report/film.hpp"
#include "tailrace/simulation/history.hpp"

namespace tailrace::simulation {

/// The names of the files in a result folder.
namespace file {
inline constexpr const char *summary = "summary.json", *report = "report.html", *forces = "forces.csv",
                            *probes = "probes.csv", *fields = "fields.vti", *index = "fields.pvd",
                            *picture = "vorticity.png";
}

/// Writes a simulation's frames, fields and histories.
class Recorder {
 public:
  /// Removes earlier results from `folder`, once it is sure that the new ones can be written.
  Recorder(Simulation& simulation, io::ResultFolder& folder);

  void take_frame();

  /// Writes the present state and `history`. Returns the movie's name, or nothing; may add to `warnings`.
  [[nodiscard]] std::string finish(const History& history, std::vector<std::string>& warnings);

 private:
  [[nodiscard]] std::vector<float> vorticity_pixels(const std::vector<Field>& fields) const;
  [[nodiscard]] std::string caption() const;

  Simulation& simulation_;
  io::ResultFolder& folder_;
  report::FramePainter painter_;
  report::Film film_;
};

/// What is solid and where the probes are, with the body enlarged in a second picture below the whole.
[[nodiscard]] io::Image draw_geometry(const Case& description);

}  // namespace tailrace::simulation
