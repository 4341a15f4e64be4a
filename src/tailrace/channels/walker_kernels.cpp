#include <cmath>
#include <numbers>

#include "tailrace/channels/travel.hpp"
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

/// Returns whether the walker is still inside.
struct Follow {
  Travel travel;

  KERNEL int operator()(Cell each) const {
    Walker w = travel.walkers[each.x];
    for (int step = travel.first_step; step < travel.end_step && w.arrival.rim < 0; ++step) {
      float time = travel.time_in(w, step);
      for (int i = 0; time > 0 && i < Travel::most_cells; ++i) travel.drift(w, step, time);
      if (w.arrival.rim < 0) travel.diffuse(w, each.x, step);
    }
    travel.walkers[each.x] = w;
    return w.arrival.rim < 0 ? 1 : 0;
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

/// The rims through which they start, with the flow up to the end of each. They are listed surface by surface, across
/// the channel and then through its depth.
std::vector<std::pair<double, int>> list_gates(const Passages& passages, const double* fluxes, bool backward) {
  const std::vector<double> outflows = passages.rim_outflows(fluxes);
  std::vector<std::pair<double, int>> gates;
  for (int r = 0; r < std::ssize(outflows); ++r) {
    if (const double flow = backward ? outflows[r] : -outflows[r]; flow > 0) gates.emplace_back(flow, r);
  }
  const pores::PoreView pores = passages.host_space().view();
  const auto place = [&](const std::pair<double, int>& gate) {
    const Passages::Rim& rim = passages.rims()[gate.second];
    const Cell c = pores.cell(rim.cell);
    return std::array{rim.surface, c.x, c.y, c.z};
  };
  std::ranges::sort(gates, {}, place);
  for (std::size_t i = 1; i < gates.size(); ++i) gates[i].first += gates[i - 1].first;
  return gates;
}

std::vector<Walker> release(const Passages& passages, const double* fluxes, const Walk& s, double bulge) {
  const std::vector<std::pair<double, int>> gates = list_gates(passages, fluxes, s.backward);
  const int points = (s.count + s.company - 1) / s.company;
  random::Philox draw(s.seed, s.backward ? 1 : 0, ~0U);
  const double first_height = random::fine_uniform(draw);
  std::vector<Walker> walkers;
  walkers.reserve(s.count);
  for (int point = 0; point < points; ++point) {
    const double flow = gates.back().first * (point + random::fine_uniform(draw)) / points;
    const auto gate = std::min(std::ranges::lower_bound(gates, std::pair{flow, 0}), gates.end() - 1);
    const Passages::Rim& rim = passages.rims()[gate->second];
    Walker w{rim.cell, {}, 0, {}};
    for (int& x : w.at) x = static_cast<int>(draw() % quanta);
    w.at[rim.side / 2] = rim.side % 2 == 0 ? 0 : quanta - 1;
    if (s.depth)
      w.at[2] = static_cast<int>(quanta * height_of(std::fmod(first_height + point * std::numbers::phi, 1), bulge));
    for (int i = 0; i < s.company && std::ssize(walkers) < s.count; ++i)
      w.head_start = random::uniform(draw()), walkers.push_back(w);
  }
  return walkers;
}

}  // namespace

double space_time(const Passages& passages, const double* fluxes) {
  double flow = 0;
  for (const double outflow : passages.rim_outflows(fluxes)) flow += std::max(outflow, 0.0);
  return passages.cells() / flow;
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
  Travel travel{.faces = passages.faces(),
                .flow = flow.data(),
                .spread = static_cast<float>(stride.spread * quanta),
                .depth_spread = static_cast<float>(stride.depth_spread * quanta),
                .bulge = static_cast<float>(stride.bulge),
                .seed = settings.seed,
                .purpose = settings.backward ? 1U : 0U,
                .first_step = 0,
                .end_step = 0,
                .walkers = walkers.data()};
  // Short stretches also keep the cells that a swarm is passing in the cache, and let a large swarm be stopped soon.
  const int longest = device.is_gpu() ? 200 : std::clamp(20'000'000 / std::max(settings.count, 1), 5, 200);
  const auto steps = static_cast<int>(stay / stride.time), stretch = std::min(steps / 40, longest);
  for (int inside = settings.count; inside > 0 && travel.end_step < most_space_times * steps && go_on(inside);) {
    travel.first_step = travel.end_step, travel.end_step += stretch;
    if (device.is_gpu()) {
      inside = reduce(device, {settings.count}, Follow{travel});
    } else {
      for_instructions(device,
                       [&](auto set) { inside = travel_on_cpu<decltype(set)::value>(device, travel, settings.count); });
    }
  }
  std::vector<Arrival> arrivals;
  arrivals.reserve(walkers.size());
  for (const Walker& w : walkers.download()) arrivals.push_back({w.arrival.time * stride.time, w.arrival.rim});
  return arrivals;
}

}  // namespace tailrace::channels
