#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tailrace/grid/face_velocities.hpp"
#include "tailrace/simulation/simulation.hpp"

namespace tailrace::simulation {

/// Makes of a lattice's velocities, which lie at the centres, a flow through the faces in which no cell gains or loses
/// anything. The means of neighbouring centres are corrected by the gradient of a potential, which `poisson` finds.
class FaceFlow {
 public:
  /// `domain` must outlive it.
  explicit FaceFlow(const Domain& domain);

  /// The present flow of a simulation on the same domain.
  [[nodiscard]] FaceVelocities project(Simulation& simulation) const;

 private:
  static constexpr int still = -1;

  /// `centers` holds each component on the host, and `inflows` the flow rate into each opening.
  [[nodiscard]] FaceVelocities project(const Device& device, std::span<const std::vector<float>> centers,
                                       std::span<const double> inflows, double time) const;
  /// Of a cell that fluid flows through, beyond one side; `still` if that face carries nothing or is a port.
  [[nodiscard]] std::int64_t neighbor(Cell c, int side) const;
  void find_still_cells();
  void number_regions();
  void set_ports(FaceVelocities& faces, std::span<const std::vector<float>> centers, std::span<const double> inflows,
                 double time) const;
  /// Calls `visit` with each face that carries fluid, the cells below and above it, and its axis; and stores what it
  /// returns for that face.
  template <class Visit>
  void update_faces(FaceVelocities& faces, Visit visit) const;

  const Domain& domain_;
  Grid grid_;
  std::vector<int> regions_;  ///< of each cell: a number that those share which faces join, or `still`
  int region_count_ = 0;
};

}  // namespace tailrace::simulation
