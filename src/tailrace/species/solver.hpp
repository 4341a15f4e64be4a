// Transport of several species on a polyhedral mesh:
//
//   ∂(ρYᵢ)/∂t + ∇·(φ Yᵢ) + ∇·(J Yᵢ) = ∇·((ρDᵢ + μt/Sct) ∇Yᵢ) + Sᵢ,   J = Σ ρDₖ ∇Yₖ.
//
// docs/species-method.md has the discrete form, and an example.
#pragma once

#include <functional>
#include <memory>

#include "tailrace/compute/device.hpp"
#include "tailrace/species/settings.hpp"

namespace tailrace::species {

/// Values for the cells and for all faces of the boundary, in the mesh's order, on the host or on the solver's device.
struct FieldView {
  std::span<const double> cells, boundary;

  FieldView(std::span<const double> in_cells, std::span<const double> on_boundary)
      : cells(in_cells), boundary(on_boundary) {}
  FieldView(const mesh::Field& field) : FieldView(field.cells, field.boundary) {}
};

/// What one solve achieved.
struct Report {
  struct Solve {
    double initial_residual = 0, final_residual = 0;  ///< in the norm of Tolerance
    double iterations = 0;                            ///< may end in a half
    bool converged = true;
    bool exact_at_start = false;  ///< to rounding; the norm cannot show that for a uniform field
  };
  std::vector<Solve> species;    ///< the inert one's is empty
  int unfinished_reactions = 0;  ///< cells in which they could not be followed to the end of the step

  [[nodiscard]] bool converged() const;
  [[nodiscard]] bool finite() const;
};

/// What a solve was built from. The boundary values are 0 on empty and cyclic patches.
struct Terms {
  struct Entry {
    int row, column;
    double value;
  };
  mesh::Field gradient;       ///< of one species, as are the next two
  std::vector<Entry> matrix;  ///< sorted; empty for the inert species; a column may be a ghost
  std::vector<double> right_side;
  std::vector<double> correction_flux;  ///< phiUc = ⟨J⟩·S, on every face; empty unless the species are a mixture
};

/// For an energy equation, "… + diffAlphaD = ∇·hDiffCorrFlux".
struct MixtureFluxes {
  mesh::Field diffusive_flux;  ///< J, or sumYDiffError
  mesh::Field enthalpy_flux;   ///< hDiffCorrFlux = Σ h ρD ∇Y − (Σ h Y) J
  mesh::Field heating;         ///< diffAlphaD = Σ ∇·(α h ∇Y); 0 on the boundary
};

/// Every field starts at 0, but the density at 1, and every side with no gradient. Any may be replaced between solves.
/// An array of the wrong length throws std::invalid_argument.
///
/// On several ranks, each gives the geometry of its mesh::Part, and all make the same calls. Fields are then those of
/// the part without its ghosts, and a Report is that of the whole.
class Solver {
 public:
  /// `flux` is φ through every face, in kg/s. The geometry is not needed afterwards.
  Solver(const Device& device, const mesh::Geometry& geometry, Settings settings, std::span<const double> flux);
  ~Solver();
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;

  void set_flux(std::span<const double> flux);
  /// The density at the end of the next step. Before the first step it is also that at the start, unless
  /// set_start_density is called.
  void set_density(std::span<const double> cells);
  void set_start_density(std::span<const double> cells);
  void set_diffusivity(int species, FieldView rho_d);
  void set_enthalpy(int species, FieldView h);
  void set_thermal_diffusivity(FieldView alpha);
  void set_turbulent_viscosity(FieldView mut);
  void set_temperature(std::span<const double> cells);
  /// In kg/(m³ s). The inert species takes none.
  void set_source(int species, std::span<const double> cells);
  /// One for each face of the boundary.
  void set_conditions(int species, std::span<const Condition> conditions);
  /// The boundary follows from the conditions, but for the values of `boundary` that are not NaN. It may be empty.
  void set_values(int species, std::span<const double> cells, std::span<const double> boundary = {});

  /// Clips the values and gives the inert species the rest, as the end of a step does. For values that a step has left.
  void close();

  /// Lets the backward scheme go on from an earlier run, whose last step was this long. Call it once the values are
  /// set; what is not then given as earlier is taken to be as it is now.
  void continue_after(double step);
  void set_earlier_values(int species, std::span<const double> cells);
  void set_earlier_density(std::span<const double> cells);

  /// One time step, or one iteration towards a steady state.
  [[nodiscard]] Report advance(double step);
  /// The same step once more, with the latest values and fields: an outer or a non-orthogonal corrector.
  [[nodiscard]] Report repeat();
  /// Is asked during a solve, which ends early if it says no.
  std::function<bool()> go_on = [] { return true; };

  /// On empty and cyclic patches the boundary values are 0.
  [[nodiscard]] mesh::Field values(int species);
  [[nodiscard]] std::vector<double> density();
  /// At the start of the last step.
  [[nodiscard]] std::vector<double> earlier_values(int species);
  [[nodiscard]] std::vector<double> earlier_density();
  /// From the values with which the last solve began.
  [[nodiscard]] MixtureFluxes mixture_fluxes();
  /// Has the next solve leave its terms in `terms`.
  void keep_terms(int species, Terms& terms);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Below this many cells times species, starting kernels takes a GPU longer than a CPU needs for all the work.
inline constexpr double least_for_gpu = 1e5;

/// Colours for a GPU, unless a step has to carry values across many cells.
[[nodiscard]] mesh::Ordering best_ordering(const Device& device, TimeScheme time, double mean_courant);

}  // namespace tailrace::species
