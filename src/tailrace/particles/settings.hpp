// What defines a cloud of molecules, in SI units. docs/particles.md explains each value.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tailrace/error.hpp"
#include "tailrace/geometry/ports.hpp"
#include "tailrace/grid/face_velocities.hpp"
#include "tailrace/random/source.hpp"

namespace tailrace::particles {

inline constexpr int most_species = 100, most_products = 4, most_releases = 10'000;
inline constexpr std::int64_t most_molecules = 2'000'000'000, most_steps = 2'000'000'000;

struct Species {
  std::string name;
  double diffusivity = 0;
  std::string place = {};  ///< where it was written, for messages
};

/// Of up to two reactants. Species are given by their numbers.
struct Reaction {
  std::vector<int> reactants, products;
  double rate = 0;                              ///< per volume, per molecule or per pair
  std::optional<double> radius = {};            ///< of two reactants, in place of the rate
  std::optional<double> unbinding_radius = {};  ///< between two products
  std::string place = {};
};

struct Release {
  struct Everywhere {};
  struct Ball {
    Vec3 center;
    double radius;
  };
  /// A port, or a side for all of its ports.
  struct Inlet {
    std::string name;
  };

  int species = 0;
  std::variant<Everywhere, Vec3, Box3, Ball, Inlet> site = Everywhere{};
  std::int64_t count = 0;  ///< at `start`
  /// From `start` to `stop`: molecules a second, and molecules in each volume that flows in.
  double rate = 0, concentration = 0;
  double start = 0, stop = infinity;
  std::string place = {};
};

struct Settings {
  double step = 1;
  std::vector<Species> species;
  std::vector<Reaction> reactions = {};
  std::vector<Release> releases = {};
  random::Settings noise = {};
  std::int64_t limit = most_molecules;

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all(species.size());
    std::ranges::transform(species, all.begin(), &Species::name);
    return all;
  }
};

/// Where the molecules are. Its surfaces are numbered: first the ports, and then the bodies.
struct Vessel {
  const geometry::Voxels& voxels;
  const geometry::Ports& ports;
  PerAxis<bool> periodic{};
  /// Of a box without solids or flow, whose grid is then one cell that covers it.
  std::optional<Vec3> size = {};
  const FaceVelocities* flow = nullptr;  ///< free of divergence, and zero on walls
  bool unsteady = false;                 ///< another flow will follow, so an inlet may be at rest
  /// For each surface and species, in m/s: 0 reflects, and infinity takes all that touches. Missing values are 0.
  std::vector<std::vector<double>> absorption = {};

  [[nodiscard]] int surfaces() const { return static_cast<int>(ports.all().size()) + voxels.bodies(); }
  [[nodiscard]] Box3 bounds() const {
    const Grid& grid = voxels.grid();
    return size ? Box3{grid.origin, grid.origin + *size} : grid.bounds();
  }
  /// Of the fluid; in 2D an area.
  [[nodiscard]] double volume() const {
    const Grid& grid = voxels.grid();
    const Vec3 cell = size.value_or(Vec3::all(grid.cell_size));
    return static_cast<double>(voxels.fluid_cells()) * cell.x * cell.y * (grid.dimensions == 3 ? cell.z : 1);
  }
};

/// There are more molecules, or more pairs of them in reach, than the limit or the memory allows.
class Overcrowded : public InputError {
 public:
  using InputError::InputError;
};

/// An error in what was written at `place`, if that is known.
[[nodiscard]] inline InputError fault(const std::string& place, const std::string& complaint) {
  InputError error(place.empty() ? complaint : place + ": " + complaint);
  return error;
}

}  // namespace tailrace::particles
