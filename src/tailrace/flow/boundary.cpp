#include "tailrace/flow/boundary.hpp"

#include <cmath>

#include "tailrace/flow/state.hpp"

namespace tailrace::flow {
namespace {

/// returned = f^eq_in + ratio·(out − f^eq_out), about the equilibrium of `velocity`.
LinkRule<double> open_rule(int direction, Vec2 velocity, double ratio) {
  const State far{0, velocity};
  return {.absorbed = 1 - ratio, .source = equilibrium(opposite(direction), far) - ratio * equilibrium(direction, far)};
}

/// In a plane sound wave that leaves along `normal`, δu = c δρ. This is δf_in / δf_out in such a wave, so a side
/// that keeps the ratio matches the fluid's impedance and reflects nothing. At rest it is √3 − 2.
double outgoing_wave_ratio(int direction, Vec2 velocity, Vec2 normal) {
  constexpr double amplitude = 1e-4;
  const Vec2 swing = amplitude * std::sqrt(sound_speed_squared) * normal;
  const auto change = [&](int i) {
    return equilibrium(i, {amplitude, velocity + swing}) - equilibrium(i, {-amplitude, velocity - swing});
  };
  return change(opposite(direction)) / change(direction);
}

}  // namespace

// Linear interpolation (Bouzidi, Firdaouss & Lallemand 2001) in the one-cell form of Zhao & Yong (2017): the value
// from the next cell is the one that arrived from it a step earlier. It is second order, and works in a gap of one
// cell.
LinkRule<double> wall_rule(double distance) {
  if (distance < 0.5) return {.lagging = 1 - 2 * distance};
  return {.inward = 1 - 0.5 / distance};
}

LinkRule<double> side_rule(Boundary::Type type, int direction, Vec2 velocity, Vec2 normal) {
  switch (type) {
    case Boundary::Type::velocity: return open_rule(direction, velocity, 1);
    case Boundary::Type::outflow:
      return open_rule(direction, velocity, outgoing_wave_ratio(direction, velocity, normal));
    case Boundary::Type::equilibrium: return open_rule(direction, velocity, 0);
    default: return wall_rule(0.5);
  }
}

}  // namespace tailrace::flow
