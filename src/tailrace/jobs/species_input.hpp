// An OpenFOAM case's mesh and fields, read into a solver. The first rank parses one file at a time, and deals it out.
#pragma once

#include <optional>

#include "tailrace/case/foam/case.hpp"
#include "tailrace/mesh/part.hpp"
#include "tailrace/report/section.hpp"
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

  /// One species in a cut through the mesh. All ranks call it, and the first gets the picture.
  [[nodiscard]] io::Image paint(int species, const std::string& title, const std::string& when);

  mesh::Part part;
  Device device;
  std::unique_ptr<species::Solver> solver;
  bool flux_was_formed = false;
  double courant = 0;  ///< the largest

  // Of this rank's part:
  std::vector<double> volumes, flux, boundary_density;
  std::optional<mesh::Field> velocity;  ///< only for the one scalar, with whose results it is written

  // Of the whole, which only the first rank knows:
  std::vector<mesh::Patch> patches;
  std::vector<Form> forms;  ///< of the species
  Form velocity_form, density_form;
  std::vector<std::string> warnings;

 private:
  /// What `read` returns on the first rank, and nothing on the others.
  template <class Read>
  [[nodiscard]] auto on_first(Read read) const {
    return ranks(device).first() ? read() : decltype(read()){};
  }
  [[nodiscard]] foam::FieldFile open_frozen(const std::string& name, const char* type = "volScalarField") const;
  void make_solver();
  [[nodiscard]] mesh::Field read_density();
  [[nodiscard]] std::vector<double> read_flux(const mesh::Field& density);
  void read_properties();
  void read_species();
  void read_earlier_step();

  const foam::Case& case_;
  std::optional<report::Section> section_;
};

}  // namespace tailrace::jobs
