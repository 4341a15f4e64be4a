// What a run on an OpenFOAM case writes into its result folder. All ranks make the same calls.
#pragma once

#include "tailrace/io/csv.hpp"
#include "tailrace/io/output.hpp"
#include "tailrace/io/vtk.hpp"
#include "tailrace/jobs/species_input.hpp"
#include "tailrace/report/species_summary.hpp"

namespace tailrace::jobs {

class SpeciesFiles {
 public:
  /// Throws InputError if a result could not be written there.
  SpeciesFiles(const foam::Case& c, SpeciesInput& input, const io::Destination& destination, std::string title);

  /// Notes the first solve of the step that ended at the clock's time.
  void record(const species::Report& report);
  void write_vtu();
  void write_summary(const report::SpeciesSummary& summary);

 private:
  void keep_fields();

  const foam::Case& case_;
  SpeciesInput& input_;
  io::Output output_;
  std::string title_;
  std::vector<io::Column> history_;  ///< the time, and each solved species' initial residual
  std::vector<io::TimedFile> fields_;
};

}  // namespace tailrace::jobs
