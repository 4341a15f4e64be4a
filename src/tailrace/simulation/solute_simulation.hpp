#pragma once

#include "tailrace/channels/potential.hpp"
#include "tailrace/simulation/solute_recorder.hpp"

namespace tailrace::simulation {

/// A case's species that are fields, with the flow that carries them. All ranks make and step it together.
class SoluteSimulation {
 public:
  /// An unsteady flow is solved here. A steady one rests until `take_flow`. Throws InputError.
  SoluteSimulation(Case description, const Device& device);

  [[nodiscard]] const Case& description() const { return case_; }
  /// Those of a flow that is stepped with the species include the geometry's.
  [[nodiscard]] const std::vector<std::string>& warnings() const {
    return lattice_ ? lattice_->warnings() : domain().warnings;
  }
  [[nodiscard]] const Domain& domain() const { return domain_; }
  [[nodiscard]] Dissolved& dissolved() { return dissolved_; }
  [[nodiscard]] bool is_steady() const { return case_.time.end == Case::Time::End::steady; }
  [[nodiscard]] const std::vector<geometry::Sampler>& probes() const { return probes_; }

  /// The present flow of a simulation on the same domain.
  void take_flow(Simulation& flow, double time);
  /// Makes the choices that the case leaves open, once the flow is there. A flow that is not may go at `speed`.
  [[nodiscard]] Schedule schedule(double speed = 0);
  /// One step. Stops, and says where, if an unsteady flow diverges.
  [[nodiscard]] std::optional<Vec3> advance(double time);

  [[nodiscard]] std::vector<io::FieldSource> flow_fields() const;
  void visit_state(const std::function<void(NamedState)>& visit);

 private:
  void match_inflows(const std::vector<report::PortFlow>& ports);

  Case case_;
  Domain domain_;
  std::vector<Surface> surfaces_;  ///< the ports, and then the solids
  channels::Passages passages_;
  Buffer<double> fluxes_;
  Dissolved dissolved_;
  std::vector<geometry::Sampler> probes_;
  Buffer<float> velocity_;
  Buffer<float> component_;    ///< of the velocity, over the whole slab
  Buffer<std::uint8_t> open_;  ///< for each rim
  std::unique_ptr<channels::Potential> potential_;
  std::unique_ptr<Simulation> lattice_;
};

}  // namespace tailrace::simulation
