#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "tailrace/compute/buffer.hpp"
#include "tailrace/flow/solver.hpp"
#include "tailrace/report/summary.hpp"
#include "tailrace/simulation/choices.hpp"

namespace tailrace::simulation {

/// What is measured at one moment.
struct Sample {
  double time = 0;
  double kinetic_energy = 0;  ///< the mean of u²/2 over the fluid; NaN if the case does without
  std::vector<report::Load> loads;
  std::vector<report::PortFlow> ports;  ///< for each opening
  std::vector<report::Reading> probes;
};

/// Over the whole fluid.
struct Overview {
  double kinetic_energy;
  Vec3 mean_velocity;
  double top_speed, mach, density_change;
};

/// Throws InputError on all ranks, ending in `remedy`, unless a grid of this many cells fits on their devices. This
/// rank holds a `slab` of it, or else an equal part.
void require_memory(const Device& device, Vec3 cells, std::string_view lattice, Precision precision,
                    std::string_view remedy, std::optional<Extent> slab = {});

/// A case's solver, seen in SI units. All ranks make it, and call together all that is not `const`.
class Simulation {
 public:
  /// Throws InputError for a case that contradicts itself or does not fit on `device`.
  Simulation(Case description, const Device& device);

  /// With all that was left open filled in.
  [[nodiscard]] const Case& description() const { return case_; }
  [[nodiscard]] const Domain& domain() const { return domain_; }
  [[nodiscard]] const Choices& choices() const { return choices_; }
  [[nodiscard]] double base_pressure() const { return scales_.base_pressure; }
  [[nodiscard]] const Drive& drive() const { return drive_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return domain_.warnings; }
  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] std::int64_t steps() const { return solver_->steps(); }
  [[nodiscard]] double time() const { return static_cast<double>(steps()) * choices_.step; }

  void advance(std::int64_t steps) { solver_->advance(steps); }
  /// Goes on from where another has got to, which has the same grid, lattice, precision and step.
  void take_over(Simulation& earlier);
  /// Puts the fluid in equilibrium with what `reading` says of each cell. It is called from several threads.
  void set_flow(const std::function<report::Reading(Cell)>& reading);
  [[nodiscard]] Sample sample();
  [[nodiscard]] Overview overview();
  [[nodiscard]] std::vector<report::Reading> read(std::span<const Cell> cells);

  /// Where the flow has blown up, if it has. A search that is not `thorough` may notice a few steps late.
  [[nodiscard]] std::optional<Vec3> find_divergence(bool thorough) {
    return solver_->find_divergence(thorough ? 1 : 16);
  }

  /// Counts the present flow towards mean_pressure and mean_velocity.
  void add_to_means();
  /// Those of the solver, which last until the next `advance`, and the means if there are any: all of this rank's slab.
  [[nodiscard]] std::vector<Field> fields();

  /// Calls `visit` with each part of the state in turn. Which parts there are may depend on earlier ones.
  void visit_state(const std::function<void(NamedState)>& visit);

  /// Advances for about `seconds`, and returns the cell updates per second.
  [[nodiscard]] double time_steps(double seconds);

 private:
  struct Averaging {
    std::int64_t from = -1, samples = 0;
  };

  Case case_;
  Device device_;
  Domain domain_;
  Drive drive_;
  Choices choices_;
  flow::Scales scales_;
  std::vector<geometry::Sampler> probes_;
  std::unique_ptr<flow::Solver> solver_;
  Averaging averaging_;
  Buffer<float> means_;
};

}  // namespace tailrace::simulation
