#pragma once

#include <memory>
#include <optional>

#include "tailrace/particles/cloud.hpp"
#include "tailrace/simulation/face_flow.hpp"
#include "tailrace/simulation/schedule.hpp"

namespace tailrace::simulation {

/// A case's molecules, with the flow that carries them. All ranks make and advance it together.
class ParticleSimulation {
 public:
  /// `frozen` is the case's steady flow in this rank's slab; without it nothing carries the molecules of such a case.
  /// An unsteady flow is solved here. Throws InputError.
  ParticleSimulation(Case description, const Device& device, const FaceVelocities* frozen = nullptr);

  /// With all that was left open filled in.
  [[nodiscard]] const Case& description() const { return case_; }
  [[nodiscard]] const Domain& domain() const { return domain_; }
  [[nodiscard]] const particles::Vessel& vessel() const { return vessel_; }
  [[nodiscard]] const Schedule& schedule() const { return schedule_; }
  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] particles::Cloud& cloud() { return *cloud_; }
  /// The unsteady flow, if there is one.
  [[nodiscard]] Simulation* lattice() { return lattice_.get(); }

  /// Stops, and says where, if an unsteady flow diverges. Throws particles::Overcrowded.
  [[nodiscard]] std::optional<Vec3> advance(std::int64_t steps);

  /// Calls `visit` with each part of the state in turn.
  void visit_state(const std::function<void(NamedState)>& visit);

 private:
  Case case_;
  Device device_;
  Domain domain_;
  particles::Vessel vessel_;
  Schedule schedule_;
  std::unique_ptr<Simulation> lattice_;
  std::unique_ptr<FaceFlow> projection_;
  std::unique_ptr<particles::Cloud> cloud_;
};

}  // namespace tailrace::simulation
