// The figures of a run, in SI units. docs/results.md defines each.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tailrace/grid/grid.hpp"

namespace tailrace::report {

enum class Status : std::uint8_t { ok, not_converged, diverged, interrupted };

struct Estimate {
  double value = 0;
  std::optional<double> uncertainty;  ///< from the run's finite length alone; none if it was too short to tell
};

struct ProbeReading {
  Vec2 at;
  double pressure = 0;
  Vec2 velocity;
};

struct Summary {
  /// The figures that a run yields. Each is missing if the run diverged, and the Strouhal number if nothing is shed.
  struct Figures {
    std::optional<Estimate> drag, lift, strouhal;
    std::optional<double> lift_rms, drag_force, lift_force, frequency, pressure_drop, mass_imbalance;
    bool steady = false, settled = false;
  };

  Status status = Status::ok;
  bool dry_run = false;
  std::vector<std::string> warnings;
  std::string failure;  ///< why the status is not ok; it is among the warnings too

  std::string device, hardware, collision, precision;
  std::int64_t steps = 0;  ///< for a dry run, these three are estimates
  double seconds = 0, updates_per_second = 0;
  double time_step = 0, memory_bytes = 0;

  Grid grid;
  std::int64_t solid_cells = 0;

  double reynolds = 0, reference_length = 0, reference_speed = 0, density = 0, viscosity = 0, blockage = 0;
  Figures figures;
  std::vector<ProbeReading> probes;
};

struct Row {
  std::string label, value;
};

/// Drag, lift and Strouhal number, in words for people.
[[nodiscard]] std::vector<Row> headline_rows(const Summary& summary);
[[nodiscard]] std::vector<Row> detail_rows(const Summary& summary);

/// "100", "2.5e6".
[[nodiscard]] std::string format_number(double value);

/// One line of `tailrace bench`.
struct Measurement {
  std::string name, case_name, device;
  double rate = 0;  ///< in `unit`
  std::string unit;
  double copy_limit_ratio = 0;
  std::optional<double> kernel_ratio;  ///< for a whole run: its rate over that of its kernel alone
  std::optional<double> bytes_per_cell;
};

[[nodiscard]] std::string to_json(const Summary& summary);
[[nodiscard]] std::string to_json(std::span<const Measurement> measurements);

}  // namespace tailrace::report
