// All that a Solver holds. solver.cpp moves fields in and out, step.cpp solves, and terms.cpp reads out the terms.
#pragma once

#include <optional>

#include "tailrace/species/chemistry.hpp"
#include "tailrace/species/history.hpp"
#include "tailrace/species/linear_solver.hpp"
#include "tailrace/species/solver.hpp"

namespace tailrace::species {

/// The arrays behind a Group, but for the values in the cells.
struct GroupArrays {
  int stride;
  Stored<double> diffusivity, enthalpy;
  Buffer<double> sides, fraction, given, slope, gradients;
  Buffer<Condition::Kind> kinds;

  GroupArrays(const Layout& layout, const Settings& settings, int width);
  [[nodiscard]] Group view(double* cells);
};

struct Solver::State {
  State(const Device& device, const mesh::Geometry& geometry, Settings given, std::span<const double> face_flux);

  [[nodiscard]] Group solved() { return solved_arrays.view(history.level(0)); }
  [[nodiscard]] Group inert() { return inert_arrays.view(inert_values.data()); }
  [[nodiscard]] Group group_of(int species) { return species == settings.inert ? inert() : solved(); }
  [[nodiscard]] Systems<Polyhedra> systems();

  /// Brings the sides up to date with what has been set.
  void prepare();
  void begin_step(double length);
  void close();
  [[nodiscard]] Report solve(bool first, const std::function<bool()>& wanted);
  void read_terms(int species, Terms& to);
  /// In the mesh's order.
  [[nodiscard]] mesh::Field download(OnMesh<Vec3> vectors) const;

  const Settings settings;
  Layout layout;
  History history;
  GroupArrays solved_arrays, inert_arrays;
  Buffer<double> inert_values;
  Buffer<double> link_flux, side_flux, limited_weights, kept, carried, diagonal, right_side;
  Stored<double> eddy, alpha;
  /// What the next solve will use, what the last one used, and those at the start of its step and of the one before.
  Buffer<double> next_density, density, density_before, density_earlier;
  Stored<Vec3> diffusive_flux, enthalpy_flux;
  Buffer<double> heating, source, temperature, means, relaxation;
  std::optional<Chemistry> chemistry;
  std::unique_ptr<LinearSolver> linear;  ///< made for the first solve, when the mesh's geometry may be gone

  double step = 0, earlier_step = 0;  ///< 0 before there is one
  bool started = false, density_given = false, prepared = false;
  bool properties_shared = false;  ///< whether the ghosts have the latest diffusivities and enthalpies
  std::pair<int, Terms*> wanted_terms{0, nullptr};

 private:
  void fill_ghosts();
  void find_explicit_terms();
  [[nodiscard]] TimeDerivative time_derivative(int age);
  [[nodiscard]] std::vector<Residual> assemble(int age, std::vector<double>& norms);
};

}  // namespace tailrace::species
