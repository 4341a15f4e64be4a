#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tailrace/grid/face_velocities.hpp"
#include "tailrace/simulation/face_flow_cells.hpp"
#include "tailrace/simulation/simulation.hpp"

namespace tailrace::simulation {

/// Makes of a lattice's velocities, which lie at the centres, a flow through the faces in which no cell gains or loses
/// anything. The means of neighbouring centres are corrected by the gradient of a potential, which `poisson` finds.
/// All ranks call its functions, and each gets the faces of its slab.
class FaceFlow {
 public:
  /// `domain` must outlive it.
  explicit FaceFlow(const Domain& domain);

  /// The present flow of a simulation on the same domain.
  [[nodiscard]] FaceVelocities project(Simulation& simulation) const;

 private:
  static constexpr int still = FlowCells::still;

  /// `centers` holds each component as an array of FlowCells, and `inflows` the flow rate into each opening.
  [[nodiscard]] FaceVelocities project(const Device& device, std::span<const std::vector<float>> centers,
                                       std::span<const double> inflows, double time) const;
  void set_ports(FaceVelocities& faces, std::span<const std::vector<float>> centers, std::span<const double> inflows,
                 double time) const;
  /// Calls `visit` with each face that carries fluid, the cells below and above it, and its axis; and stores what it
  /// returns for that face.
  template <class Visit>
  void update_faces(FaceVelocities& faces, Visit visit) const;

  const Domain& domain_;
  Grid grid_;
  FlowCells cells_;
};

}  // namespace tailrace::simulation
