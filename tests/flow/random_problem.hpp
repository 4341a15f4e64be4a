#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <string>

#include "tailrace/flow/solver.hpp"

namespace tailrace::test {

using Type = flow::Boundary::Type;

inline constexpr std::array precisions{Precision::float16, Precision::float32, Precision::float64};

struct Problem {
  geometry::Voxels voxels;
  flow::Settings settings;
};

/// Turning balls, slivers thinner than a cell and staircase blocks; any sides; perhaps a force; a sponge and an uneven
/// start.
inline Problem random_problem_in(const Slabs& slabs, int dimensions, unsigned seed, int bodies) {
  const Extent n = slabs.whole();
  std::mt19937 random(seed);
  const auto uniform = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  Problem p{geometry::Voxels({n, 1, {}, dimensions}, slabs, 1), {}};
  const double depth = dimensions == 3 ? 1 : 0;
  for (int body = 0; body < bodies; ++body) {
    const Vec3 at{uniform(0, n.x), uniform(0, n.y), depth * uniform(0, n.z)};
    const Vec3 half = Vec3{uniform(1, 6), uniform(1, 6), uniform(1, 6)} / (1 + depth);
    geometry::Motion motion =
        geometry::Motion::turning({depth * uniform(0, 90), depth * uniform(0, 90), uniform(0, 90)});
    motion.shift = at;
    if (body % 3 == 0) p.voxels.add(geometry::sphere(at, half.x));
    if (body % 3 == 1) p.voxels.add(moved(geometry::box({{0, 0, -half.z}, {2 * half.x, 0.2, half.z}}), motion));
    if (body % 3 == 2) p.voxels.add(geometry::box({at - 0.5 * half, at + 0.5 * half}), geometry::Walls::staircase);
    if (body % 6 == 0) p.settings.sliding[body] = [=](Vec3 x) { return cross({0, 0, 1e-3}, x - at); };
  }
  constexpr std::array types{Type::wall,     Type::slip,    Type::slip,       Type::velocity,
                             Type::pressure, Type::outflow, Type::equilibrium};
  const auto any_boundary = [&] {
    flow::Boundary b{types[random() % types.size()]};
    if (random() % 2 == 0)
      b.velocity = [=](Vec3 at, double) { return 0.002 * Vec3{std::cos(at.y), std::sin(at.x), depth}; };
    b.excess_density = [](Vec3 at, double) { return 0.003 * std::sin(at.x + at.y); };
    return b;
  };
  for (int s = 0; s < 2 * dimensions; s += 2) {
    const bool periodic = random() % 4 == 0;
    for (const int end : {s, s + 1}) {
      p.settings.sides[end] = periodic ? flow::Boundary{Type::periodic} : any_boundary();
      p.settings.ports[std::string(side::names[end]) + '2'] = any_boundary();
    }
  }
  if (random() % 3 == 0) p.settings.force = [=](double) { return 1e-5 * Vec3{2, -1, depth}; };
  const double sponge = uniform(0, 1.5 * n.x), phase = uniform(0, 6);
  p.settings.viscosity = [=](double x) { return 0.05 + 0.2 * std::max(x - sponge, 0.0) / n.x; };
  p.settings.initial = [=](Vec3 at) {
    return flow::State{
        0.02 * std::sin(1.3 * at.x + 0.7 * at.y + at.z + phase),
        0.04 * Vec3{std::cos(0.9 * at.y + phase), std::sin(0.4 * at.x * at.y), depth * std::sin(at.x - at.z)}};
  };
  return p;
}

inline Problem random_problem(Extent n, int dimensions, unsigned seed, int bodies) {
  return random_problem_in(Slabs(n), dimensions, seed, bodies);
}

/// Makes the open sides and the force change during the run.
inline void set_in_motion(flow::Settings& settings) {
  for (flow::Boundary& b : settings.sides) {
    if (b.type == Type::outflow) {
      b.adapts_for = 96;
      b.excess_density = [](Vec3, double) { return 0.001; };
    } else if (b.cuts_links()) {
      b.varies = true;
      b.velocity = [](Vec3 at, double time) { return Vec3{0.002 * std::cos(at.y + time / 9), 0.001}; };
    }
  }
  settings.force = [](double time) { return Vec3{1e-5 * std::sin(time / 7)}; };
  settings.force_varies = true;
}

}  // namespace tailrace::test
