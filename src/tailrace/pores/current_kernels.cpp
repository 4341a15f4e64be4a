// The velocities of the pores are averaged onto their faces, and the gradient of a potential takes away the divergence.
#include "tailrace/compute/launch.hpp"
#include "tailrace/pores/face_network.hpp"
#include "tailrace/pores/swarm.hpp"

namespace tailrace::pores {
namespace {

struct Faces {
  PoreView pores;
  const int* pore_of;  ///< each node
  particles::CellFlow* faces;
};

/// Returns the squares of the velocities.
struct Average : Faces {
  PoreView of_flow;
  PerAxis<const float*> velocity;
  double* gathering;

  KERNEL double operator()(Cell node) const {
    const Cell c = pores.cell(pore_of[node.x]);
    const int own = of_flow.find(c);
    particles::CellFlow cell;
    double net = 0, squares = 0;
    UNROLLED
    for (int side = 0; side < 6; ++side) {
      const Neighbor next = pores.beside(c, side::outward(side));
      if (next.pore < 0) {
        cell.walls.bits |= 1U << side;
        continue;
      }
      const float u = cell.velocity[side] = (velocity[side / 2][own] + velocity[side / 2][of_flow.find(next.at)]) / 2;
      net += side % 2 == 0 ? u : -u, squares += 1.0 * u * u;
    }
    faces[pore_of[node.x]] = cell, gathering[node.x] = net;
    return squares;
  }
};

struct OrderByPore : Faces {
  const double* of_nodes;
  double* of_pores;

  KERNEL void operator()(Cell node) const { of_pores[pore_of[node.x]] = of_nodes[node.x]; }
};

/// Returns the pore's mean velocity.
struct Correct : Faces {
  const double* potential;

  KERNEL Vec3 operator()(Cell each) const {
    const Cell c = pores.cell(each.x);
    Vec3 mean;
    UNROLLED
    for (int side = 0; side < 6; ++side) {
      const Neighbor next = pores.beside(c, side::outward(side));
      if (next.pore < 0) continue;
      const double outwards = potential[each.x] - (next.mirrored ? -1 : 1) * potential[next.pore];
      float& u = faces[each.x].velocity[side];
      u += static_cast<float>(side % 2 == 0 ? -outwards : outwards);
      mean[side / 2] += u / 2;
    }
    return mean;
  }
};

/// Gives zeros for an end that is another rank's.
struct ReadEnds {
  PoreView pores;
  const particles::CellFlow* faces;
  int axis;
  View<Facing> places;

  [[nodiscard]] KERNEL int own_pore(Cell c) const { return pores.rows.owns(c) ? pores.find(c) : -1; }

  KERNEL void operator()(Cell c) const {
    const int inlet = own_pore(in_layer(c, axis, 0)), outlet = own_pore(in_layer(c, axis, pores.size[axis] - 1));
    const int side = 2 * axis;
    places[c] = {inlet >= 0, outlet >= 0, inlet < 0 ? 0 : faces[inlet].velocity[side],
                 outlet < 0 ? 0 : faces[outlet].velocity[side + 1]};
  }
};

Facing merge_ends(const Facing& a, const Facing& b) {
  return {a.inlet || b.inlet, a.outlet || b.outlet, a.inflow + b.inflow, a.outflow + b.outflow};
}

}  // namespace

Current::Current(const PoreSpace& space, const PoreSpace& of_flow, const Flow& flow, int axis, bool periodic)
    : pores(space), along(axis), edges(edges_for(space.size(), axis, periodic)), faces(space.device(), space.count()) {
  const Device& device = space.device();
  const Extent all{space.count()};
  poisson::Network network(device, face_graph(space, edges, nullptr));
  const Faces common{space.view(edges), network.graph().children.data(), faces.data()};
  const Average average{common,
                        of_flow.view(),
                        {flow.velocity[0].data(), flow.velocity[1].data(), flow.velocity[2].data()},
                        network.source()};
  const double squares = space.ranks().total(reduce(device, all, average));
  network.solve([&](const poisson::Network::Progress& p) { return p.error > 1e-12 * squares && p.iterations < 200; });
  Buffer<double> potential(device, space.held());
  for_each(device, all, OrderByPore{common, network.solution(), potential.data()});
  space.share(potential.data());
  const Vec3 sum =
      space.ranks().total(reduce(device, all, Correct{common, potential.data()})) / static_cast<double>(space.total());
  // Across the axis, mirror images cancel.
  mean = periodic ? sum : sum[axis] * as_vector(unit(axis));
  list_openings();
}

void Current::list_openings() {
  const Device& device = pores.device();
  const Extent plane = across(pores.size(), along);
  places = Buffer<Facing>(device, plane.count());
  for_each(device, plane, ReadEnds{pores.view(), faces.data(), along, {places.data(), plane}});
  const std::vector<Facing> ends = pores.ranks().joined(pores.ranks().merged(places.download(), merge_ends));
  copy(device, places.data(), ends.data(), ends.size());
  const auto list = [&](auto weight_of) {
    std::vector<Openings::Entry> entries;
    double total = 0;
    for (int place = 0; place < std::ssize(ends); ++place) {
      if (const double weight = weight_of(ends[place]); weight > 0) entries.push_back({place, total += weight});
    }
    return Buffer<Openings::Entry>(device, entries);
  };
  inflows = list([](const Facing& at) { return at.inflow; });
  short_of_flow = list([](const Facing& at) { return at.inflow - at.outflow; });
  lone_inlets = list([](const Facing& at) { return at.inlet && !at.outlet ? 1 : 0; });
  lone_outlets = list([](const Facing& at) { return at.outlet && !at.inlet ? 1 : 0; });
}

}  // namespace tailrace::pores
