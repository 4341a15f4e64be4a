// What is solved, and by which schemes. docs/species.md has the equations.
#pragma once

#include <cstdint>
#include <vector>

#include "tailrace/mesh/numbering.hpp"
#include "tailrace/species/limiters.hpp"

namespace tailrace::species {

enum class TimeScheme : std::uint8_t { euler, backward, steady };

struct Convection {
  enum class Kind : std::uint8_t { upwind, linear, linear_upwind, limited };

  Kind kind = Kind::upwind;
  Limiter limiter = {};  ///< all species take the lowest of their limiters
  bool bounded = false;  ///< takes out what the flux's divergence would add
};

struct Diffusion {
  bool orthogonal = false;  ///< divides by the distance between centres, and not by its part along the normal
  /// ψ: the non-orthogonal correction is at most ψ/(1 − ψ) of the rest. 0 is uncorrected, and 1 is not limited.
  double correction = 0;
};

/// In OpenFOAM's norm: Σ|b − Ay| over Σ(|Ay − Aȳ| + |b − Aȳ|), with y and its mean ȳ taken before the solve.
struct Tolerance {
  double absolute = 1e-6, relative = 0;
  int most_iterations = 1000, least_iterations = 0;
  bool scaled = true;  ///< or else the sum is not divided
};

/// One way, at the rate A T^β exp(−Ta/T) Π cᵢ^orderᵢ, in kmol, m³, s and K.
struct Reaction {
  struct Term {
    int species;
    double coefficient, order;
  };
  std::vector<Term> reactants, products;
  double factor = 0, temperature_exponent = 0, activation_temperature = 0;
};

struct Settings {
  static constexpr int no_inert = -1, most_species = 1000, most_reacting = 32, most_reactions = 256;

  int species = 1;
  /// The species that makes up the rest. With one, they are the mass fractions of a mixture, with a correction flux and
  /// clipping; without one, they are independent scalars.
  int inert = no_inert;
  bool enthalpies = false;  ///< whether any will be given, for the terms of the energy equation
  bool continuity = false;  ///< whether each step finds its density from the flux
  double turbulent_schmidt = 1;

  TimeScheme time = TimeScheme::euler;
  Convection convection = {};
  Diffusion diffusion = {};
  /// One for each species, or one for all. The inert one's is not used.
  std::vector<Tolerance> tolerances = {{}};
  std::vector<double> relaxation = {0};  ///< likewise; 0 is none, and even 1 makes the diagonal dominant

  std::vector<double> molar_masses = {};  ///< kg/kmol; needed for the species that react
  /// They follow each step's transport. That would spoil the history of the backward scheme, and has no steady form.
  std::vector<Reaction> reactions = {};

  mesh::Ordering ordering = mesh::Ordering::downstream;

  [[nodiscard]] bool mixture() const { return inert != no_inert; }
  [[nodiscard]] int solved() const { return species - (mixture() ? 1 : 0); }
  /// The place of a species among the solved ones, which is −1 for the inert one; and the reverse.
  [[nodiscard]] int lane(int index) const {
    return index == inert ? -1 : mixture() && index > inert ? index - 1 : index;
  }
  [[nodiscard]] int species_in(int lane) const { return mixture() && lane >= inert ? lane + 1 : lane; }
};

/// On a face of the boundary, Y = f·value + (1 − f)(Y in the cell + gradient × distance).
struct Condition {
  enum class Kind : std::uint8_t {
    gradient,      ///< f = 0
    mixed,         ///< f is `fraction`, and 1 fixes the value
    inlet_outlet,  ///< f = 1 where the flux enters, and 0 elsewhere
    calculated,    ///< for the inert species: f = 1, and the value is what the others leave
  };
  Kind kind = Kind::gradient;
  double value = 0, gradient = 0, fraction = 1;
};

}  // namespace tailrace::species
