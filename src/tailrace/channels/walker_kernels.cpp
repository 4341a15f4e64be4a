#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "tailrace/channels/handover.hpp"
#include "tailrace/compute/dispatch.hpp"
#include "tailrace/compute/launch.hpp"

namespace tailrace::channels {
namespace {

constexpr int quanta = Walker::quanta;

/// In cells a step.
struct StoreFlow {
  Voxels faces;
  double factor;
  particles::CellFlow* flow;

  KERNEL void operator()(Cell c) const {
    particles::CellFlow cell;
    for (int side = 0; side < faces.sides; ++side)
      cell.velocity[side] = static_cast<float>((side % 2 == 0 ? -factor : factor) * faces.outflow(c.x, side));
    flow[c.x] = cell;
  }
};

/// Returns whether the walker can still move on this rank.
struct Follow {
  Travel travel;

  KERNEL int operator()(Cell each) const {
    Walker w = travel.walkers[each.x];
    if (!travel.moves(w)) return 0;
    for (int step = 0; step < travel.stretch && travel.moves(w); ++step) travel.take_step(w, each.x, travel.time_in(w));
    travel.walkers[each.x] = w;
    return travel.moves(w) ? 1 : 0;
  }
};

struct Stride {
  double time, spread, depth_spread = 0, bulge = 0;

