// Takes the measurements of one scan, and turns them into SI units.
#pragma once

#include "tailrace/io/csv.hpp"
#include "tailrace/jobs/pores_plan.hpp"
#include "tailrace/pores/clusters.hpp"
#include "tailrace/pores/diffusion.hpp"
#include "tailrace/pores/resolution.hpp"
#include "tailrace/report/pores_summary.hpp"
#include "tailrace/simulation/run.hpp"

namespace tailrace::jobs {

/// A solver's result, with the pores that it belongs to.
template <class Result>
struct Solved {
  pores::PoreSpace space;
  Result result;
};

/// Each is empty if it does not apply.
struct AxisTables {
  std::vector<io::Column> tortuosity, permeability, dispersion, breakthrough;
};

/// What is left of an axis for the files. The fields are in the solvers' own units.
struct AxisResults {
  int axis;
  std::optional<Solved<pores::Diffusion>> diffusion = {};
  std::optional<Solved<pores::Flow>> flow = {};
  AxisTables tables = {};
};

/// All ranks make it, and call its functions, together.
class PorousSample {
 public:
  /// Finds the porosity and the percolation. Throws InputError if the rest would not fit in memory.
  PorousSample(const PoresPlan& plan, const std::filesystem::path& file, Scan scan, const Device& device,
               const simulation::Observer& observer);

  [[nodiscard]] const report::ScanFigures& figures() const { return figures_; }
  [[nodiscard]] const std::vector<int>& axes() const { return axes_; }
  [[nodiscard]] const pores::PoreSpace& pores() const { return pores_; }
  /// The pores that percolate along any of the axes whose bits are given.
  [[nodiscard]] pores::PoreSpace connected(unsigned axes) const { return pores_.marked(percolation_.of_pore, axes); }
  /// The pores with the other phases that conduct, and the diffusivity of each voxel of a part of those.
  [[nodiscard]] std::optional<pores::PoreSpace> conductors() const;
  [[nodiscard]] Buffer<float> diffusivities(const pores::PoreSpace& space) const;
  /// What the measurements take at most on this rank, in bytes.
  [[nodiscard]] double memory() const;

  /// Returns the distribution of the pore diameters.
  std::vector<io::Column> measure_structure();
  [[nodiscard]] AxisResults measure_axis(int axis);

 private:
  void require_room(double needed) const;
  void measure_throat(int axis, report::AxisFigures& figures);
  void measure_diffusion(AxisResults& results, report::AxisFigures& figures);
  void measure_flow(AxisResults& results, report::AxisFigures& figures);
  void measure_dispersion(AxisResults& results, const Solved<pores::Flow>& flow, report::AxisFigures& figures);

  [[nodiscard]] pores::Limits limits(double tolerance, std::int64_t usual_most) const;
  [[nodiscard]] report::Response judge(const pores::Convergence& course, const char* quantity, int axis,
                                       double tolerance);
  void judge_resolution(const pores::Unresolved& shares, int axis, const report::AxisFigures& figures);
  void warn(std::string text);
  void fall_short(const std::string& text);

  const PoresPlan& plan_;
  const simulation::Observer& observer_;
  report::ScanFigures figures_;
  std::vector<int> axes_;
  Buffer<std::uint8_t> phases_;  ///< of every voxel; kept only if several conduct
  pores::PoreSpace pores_;
  pores::Percolation percolation_;
};

}  // namespace tailrace::jobs
