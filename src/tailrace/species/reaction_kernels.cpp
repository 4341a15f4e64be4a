#include "tailrace/compute/launch.hpp"
#include "tailrace/species/reactor.hpp"

namespace tailrace::species {
namespace {

struct InCell {
  Network network;
  Mixture mixture;

  [[nodiscard]] KERNEL double& value(int cell, int member) const {
    const int lane = network.member_list[member].lane;
    return lane < 0 ? mixture.inert.values.cells[cell]
                    : Column{mixture.solved.values.cells + lane, mixture.solved.stride}[cell];
  }
  /// The concentration at a mass fraction of 1.
  [[nodiscard]] KERNEL double pure(int cell, int member) const {
    return mixture.density[cell] / network.member_list[member].molar_mass;
  }

  KERNEL void concentrations(int cell, double* c) const {
    for (int i = 0; i < network.members; ++i) c[i] = ::fmax(value(cell, i), 0.0) * pure(cell, i);
  }
};

struct React : InCell {
  double time;

  KERNEL int operator()(Cell at) const {
    double c[Reactor::most];
    concentrations(at.x, c);
    const bool finished = Reactor(network, mixture.temperature[at.x]).advance(c, time);
    for (int i = 0; i < network.members; ++i) value(at.x, i) = c[i] / pure(at.x, i);
    return finished ? 0 : 1;
  }
};

struct Linearize : InCell {
  double *production, *destruction;

  KERNEL void operator()(Cell at) const {
    double c[Reactor::most];
    concentrations(at.x, c);
    const Reactor reactor(network, mixture.temperature[at.x]);
    for (int i = 0; i < network.members; ++i) {
      const auto [lane, molar_mass] = network.member_list[i];
      if (lane < 0) continue;
      double made = 0, used = 0;
      for (int r = 0; r < network.reactions; ++r) {
        const double change = reactor.change(r, i);
        if (change > 0) made += change * reactor.rate(r, c);
        if (change < 0) used -= change * reactor.rate(r, c, i);
      }
      Column{production + lane, mixture.solved.stride}[at.x] = molar_mass * made;
      Column{destruction + lane, mixture.solved.stride}[at.x] = mixture.density[at.x] * used;
    }
  }
};

}  // namespace

int Chemistry::react(int cells, const Mixture& mixture, double time) const {
  return reduce(device_, {cells}, React{{network_, mixture}, time});
}

void Chemistry::linearize(int cells, const Mixture& mixture, double* production, double* destruction) const {
  for_each(device_, {cells}, Linearize{{network_, mixture}, production, destruction});
}

}  // namespace tailrace::species
