// Two-dimensional lattice Boltzmann flow. Everything here is in lattice units, with positions counted in cells from
// the bottom left corner of the box.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tailrace/compute/device.hpp"
#include "tailrace/flow/boundary.hpp"
#include "tailrace/flow/state.hpp"
#include "tailrace/geometry/voxels.hpp"

namespace tailrace::flow {

struct Settings {
  std::string collision = "trt";
  Precision precision = Precision::float32;
  PerSide<Boundary> sides{};
  /// The kinematic viscosity as a function of x, which makes room for a sponge.
  std::function<double(double)> viscosity = [](double) { return 1.0 / 6; };
  /// The fluid starts in equilibrium with this. It is called from several threads.
  std::function<State(Vec2)> initial = [](Vec2) { return State{}; };
};

/// What a side or a body exchanges with the fluid in the coming step.
struct Exchange {
  Vec2 force;                 ///< on the surface, beyond that of the fluid at rest
  double outflow = 0;         ///< mass that leaves the fluid
  double excess_density = 0;  ///< the mean over the cells that touch it
};

struct Exchanges {
  PerSide<Exchange> sides;
  std::vector<Exchange> bodies;
};

/// What one lattice unit is worth in the units of the fields.
struct Scales {
  double length = 1, speed = 1, pressure = 1;
};

/// On the solver's device; inside solids `solid` is 1, and pressure and velocity are 0.
struct Fields {
  View<const float> pressure, velocity_x, velocity_y, vorticity, solid;
};

class Solver {
 public:
  virtual ~Solver() = default;

  /// Any number of steps. The result does not depend on how a run is divided into calls.
  virtual void advance(std::int64_t steps) = 0;

  [[nodiscard]] virtual Exchanges exchanges() = 0;
  [[nodiscard]] virtual std::vector<State> states(std::span<const Cell> cells) = 0;

  /// The middle of the cells whose density or speed has left all bounds, among every `row_stride`-th row.
  /// Such a fault spreads a cell a step, so a sparse search finds it soon enough.
  [[nodiscard]] virtual std::optional<Vec2> find_divergence(int row_stride) = 0;

  /// The fields borrow the spare copy of the populations, so they last until the next `advance`.
  [[nodiscard]] virtual Fields fields(const Scales& scales) = 0;

  /// Each cell's populations, in the order of Extent::index; those of solid cells mean nothing.
  [[nodiscard]] virtual std::vector<Populations<D2Q9, double>> populations() = 0;
};

[[nodiscard]] std::vector<std::string_view> collision_names();

/// The bytes that a solver holds on its device.
[[nodiscard]] double memory_needed(Vec2 cells, Precision precision);

[[nodiscard]] std::unique_ptr<Solver> make_solver(const Device& device, const geometry::Voxels& voxels,
                                                  const Settings& settings);

}  // namespace tailrace::flow
