// An OpenFOAM case's mesh and fields, read into a solver.
#pragma once

#include <optional>

#include "tailrace/case/foam/case.hpp"
#include "tailrace/species/solver.hpp"

namespace tailrace::jobs {

class SpeciesInput {
 public:
  /// Without a device that is `required`, a mesh too small to keep a GPU busy runs on the CPU. Throws InputError.
  SpeciesInput(const foam::Case& c, const Device& offered, bool required);

  /// What a field's file says besides its values.
  struct Form {
    foam::Entry dimensions;
    std::vector<foam::Entry> patches;
  };

  mesh::Mesh mesh;
  Device device;
  std::vector<double> volumes, flux;
  bool flux_was_formed = false;
  double courant = 0;                   ///< the largest
  std::optional<mesh::Field> velocity;  ///< only for the one scalar, with whose results it is written
  std::vector<double> boundary_density;
  std::vector<Form> forms;  ///< of the species
  Form velocity_form, density_form;
  std::vector<std::string> warnings;
  std::unique_ptr<species::Solver> solver;

 private:
  [[nodiscard]] foam::FieldFile open_frozen(const std::string& name, const char* type = "volScalarField") const;
  [[nodiscard]] Form form_of(const foam::FieldFile& file) const;
  void read_flux(const mesh::Geometry& geometry, const mesh::Field& density);
  void read_properties(const mesh::Geometry& geometry);
  void read_species();
  void read_earlier_step();
  [[nodiscard]] double find_courant(const mesh::Field& density);

  const foam::Case& case_;
};

}  // namespace tailrace::jobs
