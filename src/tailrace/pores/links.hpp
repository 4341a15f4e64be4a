// The pores as a network of conductances. For files under KERNELS in CMake.
#pragma once

#include "tailrace/flow/lattice.hpp"
#include "tailrace/poisson/aggregation.hpp"
#include "tailrace/pores/space.hpp"

namespace tailrace::pores {

/// What poisson::aggregate asks of the level above. Each pore has `Count` links, in the order of the lattice: the first
/// 6 are its faces, and 18 take in its edges. Beyond a mirror the potential has the opposite sign, so it is 0 on that
/// side.
template <int Count>
struct Links {
  static constexpr bool may_leave_out = false;
  PoreView pores;
  const float* conductivities;  ///< of the ghosts too; 1 without an array

  Links(const PoreSpace& space, Edges edges, const float* of_pores)
      : pores(space.view(edges)), conductivities(of_pores) {}

  [[nodiscard]] KERNEL Extent size() const { return pores.size; }
  [[nodiscard]] KERNEL Cell block_of(int pore) const { return pores.cell(pore); }
  [[nodiscard]] KERNEL poisson::Range nodes_in(Cell c) const {
    const int pore = pores.find(c);
    return {pore, pore < 0 ? pore : pore + 1};
  }

  /// Calls `visit(step, neighbor, conductance)`.
  template <class Visit>
  KERNEL void visit_neighbors(int pore, Cell c, Visit visit) const {
    UNROLLED
    for (int i = 1; i <= Count; ++i) {
      const Neighbor next = pores.beside(c, flow::D3Q19::step(i));
      if (next.pore < 0) continue;
      float weight = Count == 6 ? 1 : static_cast<float>(6 * flow::D3Q19::weight(i));
      if (conductivities != nullptr) {
        const float own = conductivities[pore], other = conductivities[next.pore];
        weight *= 2 * (own * other) / (own + other);
      }
      visit(flow::D3Q19::step(i), next, weight);
    }
  }

  template <class Visit>
  [[nodiscard]] KERNEL double visit_links(int pore, Cell c, Visit visit) const {
    double leak = 0;
    visit_neighbors(pore, c, [&](Cell, const Neighbor& next, double weight) {
      if (next.mirrored) {
        leak += 2 * weight;
      } else if (next.pore != pore) {
        visit(next.pore, weight, next.at);
      }
    });
    return leak;
  }
};

/// poisson::aggregate, for a source whose nodes are the pores of `space`.
template <class Source>
poisson::Graph aggregate(const PoreSpace& space, const Source& source, const poisson::GroupingRules& rules) {
  return poisson::aggregate(space.device(), source,
                            {space.slabs().origin(), space.slabs().size(), space.count(), &space.halo()}, rules);
}

}  // namespace tailrace::pores