  /// A jump resolves the narrower side of the channel, unless that would take over ten thousand steps.
  Stride(const Walk& s, double stay) {
    const double fine = std::clamp(s.depth.value_or(s.width) / 10, s.width / 40, s.width / 16);
    const auto time_for = [&](double length) { return length * length / (2 * s.diffusivity); };
    time = std::min(std::clamp(stay / 1e4, time_for(fine), time_for(s.width / 4)), stay / 200);
    time = std::max(time, stay / 2e5);
    spread = std::min(std::sqrt(2 * s.diffusivity * time), s.width);
    if (!s.depth) return;
    // A height that is held for a whole step adds to Taylor's dispersion, and a flatter profile takes that back.
    const double mixing = 21 * s.diffusivity * time / (*s.depth * *s.depth);
    depth_spread = std::min(std::sqrt(2 * s.diffusivity * time) / *s.depth, 2.0);
    bulge = std::sqrt(std::tanh(mixing) / mixing);
  }
};

/// The height below which this share of the flow passes.
double height_of(double share, double bulge) {
  double low = 0, high = 1;
  for (int i = 0; i < Walker::shift; ++i) {
    const double z = (low + high) / 2;
    (z + bulge * (z * z * (3 - 2 * z) - z) < share ? low : high) = z;
  }
  return low;
}

/// A rim through which walkers start.
struct Gate {
  std::array<int, 4> place;  ///< its surface, and its cell in the box
  int rank, cell, side;
  double flow;  ///< up to its end
};

/// Those of all ranks. They are listed surface by surface, across the channel and then through its depth.
std::vector<Gate> list_gates(const Passages& passages, const double* fluxes, bool backward) {
  const std::vector<double> outflows = passages.rim_outflows(fluxes);
  const pores::PoreView pores = passages.host_space().view();
  std::vector<Gate> gates;
  for (std::size_t r = 0; r < outflows.size(); ++r) {
    const auto [cell, side, surface] = passages.rims()[r];
    const Cell c = pores.cell(cell);
    if (const double flow = backward ? outflows[r] : -outflows[r]; flow > 0)
      gates.push_back({{surface, c.x, c.y, c.z}, passages.ranks().rank(), cell, side, flow});
  }
  gates = passages.ranks().joined(std::move(gates));
  std::ranges::sort(gates, {}, &Gate::place);
  for (std::size_t i = 1; i < gates.size(); ++i) gates[i].flow += gates[i - 1].flow;
  return gates;
}

std::vector<Walker> release(const Passages& passages, const double* fluxes, const Walk& s, double bulge) {
  const std::vector<Gate> gates = list_gates(passages, fluxes, s.backward);
  const int points = (s.count + s.company - 1) / s.company;
  random::Philox draw(s.seed, s.backward ? 1 : 0, ~0U);
  const double first_height = random::fine_uniform(draw);
  std::vector<Walker> walkers;
  walkers.reserve(s.count);
  for (int point = 0; point < points; ++point) {
    const double flow = gates.back().flow * (point + random::fine_uniform(draw)) / points;
    const auto gate = std::min(std::ranges::lower_bound(gates, flow, {}, &Gate::flow), gates.end() - 1);
    Walker w;
    if (gate->rank == passages.ranks().rank()) w.cell = gate->cell;
    for (int& x : w.at) x = static_cast<int>(draw() % quanta);
    w.at[gate->side / 2] = gate->side % 2 == 0 ? 0 : quanta - 1;
    if (s.depth)
      w.at[2] = static_cast<int>(quanta * height_of(std::fmod(first_height + point * std::numbers::phi, 1), bulge));
    for (int i = 0; i < s.company && std::ssize(walkers) < s.count; ++i)
      w.head_start = random::uniform(draw()), walkers.push_back(w);
  }
  return walkers;
}

/// Of the walkers of all ranks, whose steps take `step_time`.
std::vector<Arrival> arrivals_of(const Passages& passages, std::span<const Walker> walkers, double step_time) {
  struct Numbered {
    std::size_t number;
    Arrival arrival;
  };
  const Communicator& all = passages.ranks();
  const std::vector<int> rims = all.each(static_cast<int>(passages.rims().size()));
  const int first_rim = std::accumulate(rims.begin(), rims.begin() + all.rank(), 0);
  std::vector<Numbered> own;
  for (std::size_t i = 0; i < walkers.size(); ++i) {
    if (const Arrival a = walkers[i].arrival; a.rim >= 0) own.push_back({i, {a.time * step_time, first_rim + a.rim}});
  }
  std::vector<Arrival> arrivals(walkers.size());
  for (const Numbered& each : all.joined(std::move(own))) arrivals[each.number] = each.arrival;
  return arrivals;
}

}  // namespace

double space_time(const Passages& passages, const double* fluxes) {
  double flow = 0;
  for (const double outflow : passages.rim_outflows(fluxes)) flow += std::max(outflow, 0.0);
  return static_cast<double>(passages.total()) / passages.ranks().total(flow);
}

std::vector<Arrival> walk(const Passages& passages, const double* fluxes, const Walk& settings,
                          const std::function<bool(int)>& go_on) {
  const Device& device = passages.device();
  const double stay = space_time(passages, fluxes);
  const Stride stride(settings, stay);
  Buffer<particles::CellFlow> flow(device, passages.cells());
  for_each(device, {passages.cells()},
           StoreFlow{passages.faces(fluxes), settings.backward ? -stride.time : stride.time, flow.data()});
  Buffer<Walker> walkers(device, release(passages, fluxes, settings, stride.bulge));
  // Short stretches also keep the cells that a swarm is passing in the cache, and let a large swarm be stopped soon.
  const int longest = device.is_gpu() ? 200 : std::clamp(20'000'000 / std::max(settings.count, 1), 5, 200);
  const auto steps = static_cast<int>(stay / stride.time), stretch = std::min(steps / 40, longest);
  const Travel travel{.faces = passages.faces(),
                      .flow = flow.data(),
                      .spread = static_cast<float>(stride.spread * quanta),
                      .depth_spread = static_cast<float>(stride.depth_spread * quanta),
                      .bulge = static_cast<float>(stride.bulge),
                      .seed = settings.seed,
                      .purpose = settings.backward ? 1U : 0U,
                      .stretch = stretch,
                      .end_step = (most_space_times * steps + stretch - 1) / stretch * stretch,
                      .walkers = walkers.data()};
  Handover handover(passages, settings.count);
  for (int inside = settings.count; inside > 0 && go_on(inside);) {
    if (device.is_gpu()) {
      inside = reduce(device, {settings.count}, Follow{travel});
    } else {
      for_instructions(device,
                       [&](auto set) { inside = travel_on_cpu<decltype(set)::value>(device, travel, settings.count); });
    }
    inside = passages.ranks().total(inside + handover.exchange(travel));
  }
  return arrivals_of(passages, walkers.download(), stride.time);
}

}  // namespace tailrace::channels
