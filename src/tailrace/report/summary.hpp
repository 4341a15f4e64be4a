// The figures of a run, in SI units. docs/results.md defines each.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tailrace/grid/grid.hpp"
#include "tailrace/result.hpp"

namespace tailrace::report {

using Status = Result::Status;

/// As the summary spells it.
[[nodiscard]] const char* status_name(Status status);

struct Estimate {
  double value = 0;
  std::optional<double> uncertainty;  ///< from the run's finite length alone; none if it was too short to tell
};

/// The fluid at a point.
struct Reading {
  double pressure = 0;
  Vec3 velocity;
};

/// On a surface. In 2D these, and flow rates, areas and volumes, are per metre of depth.
struct Load {
  Vec3 force, torque;
};

struct PortFlow {
  double flow_rate = 0;  ///< into the fluid
  double pressure = 0;
  Vec3 force;
};

struct Summary {
  /// The figures that a run yields. Each is missing if the run diverged, and the Strouhal number if nothing is shed.
  struct Figures {
    std::optional<Estimate> drag, lift, strouhal;
    std::optional<double> lift_rms, drag_force, lift_force, frequency, pressure_drop, flow_rate, mass_imbalance;
    std::optional<double> kinetic_energy, top_speed, averaged_from;
    std::optional<Vec3> mean_velocity;
    bool steady = false, settled = false;
  };
  struct Body {
    std::string name;
    double volume = 0;
    Load load;
    Vec2 coefficients, peak_coefficients;  ///< of drag and of lift
  };
  struct Port {
    std::string name, type;
    double area = 0;
    PortFlow flow;
  };
  struct Probe {
    Vec3 at;
    Reading last, mean;
  };

  Status status = Status::ok;
  bool dry_run = false;
  std::vector<std::string> warnings;
  std::string failure;  ///< why the status is not ok; it is among the warnings too

  std::string device, hardware, lattice, collision, precision;
  std::int64_t steps = 0;  ///< for a dry run, these three are estimates
  double seconds = 0, updates_per_second = 0;
  std::optional<std::int64_t> resumed_from;
  double time_step = 0, relaxation_time = 0, memory_bytes = 0;

  Grid grid;
  std::int64_t solid_cells = 0;
  double fluid_volume = 0;
  bool has_obstacle = false;  ///< a body in a stream, whose drag is what matters most

  bool has_reference = false;  ///< that the user gave, so that even a vessel's drag coefficient means something
  std::optional<double> reference_speed, reference_area, blockage;
  double reference_length = 0, density = 0, viscosity = 0;
  Figures figures;
  std::vector<Body> bodies;
  std::vector<Port> ports;
  std::vector<Probe> probes;

  [[nodiscard]] std::optional<double> reynolds() const {
    return reference_speed ? std::optional(*reference_speed * reference_length / viscosity) : std::nullopt;
  }
};

struct Row {
  std::string label, value;
};

/// The figures that matter most, in words for people.
[[nodiscard]] std::vector<Row> headline_rows(const Summary& summary);
[[nodiscard]] std::vector<Row> detail_rows(const Summary& summary);

/// "100", "2.5e6".
[[nodiscard]] std::string format_number(double value);
/// Zero, for a value that is only the rounding error of others as large as `scale`.
[[nodiscard]] inline double without_rounding(double value, double scale) {
  return std::abs(value) < 1e-14 * std::abs(scale) ? 0 : value;
}

/// "0.15, 0.2".
[[nodiscard]] std::string format_vector(Vec3 v, int dimensions, int digits = 6);
/// "990 × 600".
[[nodiscard]] std::string format_cells(Vec3 cells, int dimensions);

/// One line of `tailrace bench`.
struct Measurement {
  std::string name, case_name, device;
  double rate = 0;  ///< in `unit`
  std::string unit;
  double copy_limit_ratio = 0;
  std::optional<double> kernel_ratio;  ///< for a whole run: its rate over that of its kernel alone
  std::optional<double> bytes_per_cell, bytes_per_particle;
  std::optional<double> seconds;  ///< of a whole solve, which took `iterations`
  std::int64_t iterations = 0;
};

[[nodiscard]] std::string to_json(const Summary& summary);
[[nodiscard]] std::string to_json(std::span<const Measurement> measurements);

}  // namespace tailrace::report
