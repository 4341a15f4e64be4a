// A chip's model, and its steady flow.
#pragma once

#include "tailrace/channels/shear.hpp"
#include "tailrace/channels/steady_flow.hpp"
#include "tailrace/jobs/mixer_layout.hpp"
#include "tailrace/report/mixer_summary.hpp"
#include "tailrace/simulation/dissolved.hpp"

namespace tailrace::jobs {

/// All ranks make it, and solve, together. Its figures are the same on all, and its arrays are of the rank's own cells.
class MixerFlow {
 public:
  /// Chooses the model, and makes a first guess if there are inlets. `plan` must outlive it. Throws InputError.
  MixerFlow(const MixerPlan& plan, const ChipFile& file, const Device& device);

  /// All that is known before the flow is solved.
  void describe(report::MixerSummary& s) const;
  /// Adds the flow's figures, or why there are none.
  void solve(report::MixerSummary& s, const simulation::Observer& observer);

  [[nodiscard]] const ChipLayout& layout() const { return *layout_; }
  [[nodiscard]] const channels::Passages& passages() const { return *passages_; }
  /// Of the channels in the mean: 2 A/P in the plane, or the hydraulic diameter.
  [[nodiscard]] double width() const { return width_; }
  /// If the flow is a mean over it.
  [[nodiscard]] std::optional<double> averaged_depth() const {
    return passages_->sides() == 4 ? layout_->chip().depth : std::nullopt;
  }

  /// These follow `solve`. The arrays are on the host, in SI units.
  [[nodiscard]] simulation::Basin basin() const;
  [[nodiscard]] std::vector<double> potential() const { return start_->potential.download(); }
  std::vector<float> pressure, velocity, shear;

 private:
  void lay_out(Chip chip, int layers);
  void measure();
  void guess();
  void choose_model(const ChipFile& file);
  [[nodiscard]] channels::Circuit circuit() const;
  [[nodiscard]] double reynolds(double speed) const { return speed * diameter_ / plan_.fluid.viscosity; }
  void add_ports(report::MixerSummary& s, report::MixerSummary::Flow& flow) const;
  void add_figures(report::MixerSummary& s, const channels::SteadyFlow& solved);

  const MixerPlan& plan_;
  Device device_;
  std::unique_ptr<ChipLayout> layout_;
  std::unique_ptr<channels::Passages> passages_;
  std::unique_ptr<channels::HeleShaw> start_;
  Buffer<double> fluxes_;
  double width_ = 0, diameter_ = 0;
  std::string reason_;
};

/// Why a flow of the summary's Reynolds number is not solved; nothing if it is.
[[nodiscard]] std::optional<std::string> doubt_turbulence(const report::MixerSummary& summary);

}  // namespace tailrace::jobs
