// The unknown is what the concentration differs by from a straight fall. The effective diffusivity is the least energy
// that any such field has, so each iterate gives a bound from above, whose error is the square of the field's.
#include "tailrace/pores/diffusion.hpp"
#include "tailrace/pores/face_network.hpp"
#include "tailrace/pores/links.hpp"
#include "tailrace/pores/sum_over.hpp"

namespace tailrace::pores {
namespace {

struct Nodes {
  Links<6> links;
  const int* pore_of;
  int axis;
};

/// What the straight fall brings to each node; returns its share of that fall's energy.
struct SetSource : Nodes {
  double* source;

  KERNEL double operator()(Cell node) const {
    const int pore = pore_of[node.x];
    double net = 0, energy = 0;
    links.visit_neighbors(pore, links.block_of(pore), [&](Cell step, const Neighbor&, double weight) {
      net -= weight * step[axis];
      energy += step[axis] != 0 ? weight / 2 : 0;
    });
    source[node.x] = net;
    return energy;
  }
};

/// Returns the node's part of the flux that the straight fall along each axis does not account for.
struct Finish : Nodes {
  const double* solution;
  double level;
  float* concentration;

  KERNEL Vec3 operator()(Cell node) const {
    const int pore = pore_of[node.x], length = links.size()[axis];
    const Cell c = links.block_of(pore);
    concentration[pore] = static_cast<float>((solution[node.x] - level + length - c[axis] - 0.5) / length);
    Vec3 flux;
    links.visit_neighbors(pore, c, [&](Cell step, const Neighbor&, double weight) {
      flux = flux + weight * solution[node.x] * as_vector(step);
    });
    return flux;
  }
};

struct Total {
  const double* values;
  KERNEL double operator()(Cell c) const { return values[c.x]; }
};

}  // namespace

Diffusion diffuse(const PoreSpace& space, const float* diffusivities, int axis, bool periodic, const Limits& limits) {
  const Device& device = space.device();
  const Edges edges = edges_for(space.size(), axis, periodic);
  poisson::Network network(device, face_graph(space, edges, diffusivities));
  const Nodes nodes{{space, edges, diffusivities}, network.graph().children.data(), axis};
  const double straight = sum_over(space, SetSource{nodes, network.source()});
  const auto volume = static_cast<double>(space.size().count());

  Diffusion result;
  const auto record = [&](const poisson::Network::Progress& p) {
    const double energy = straight - p.energy, error = energy > 0 ? p.error / energy : 1;
    // The other entries of a tensor are only as good as the field.
    return result.convergence.record({p.iterations, energy / volume, periodic ? std::sqrt(error) : error}, limits);
  };
  bool stopped = false;
  const poisson::Network::Progress last = network.solve([&](const auto& p) { return !(stopped = !record(p)); });
  if (!stopped) record(last);

  result.concentration = Buffer<float>(device, space.count());
  const double level = periodic ? sum_over(space, Total{network.solution()}) / static_cast<double>(space.total()) : 0;
  result.flux = sum_over(space, Finish{nodes, network.solution(), level, result.concentration.data()}) / volume;
  result.flux[axis] = result.convergence.history.back().value;
  return result;
}

}  // namespace tailrace::pores
