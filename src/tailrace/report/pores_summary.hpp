// The figures of scans, in SI units. docs/pores.md defines each.
#pragma once

#include "tailrace/linalg/principal_axes.hpp"
#include "tailrace/report/summary.hpp"

namespace tailrace::report {

inline constexpr double millidarcy = 9.869233e-16;

/// The answer to a gradient along one axis.
struct Response {
  Vec3 column;  ///< of its tensor; all 0 where nothing gets through
  double error = 0, seconds = 0;
  std::int64_t steps = 0;
  bool converged = true;
};

struct DispersionFigures {
  double peclet = 0;
  Estimate longitudinal, transverse;  ///< over the molecular diffusivity
  std::int64_t steps = 0;
  bool settled = false;
  std::optional<double> from_breakthrough = {};
};

struct AxisFigures {
  bool percolates = false;
  double connected_porosity = 0;
  std::optional<double> throat_diameter;
  std::optional<Response> diffusion;  ///< over the pore's diffusivity
  std::optional<double> tortuosity, connected_tortuosity;
  std::optional<Response> flow;  ///< also missing if no wall holds it back
  double peclet_length = 0;
  std::vector<DispersionFigures> dispersion;
};

struct PoreDiameters {
  double mean, d10, d50, d90, largest;
};

/// Symmetric, with NaN where neither of the two axes was measured.
struct Tensor {
  std::array<Vec3, 3> rows;
  std::vector<linalg::PrincipalAxis> principal;  ///< only if all were
};

struct ScanFigures {
  std::string file, folder;  ///< that is, of its results, if it is one of several
  std::string refusal;       ///< why it could not be measured
  Status status = Status::ok;
  std::vector<std::string> warnings;
  double seconds = 0;  ///< without reading and writing

  Grid grid;
  std::int64_t pore_voxels = 0;
  std::string choice;
  bool periodic = false;
  double diffusivity = 0;
  double porosity = 0, connected_porosity = 0, specific_surface = 0, voxel_surface = 0;
  std::optional<PoreDiameters> diameters;
  PerAxis<std::optional<AxisFigures>> axes;

  /// Of a periodic sample, if that was measured.
  [[nodiscard]] std::optional<Tensor> tensor(std::optional<Response> AxisFigures::* response, double factor = 1) const;
};

struct PoresSummary {
  Status status = Status::ok;
  bool dry_run = false;
  std::vector<std::string> warnings;
  std::string failure;  ///< why the status is not ok; it is among the warnings too

  std::string device, hardware;
  bool with_permeability = false;
  double seconds = 0, memory_bytes = 0;  ///< for a dry run, these are estimates
  std::vector<ScanFigures> scans;
};

/// "0.071%".
[[nodiscard]] std::string format_share(double share);

[[nodiscard]] std::vector<Row> headline_rows(const ScanFigures& s);
[[nodiscard]] std::vector<Row> headline_rows(const PoresSummary& summary);
[[nodiscard]] std::vector<Row> detail_rows(const PoresSummary& summary);
[[nodiscard]] std::string to_json(const PoresSummary& summary);
/// A row for each scan.
[[nodiscard]] std::string to_csv(const PoresSummary& summary);

}  // namespace tailrace::report
