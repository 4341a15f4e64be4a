// What the dictionaries of an OpenFOAM case ask for. docs/species.md lists what is read.
#pragma once

#include "tailrace/case/foam/clock.hpp"
#include "tailrace/io/foam/field_file.hpp"
#include "tailrace/species/settings.hpp"

namespace tailrace::foam {

struct Case {
  /// Reads all but the mesh and the fields. Throws InputError for anything that cannot be run as it is written.
  Case(std::filesystem::path case_folder, bool from_latest);

  /// The file of the latest time folder, up to the start, that has one of `files`; the first of those that it has.
  [[nodiscard]] std::optional<std::filesystem::path> latest(std::initializer_list<std::string> files) const;
  [[nodiscard]] std::filesystem::path at_start(const std::string& file) const {
    return folder / clock.start.name / file;
  }
  [[nodiscard]] Entry dictionary(const char* file) const { return File(folder / file, folder).dictionary(); }

  std::filesystem::path folder;
  Clock clock;
  std::vector<std::string> names, warnings;
  species::Settings settings;
  double diffusivity = 0;  ///< DT, of the one scalar
  bool unity_lewis = false;
  int matrix_species = 0;
  int correctors = 0;
  /// residualControl: for each species the initial residual that ends the run, or infinity. Empty if there is none.
  std::vector<double> residual_goals;

 private:
  void read_scalar();
  void read_mixture();
  void refuse_models() const;
};

/// From system/fvSchemes and system/fvSolution.
void read_schemes(Case& c);
void read_solution(Case& c);
/// From constant/speciesProperties, which is `properties`, or else from constant/reactions.
void read_reactions(Case& c, const Entry& properties);

/// One for each face of the boundary.
[[nodiscard]] std::vector<species::Condition> read_conditions(const FieldFile& file, const mesh::Mesh& mesh,
                                                              bool inert);

/// Throws InputError unless the entry's [ ] are these powers of kg, m and s, as far as that can be told.
void require_dimensions(const Entry& entry, int mass, int length, int time);

}  // namespace tailrace::foam
