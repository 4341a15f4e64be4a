#include "tailrace/pores/darcy.hpp"
#include "tailrace/pores/links.hpp"

namespace tailrace::pores {
namespace {

/// A channel's permeability is about the mean square of the distance from its walls. Too high a guess only slows the
/// solve, and one far too low makes it overshoot.
struct SetMobility {
  const int* squares;
  float scale;
  float* mobilities;

  KERNEL void operator()(Cell c) const {
    const float distance = ::sqrtf(static_cast<float>(squares[c.x])) - 0.5F;
    mobilities[c.x] = scale * distance * distance;
  }
};

struct Gather {
  poisson::GraphView graph;
  const float* values;
  double* sums;

  KERNEL void operator()(Cell c) const {
    const poisson::Range children = graph.children_of(c.x);
    double sum = 0;
    for (int k = children.begin; k < children.end; ++k) sum += values[graph.children[k]];
    sums[c.x] = sum;
  }
};

struct WriteDensities {
  poisson::GraphView graph;
  const double* pressures;
  double factor;
  float* densities;

  KERNEL void operator()(Cell c) const {
    const poisson::Range children = graph.children_of(c.x);
    for (int k = children.begin; k < children.end; ++k)
      densities[graph.children[k]] = static_cast<float>(factor * pressures[c.x]);
  }
};

/// What the force alone would bring to each group. Their pressures act across one voxel but lie two apart.
struct Drive {
  poisson::GraphView graph;
  Links<18> links;
  int axis;
  double* sums;

  KERNEL void operator()(Cell c) const {
    const poisson::Range children = graph.children_of(c.x);
    double sum = 0;
    for (int k = children.begin; k < children.end; ++k) {
      const int pore = graph.children[k];
      links.visit_neighbors(pore, links.block_of(pore),
                            [&](Cell step, const Neighbor&, double weight) { sum -= 2 * weight * step[axis]; });
    }
    sums[c.x] = sum;
  }
};

poisson::Network network_of(const PoreSpace& space, Edges edges, int axis, const Distances& distances,
                            double viscosity) {
  const Device& device = space.device();
  Buffer<float> mobilities(device, space.held());
  for_each(device, {space.held()},
           SetMobility{distances.squares.data(), static_cast<float>(1 / viscosity), mobilities.data()});
  const Links<18> links(space, edges, mobilities.data());
  poisson::Network network(device, aggregate(space, links, {{1, 1, 1}, 0.2F, 12}));
  for_each(device, {network.graph().nodes}, Drive{network.graph(), links, axis, network.source()});
  return network;
}

}  // namespace

PressureCorrection::PressureCorrection(const PoreSpace& space, Edges edges, int axis, const Distances& distances,
                                       double viscosity)
    : device_(space.device()), network_(network_of(space, edges, axis, distances, viscosity)) {}

void PressureCorrection::guess(float* densities) { solve_into(densities, 1, 1e-4); }

double PressureCorrection::solve(float* values, double share) {
  const poisson::Graph& graph = network_.graph();
  for_each(device_, {graph.nodes}, Gather{graph, values, network_.source()});
  return solve_into(values, share, 1e-2);
}

double PressureCorrection::solve_into(float* densities, double share, double tolerance) {
  const auto go_on = [=](const poisson::Network::Progress& p) {
    return p.error > tolerance * p.energy && p.iterations < 30;
  };
  const double power = network_.solve(go_on).energy;
  const poisson::Graph& graph = network_.graph();
  for_each(device_, {graph.nodes},
           WriteDensities{graph, network_.solution(), share / flow::sound_speed_squared, densities});
  return power;
}

}  // namespace tailrace::pores
