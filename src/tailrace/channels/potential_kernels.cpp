#include "tailrace/channels/potential.hpp"
#include "tailrace/compute/sums.hpp"
#include "tailrace/pores/links.hpp"

namespace tailrace::channels {
namespace {

/// What poisson::aggregate asks of the level above.
struct Cells {
  static constexpr bool may_leave_out = false;
  pores::PoreView pores;
  Conduction conduction;

  [[nodiscard]] KERNEL Extent size() const { return pores.size; }
  [[nodiscard]] KERNEL Cell block_of(int cell) const { return pores.cell(cell); }
  [[nodiscard]] KERNEL poisson::Range nodes_in(Cell c) const {
    const int cell = pores.find(c);
    return {cell, cell < 0 ? cell : cell + 1};
  }

  template <class Visit>
  [[nodiscard]] KERNEL double visit_links(int cell, Cell /*block*/, Visit visit) const {
    double leak = conduction.sink;
    for (int side = 0; side < conduction.faces.sides; ++side) {
      const int next = conduction.faces.neighbor(cell, side);
      if (next < 0) leak += conduction.weight(cell, next);
      if (next >= 0 && next != cell) visit(next, conduction.weight(cell, next), pores.cell(next));
    }
    return leak;
  }
};

struct ToNodes {
  const int* cell_of;
  const double* from;
  double* to;

  KERNEL void operator()(Cell node) const { to[node.x] = from[cell_of[node.x]]; }
};

struct ToCells {
  const int* cell_of;
  const double* from;
  double* to;

  KERNEL void operator()(Cell node) const { to[cell_of[node.x]] = from[node.x]; }
};

/// Returns the sizes of that, and of the fluxes.
struct GatherDivergence {
  Voxels faces;
  double* gathered;

  KERNEL Sums operator()(Cell c) const {
    double sum = 0, size = 0;
    for (int side = 0; side < faces.sides; ++side) sum -= faces.outflow(c.x, side), size += faces.inflow(c.x, side);
    gathered[c.x] = sum;
    return {::fabs(sum), size};
  }
};

struct CorrectFluxes {
  Conduction conduction;
  const double* potential;
  double* fluxes;

  KERNEL void operator()(Cell c) const {
    fluxes[conduction.faces.face(c.x, c.y)] += conduction.outflow(potential, c.x, c.y);
  }
};

struct Average {
  Voxels faces;
  const float *velocity, *ghost_speeds;
  const std::uint8_t* follow;
  double* fluxes;

  KERNEL void operator()(Cell c) const {
    const int next = faces.neighbor(c.x, c.y);
    if (next == Voxels::wall || (next < 0 && follow[Voxels::rim(next)] == 0)) return;
    const float* u = velocity + faces.face(0, c.y / 2);
    const float beyond = next >= faces.cells ? ghost_speeds[next - faces.cells] : u[next >= 0 ? next : c.x];
    fluxes[faces.face(c.x, c.y)] = (c.y % 2 == 0 ? -0.5 : 0.5) * (double{u[c.x]} + beyond);
  }
};

}  // namespace

Potential::Potential(const Passages& passages, const Medium& medium)
    : space_(passages.space()),
      device_(passages.device()),
      cells_{passages.cells()},
      held_(device_, medium.held),
      conduction_{passages.faces(), medium.mobilities, held_.data(), medium.wall_weight, medium.sink},
      network_(device_,
               pores::aggregate(passages.space(), Cells{passages.space().view(), conduction_}, {{0, 0, 0}, 0, 1})),
      values_(device_, passages.held()),
      ghost_speeds_(device_, passages.held() - passages.cells()) {}

double Potential::solve(double tolerance) {
  const int* cell_of = network_.graph().children.data();
  for_each(device_, cells_, ToNodes{cell_of, values_.data(), network_.source()});
  const poisson::Network::Progress end = network_.solve(
      [=](const poisson::Network::Progress& p) { return p.error > tolerance * p.energy && p.iterations < 200; });
  for_each(device_, cells_, ToCells{cell_of, network_.solution(), values_.data()});
  space_.share(values_.data());
  return end.energy;
}

void Potential::project(double* fluxes, double tolerance) {
  Voxels faces = conduction_.faces;
  faces.fluxes = fluxes;
  if (space_.ranks().total(reduce(device_, cells_, GatherDivergence{faces, values_.data()})).first == 0) return;
  solve(tolerance);
  for_each(device_, {cells_.x, faces.sides}, CorrectFluxes{conduction_, values_.data(), fluxes});
}

void Potential::project_fully(double* fluxes) {
  Voxels faces = conduction_.faces;
  faces.fluxes = fluxes;
  for (int round = 0; round < 4; ++round) {
    const auto [divergence, size] =
        space_.ranks().total(reduce(device_, cells_, GatherDivergence{faces, values_.data()}));
    if (divergence <= 1e-12 * size) return;
    project(fluxes, std::max(1e-26 * (size / divergence) * (size / divergence), 1e-12));
  }
}

void Potential::average_onto_faces(const float* velocity, const std::uint8_t* follow, double* fluxes) {
  const float* across = velocity + conduction_.faces.face(0, space_.slabs().axis());
  space_.halo().start(across, ghost_speeds_.data())->finish();
  for_each(device_, {cells_.x, conduction_.faces.sides},
           Average{conduction_.faces, velocity, ghost_speeds_.data(), follow, fluxes});
}

}  // namespace tailrace::channels
