#include "tailrace/compute/sums.hpp"
#include "tailrace/compute/uneven.hpp"
#include "tailrace/species/reactor.hpp"
#include "tailrace/species/voxels/overlap.hpp"
#include "tailrace/species/voxels/stepping.hpp"

namespace tailrace::species {
namespace {

struct Pace {
  Family family;

  KERNEL Largest<double> operator()(Cell c) const {
    const Solute solute = family.solute(c.y);
    const Solute::Exchange exchange = solute.exchange(c.x);
    double sum = exchange.with_cells + exchange.with_rims;
    for (int side = 0; side < family.faces.sides; ++side) sum += steepest_rise * family.faces.inflow(c.x, side);
    for (const Kinetics* k = family.kinetics; k < family.kinetics + family.reactions; ++k)
      sum += k->film > 0 ? k->extent(c.x) * solute.diffusivity / k->film : 0;
    return {sum};
  }
};

/// to = kept · to + (1 − kept) · an Euler step from the family's values.
template <int Room>
struct Stage {
  Family family;
  double step, kept;
  double* to;

  template <class Others>
  KERNEL void operator()(Cell cell, const Others& ghosts) const {
    const int n = members_of<Room>(family.members);
    double c[Room]{}, gains[Room]{};
    for (int i = 0; i < n; ++i)
      c[i] = family.values[family.at(i, cell.x)], gains[i] = family.solute(i).gain(cell.x, ghosts.of(i));
    for (const Kinetics* k = family.kinetics; k < family.kinetics + family.reactions; ++k) {
      if (k->film == 0 || k->extent(cell.x) == 0) continue;
      const double rate = k->rate(cell.x, c, family.diffusivities.data());
      k->visit_changes([&](int i, double sign) { gains[i] += sign * rate; });
    }
    for (int i = 0; i < n; ++i) {
      double& value = to[family.at(i, cell.x)];
      const double next = kept * value + (1 - kept) * (c[i] + step * gains[i]);
      value = ::fabs(next) < 1e-100 ? 0 : next;  // a front's far tail would else crawl through subnormal numbers
    }
  }
};

struct Feed {
  Family family;
  double time;

  KERNEL void operator()(Cell c) const {
    const double loss = family.loss[family.at(c.y, c.x)];
    family.values[family.at(c.y, c.x)] += family.supply(c.y, c.x) * (loss > 0 ? -::expm1(-loss * time) / loss : time);
  }
};

struct ReactInVoxels {
  Family family;
  Network network;
  double time;

  KERNEL int operator()(Cell cell) const {
    double c[Reactor::most]{};
    for (int i = 0; i < network.members; ++i) c[i] = family.values[family.at(network.member_list[i].lane, cell.x)];
    const bool finished = Reactor(network, 1).advance(c, time);
    for (int i = 0; i < network.members; ++i) family.values[family.at(network.member_list[i].lane, cell.x)] = c[i];
    return finished ? 0 : 1;
  }
};

struct Production {
  Family family;
  int member;

  KERNEL double operator()(Cell cell) const {
    double c[Family::most_members]{}, sum = family.supply(member, cell.x);
    family.read(cell.x, c);
    for (const Kinetics* k = family.kinetics; k < family.kinetics + family.reactions; ++k) {
      const double rate = k->rate(cell.x, c, family.diffusivities.data());
      k->visit_changes([&](int i, double sign) { sum += i == member ? sign * rate : 0; });
    }
    return sum;
  }
};

struct Clip {
  double* values;
  double least, most;

  KERNEL void operator()(Cell c) const {
    values[c.x] = values[c.x] < least ? least : values[c.x] > most ? most : values[c.x];
  }
};

}  // namespace

double pace_of(const Device& device, const Family& family) {
  return reduce(device, {family.faces.cells, family.members}, Pace{family}).value;
}

void transport(const Device& device, const Family& family, Fringe& fringe, double step, double* scratch) {
  Family predicted = family;
  predicted.values = scratch;
  with_room_for(family.members, [&](auto room) {
    for_each_with_ghosts(device, fringe, Stage<decltype(room)::value>{family, step, 0, scratch});
    for_each_with_ghosts(device, fringe, Stage<decltype(room)::value>{predicted, step, 0.5, family.values});
  });
}

int react(const Device& device, const Family& family, const Network* fluid, double time) {
  if (family.feed != nullptr) for_each(device, {family.faces.cells, family.members}, Feed{family, time});
  return fluid != nullptr ? count_unevenly(device, family.faces.cells, ReactInVoxels{family, *fluid, time}) : 0;
}

double production(const Device& device, const Family& family, int member) {
  if (family.reactions == 0 && family.feed == nullptr) return 0;
  return reduce(device, {family.faces.cells}, Production{family, member});
}

void clip(const Device& device, const Family& family, int member, double least, double most) {
  for_each(device, {family.faces.cells}, Clip{family.values + family.at(member, 0), least, most});
}

}  // namespace tailrace::species
