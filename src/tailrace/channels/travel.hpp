// A step is a drift and then a reflected jump along each axis. Both keep a uniform cloud uniform, so the mean residence
// time is exact at any length of step.
// A walker that enters a ghost stops in mid-step, and the ghost's rank takes up that step where it stopped.
#pragma once

#include "tailrace/channels/walkers.hpp"
#include "tailrace/particles/motion.hpp"

namespace tailrace::channels {

struct Walker {
  static constexpr int shift = 24, quanta = 1 << shift;  ///< in a cell
  static constexpr int elsewhere = -1;                   ///< the cell of one that another rank has

  /// What is left of a step.
  struct Rest {
    static constexpr int drifting = -1;
    int axis = drifting;  ///< of the jump that is under way
    float time = 0;       ///< of the drift
    std::int64_t to = 0;  ///< where the jump ends, from the cell that it has reached
  };

  int cell = elsewhere;
  particles::Point at = {};  ///< within the cell; in a plane, z runs from the floor to the ceiling
  float head_start = 0;      ///< the share of the first step that passes before it enters
  int step = 0;
  int handovers = 0;     ///< in this step
  Arrival arrival = {};  ///< in steps
  Rest rest = {};
};

struct Travel {
  /// Only a point that circles an edge of a cell gets this far in a step; it waits for the next.
  static constexpr int most_cells = 1 << 14, most_handovers = 1 << 8;

  Voxels faces;
  const particles::CellFlow* flow;
  float spread, depth_spread;  ///< √(2 D Δt), in quanta of a cell and of the depth
  float bulge;                 ///< of the profile over the depth: 1 is the parabola, and 0 is flat
  std::uint64_t seed;
  std::uint32_t purpose;
  int stretch, end_step;  ///< the steps that a walker takes at a time, and in all
  Walker* walkers;        ///< every rank has a place for each

  /// Whether it is in one of this rank's own cells, and has not left through a rim.
  [[nodiscard]] KERNEL bool holds(const Walker& w) const {
    return static_cast<unsigned>(w.cell) < static_cast<unsigned>(faces.cells) && w.arrival.rim < 0;
  }
  [[nodiscard]] KERNEL bool moves(const Walker& w) const { return holds(w) && w.step < end_step; }

  /// How long it drifts in a step, at the mean speed over the depth.
  [[nodiscard]] KERNEL float time_in(const Walker& w) const { return speed(w) * (w.step == 0 ? 1 - w.head_start : 1); }

  /// As far as the cell's side, or less. Takes from `time`.
  KERNEL void drift(Walker& w, float& time) const {
    constexpr particles::Space one_cell{.shift = Walker::shift, .length = {quanta, quanta, quanta}, .cells = {1}};
    const int side = particles::drift_in_cell(one_cell, flow[w.cell], w.at, time);
    if (side < 0) return;
    const int next = faces.neighbor(w.cell, side);
    if (next < 0) {
      w.arrival = {w.step + 1.0 - time / speed(w) - w.head_start, Voxels::rim(next)}, time = 0;
      return;
    }
    w.cell = next;
    UNROLLED
    for (int a = 0; a < 3; ++a) w.at[a] ^= side / 2 == a ? quanta - 1 : 0;
    if (next >= faces.cells) w.rest = {Walker::Rest::drifting, time, 0}, time = 0;
  }

  /// Ends a step with its jumps.
  KERNEL void diffuse(Walker& w, int number, int first_axis = 0) const {
    const std::array<float, 3> kick = particles::kick(random::philox(seed, number, w.step, purpose), 3);
    UNROLLED
    for (int a = 0; a < 3; ++a) {
      const float distance = kick[a] * (2 * a < faces.sides ? spread : depth_spread);
      if (a >= first_axis && !jump(w, a, w.at[a] + static_cast<std::int64_t>(distance))) return;
    }
    ++w.step, w.handovers = 0;
  }

  /// Drifts for `time`, and ends the step.
  KERNEL void take_step(Walker& w, int number, float time) const {
    for (int i = 0; time > 0 && i < most_cells; ++i) drift(w, time);
    if (holds(w)) diffuse(w, number);
  }

  /// Takes the rest of the step in which it has come from another rank.
  KERNEL void resume(Walker& w, int number) const {
    const Walker::Rest rest = w.rest;
    if (rest.axis == Walker::Rest::drifting)
      return take_step(w, number, ++w.handovers < most_handovers ? rest.time : 0);
    if (jump(w, rest.axis, rest.to)) diffuse(w, number, rest.axis + 1);
  }

 private:
  static constexpr int quanta = Walker::quanta;

  [[nodiscard]] KERNEL float speed(const Walker& w) const {
    const float height = (static_cast<float>(w.at[2]) + 0.5F) / quanta;
    return 1 + bulge * (6 * height * (1 - height) - 1);
  }

  /// Returns false if it stops in a ghost.
  [[nodiscard]] KERNEL bool jump(Walker& w, int axis, std::int64_t to) const {
    while (to < 0 || to >= quanta) {
      const int side = 2 * axis + (to > 0 ? 1 : 0), next = side < faces.sides ? faces.neighbor(w.cell, side) : -1;
      to += to > 0 ? -quanta : quanta;
      next >= 0 ? void(w.cell = next) : void(to = quanta - 1 - to);
      if (next < faces.cells) continue;
      w.rest = {axis, 0, to};
      return false;
    }
    w.at[axis] = static_cast<int>(to);
    return true;
  }
};

/// Returns how many of the `count` walkers can still move on this rank.
template <InstructionSet Set>
int travel_on_cpu(const Device& device, const Travel& travel, int count);

}  // namespace tailrace::channels
