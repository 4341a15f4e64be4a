#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "tailrace/case/case.hpp"
#include "tailrace/flow/solver.hpp"
#include "tailrace/geometry/interpolation.hpp"
#include "tailrace/grid/field.hpp"
#include "tailrace/report/summary.hpp"

namespace tailrace::simulation {

/// What is measured at one moment.
struct Sample {
  Vec2 force;                 ///< on the first solid, N per metre of span
  double pressure_drop = 0;   ///< from the left side to the right, Pa
  double mass_imbalance = 0;  ///< inflow less outflow, over inflow
  std::vector<report::ProbeReading> probes;
};

/// Throws InputError, ending in `remedy`, unless a grid of this many cells fits on `device`.
void require_memory(const Device& device, Vec2 cells, Precision precision, std::string_view remedy);

/// A case's solver, seen in SI units.
class Simulation {
 public:
  /// Throws InputError for a probe that is not in the fluid.
  Simulation(Case description, const Device& device);

  [[nodiscard]] const Case& description() const { return case_; }
  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] std::int64_t steps() const { return steps_; }
  [[nodiscard]] double time() const { return static_cast<double>(steps_) * case_.time.step; }
  [[nodiscard]] std::int64_t solid_cells() const { return solid_cells_; }

  void advance(std::int64_t steps);
  [[nodiscard]] Sample sample();

  /// Where the flow has blown up, if it has. A search that is not `thorough` may notice a few steps late.
  [[nodiscard]] std::optional<Vec2> find_divergence(bool thorough);

  /// Pressure, velocity, vorticity and solid. They last until the next `advance`.
  [[nodiscard]] std::vector<Field> fields();

  /// Advances for about `seconds`, and returns the cell updates per second.
  [[nodiscard]] double time_steps(double seconds);

 private:
  Case case_;
  Device device_;
  flow::Scales scales_;
  std::unique_ptr<flow::Solver> solver_;
  std::vector<std::vector<geometry::WeightedCell>> probes_;
  std::int64_t steps_ = 0, solid_cells_ = 0;
};

/// A number of steps that is whole passes on every device.
inline constexpr int whole_passes = 48;

}  // namespace tailrace::simulation
