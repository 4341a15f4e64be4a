// Lattice Boltzmann flow in two or three dimensions. Values are in lattice units; positions are those of the grid.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "tailrace/flow/settings.hpp"
#include "tailrace/grid/field.hpp"
#include "tailrace/grid/named_state.hpp"

namespace tailrace::flow {

/// What a port or a body exchanges with the fluid in the coming step.
struct Exchange {
  Vec3 force;                 ///< on the surface, beyond that of the fluid at rest
  Vec3 torque;                ///< with lever arms in cells
  double outflow = 0;         ///< mass that leaves the fluid; for a port that is no wall
  double excess_density = 0;  ///< the mean over a port
};

/// Sums and extremes over the fluid cells.
struct Census {
  double kinetic_energy = 0;  ///< ½ Σ u²
  Vec3 momentum;
  double top_speed_squared = 0, top_excess_squared = 0;
};

/// What one lattice unit is worth in the units of the fields.
struct Scales {
  double length = 1, speed = 1, pressure = 1;
  double base_pressure = 0;  ///< that of the density of rest

  [[nodiscard]] KERNEL double pressure_at(double excess_density) const {
    return base_pressure + pressure * sound_speed_squared * excess_density;
  }
};

/// On several ranks each holds the slab that its voxels name, and all call each function but `steps` together. No
/// result depends on how many they are.
class Solver {
 public:
  virtual ~Solver() = default;

  /// Any number of steps. The result does not depend on how a run is divided into calls.
  virtual void advance(std::int64_t steps) = 0;
  [[nodiscard]] virtual std::int64_t steps() const = 0;

  /// Puts the fluid in equilibrium with `state`, which is called from several threads.
  virtual void set_states(const std::function<State(Vec3)>& state) = 0;

  /// Ports are numbered as by geometry::Ports.
  [[nodiscard]] virtual Exchange port_exchange(int port) = 0;
  [[nodiscard]] virtual Exchange body_exchange(int body, Vec3 pivot) = 0;
  [[nodiscard]] virtual std::vector<State> states(std::span<const Cell> cells) = 0;
  [[nodiscard]] virtual Census census() = 0;

  /// The middle of the cells whose density or speed has left all bounds, among every `row_stride`-th row.
  /// Such a fault spreads a cell a step, so a sparse search finds it soon enough.
  [[nodiscard]] virtual std::optional<Vec3> find_divergence(int row_stride) = 0;

  /// Pressure, velocity, vorticity, strain_rate, solid and, in 3D, q_criterion, of this rank's slab and on its
  /// device. Inside solids `solid` is 1, and the fluid is at rest. They are computed on demand, in memory that the
  /// populations leave free, and last until `advance` or the next call.
  [[nodiscard]] virtual std::vector<Field> fields(const Scales& scales) = 0;

  /// Moves `means`, the pressure and then each component of the velocity, by `share` of the way to the present values.
  virtual void blend_into(float* means, const Scales& scales, double share) = 0;

  /// All that `advance` changes. The populations come row by row, each direction after the other, and are zero in
  /// solid cells. They may be saved on another thread while the fields are read.
  [[nodiscard]] virtual std::vector<NamedState> state() = 0;
};

[[nodiscard]] std::vector<std::string_view> collision_names();
[[nodiscard]] std::vector<std::string_view> lattice_names(int dimensions);
[[nodiscard]] bool works_on(std::string_view collision, std::string_view lattice);

[[nodiscard]] std::size_t value_bytes(Precision precision);

/// The bytes that a solver holds on `device` for a slab of `cells`, apart from the rules of its walls.
[[nodiscard]] double memory_needed(const Device& device, Vec3 cells, std::string_view lattice, Precision precision);

[[nodiscard]] std::unique_ptr<Solver> make_solver(const Device& device, const geometry::Voxels& voxels,
                                                  const Settings& settings);

}  // namespace tailrace::flow
