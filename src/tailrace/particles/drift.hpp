// Carries a point along the flow. Within a cell each component varies linearly between its two faces, which keeps the
// flow free of divergence, and the path is followed exactly from face to face (Pollock 1988). So a uniform cloud stays
// uniform at any time step.
#pragma once

#include "tailrace/particles/space.hpp"
#include "tailrace/random/variates.hpp"

namespace tailrace::particles {

/// The surface through which a molecule has left, and when, as a share of the step.
struct Departure {
  int surface = -1;
  float time = 0;
};

/// Along one axis, in cells and steps.
struct Course {
  /// The series below hold while the velocity changes by no more than e to this power.
  static constexpr float most_stretch = 0.5F;
  float place, velocity, gradient;

  [[nodiscard]] KERNEL float distance_after(float time) const {
    return velocity * time *
           random::polynomial(gradient * time, 1.0F, 1.0F / 2, 1.0F / 6, 1.0F / 24, 1.0F / 120, 1.0F / 720, 1.0F / 5040,
                              1.0F / 40320);
  }
  [[nodiscard]] KERNEL float time_for(float distance) const {
    const float rough = distance / mul_add(gradient, 0.5F * distance, velocity), s = 0.5F * gradient * rough;
    return rough * random::polynomial(s * s, 1.0F, 1.0F / 3, 1.0F / 5, 1.0F / 7, 1.0F / 9);
  }
};

/// As far as the cell's side, or less. Takes from `time`, and returns the side that was reached, or −1.
KERNEL int drift_in_cell(const Space& space, const CellFlow& flow, Point& p, float& time) {
  const float cell = random::from_bits((127 + space.shift) << 23),
              quantum = random::from_bits((127 - space.shift) << 23);
  std::array<Course, 3> courses{};
  float span = time;
  UNROLLED
  for (int a = 0; a < 3; ++a) {
    const int low = 2 * a;
    const float place = (static_cast<float>(p[a] - space.edge(p[a], a, false)) + 0.5F) * quantum;
    const float gradient = flow.velocity[low + 1] - flow.velocity[low];
    courses[a] = {place, mul_add(gradient, place, flow.velocity[low]), gradient};
    if (::fabsf(gradient) * span > Course::most_stretch) span = Course::most_stretch / ::fabsf(gradient);
  }
  int reached = -1;
  UNROLLED
  for (int a = 0; a < 3; ++a) {
    const int low = 2 * a;
    const float distance = courses[a].distance_after(span), end = courses[a].place + distance;
    const bool upwards = distance > 0;
    const bool leaves = upwards ? end >= 1 && flow.velocity[low + 1] > 0 : end < 0 && flow.velocity[low] < 0;
    if (!leaves) continue;
    const float arrival = courses[a].time_for((upwards ? 1.0F : 0.0F) - courses[a].place);
    span = arrival < span ? arrival : span;
    reached = low + (upwards ? 1 : 0);
  }
  UNROLLED
  for (int a = 0; a < 3; ++a) {
    const std::int32_t low = space.edge(p[a], a, false), high = space.edge(p[a], a, true);
    const std::int32_t x = p[a] + static_cast<std::int32_t>(::rintf(courses[a].distance_after(span) * cell));
    p[a] = x < low || reached == 2 * a ? low : x > high || reached == 2 * a + 1 ? high : x;
  }
  time -= span;
  return reached;
}

/// For `time`, a share of a step.
KERNEL Departure drift(const Space& space, Point& p, Origin* origin, float time) {
  // Only a point that circles a cell's edge within a few quanta gets this far; it waits for the next step.
  constexpr int most_cells = 1 << 14;
  for (int i = 0; time > 0 && i < most_cells; ++i) {
    const CellFlow flow = space.flow[space.cell_of(p)];
    const int side = drift_in_cell(space, flow, p, time);
    if (side < 0) continue;
    if (flow.walls.closed(side)) return {space.lining(flow.walls).surfaces[side], 1 - time};
    UNROLLED
    for (int a = 0; a < 3; ++a) {
      if (side / 2 == a) space.cross(p, a, side % 2 == 1, origin);
    }
  }
  return {};
}

}  // namespace tailrace::particles
