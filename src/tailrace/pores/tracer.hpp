// A Brownian particle in a sample that goes on without end: repeated, and mirrored at sides that are sealed.
#pragma once

#include "tailrace/particles/motion.hpp"
#include "tailrace/pores/seam.hpp"

namespace tailrace::pores {

/// How far a step has come. The drift is first, and then a walk along each axis.
struct Stage {
  int axis = -1;   ///< of the walk
  int to = 0;      ///< where that ends, from the corner of the present cell
  float time = 1;  ///< that is left of the drift
  int cells = 0;   ///< through which that has led
  int throws = 0;  ///< of the dice at the seam
};

/// It stays within the sample, and counts the copies that it has passed into.
struct Tracer {
  static constexpr int shift = 24, quanta = 1 << shift;
  int id, pore;
  Cell cell, copy;
  Vec3 jumped;          ///< what being moved at the seam has taken from its position
  particles::Point at;  ///< within the cell
  int arrival;          ///< the step in which it has first passed the far end, or 0
  int step;             ///< those that are complete
  Stage stage;          ///< at which it has entered a pore of another rank

  [[nodiscard]] KERNEL bool mirrored(const PoreView& pores, int axis) const {
    return pores.edges[axis] == Edge::solid && (copy[axis] & 1) != 0;
  }

  [[nodiscard]] KERNEL Vec3 position(const PoreView& pores) const {
    Vec3 p;
    UNROLLED
    for (int a = 0; a < 3; ++a) {
      const double inside = cell[a] + (at[a] + 0.5) / quanta, length = pores.size[a];
      p[a] = jumped[a] + copy[a] * length + (mirrored(pores, a) ? length - inside : inside);
    }
    return p;
  }
};

/// A tracer stops in mid-step at a pore of another rank, which then completes that step as this one would have.
struct Journey {
  PoreView pores;
  int own_pores;
  const particles::CellFlow* flow;
  int axis, dimensions;
  Seam seam;
  float speed;   ///< turns the flow into voxels a step
  float spread;  ///< √(2 D Δt), in quanta
  bool ends_on_arrival;
  std::uint64_t seed;
  int last_step;
  int most_steps;  ///< of one tracer in one launch
  int count;
  Tracer* tracers;

  /// Standard normal variates.
  [[nodiscard]] KERNEL std::array<float, 3> kick(int tracer, int step) const {
    return particles::kick(random::philox(seed, tracer, step, 0), 3);
  }

  [[nodiscard]] KERNEL bool is_away(const Tracer& t) const { return t.pore >= own_pores; }
  [[nodiscard]] KERNEL bool can_move(const Tracer& t) const {
    return t.step < last_step && t.arrival == 0 && !is_away(t);
  }

  KERNEL void take(Tracer& t, const std::array<float, 3>& normals) const {
    Stage stage;
    complete(t, stage, normals);
  }

  /// For one that another rank has handed over.
  KERNEL void resume(Tracer& t) const {
    Stage stage = t.stage;
    t.pore = pores.find(t.cell);
    complete(t, stage, kick(t.id, t.step));
  }

  KERNEL void operator()(Cell each) const {
    Tracer t = tracers[each.x];
    for (int i = 0; i < most_steps && can_move(t); ++i) take(t, kick(t.id, t.step));
    tracers[each.x] = t;
  }

 private:
  KERNEL void complete(Tracer& t, Stage& stage, const std::array<float, 3>& normals) const {
    if (stage.axis < 0 && !drift(t, stage)) return;
    UNROLLED
    for (int a = 0; a < 3; ++a) {
      if (stage.axis < a)
        stage.axis = a, stage.to = t.at[a] + (a < dimensions ? static_cast<int>(spread * normals[a]) : 0);
      if (stage.axis == a && !walk(t, stage, a)) return;
    }
    ++t.step;
    if (ends_on_arrival && t.copy[axis] > 0) t.arrival = t.step;
  }

  /// A tracer that is moved finds the next copy mirrored at random, so that its sideways drift does not add up.
  KERNEL bool cross_seam(Tracer& t, Stage& stage, int a, bool upwards, bool carried) const {
    const random::Block words = random::philox(seed, t.id, t.step, ++stage.throws);
    const int place = place_of(t.cell, pores.size, a);
    const Seam::Landing landing = carried ? seam.carry(place, words) : seam.diffuse(place, upwards, words);
    const bool passes = landing.at_inlet == upwards;
    t.at[a] = upwards ? Tracer::quanta - 1 : 0;
    const Vec3 before = t.position(pores);
    t.cell = end_voxel(landing.place, landing.at_inlet, pores.size, a);
    t.pore = pores.rows.owns(t.cell) ? pores.find(t.cell) : own_pores;
    t.at[a] = landing.at_inlet ? 0 : Tracer::quanta - 1;
    t.copy[a] += !passes ? 0 : upwards ? 1 : -1;
    if (!landing.moved) return passes;
    UNROLLED
    for (int b = 0; b < 3; ++b) t.copy[b] += b == a ? 0 : static_cast<int>(words[2] >> b & 1);
    t.jumped += before - t.position(pores);
    return passes;
  }

  /// From the edge of its cell. Returns false if it is turned back, as it also is on passing into a mirror image.
  KERNEL bool cross(Tracer& t, Stage& stage, int a, bool upwards, bool carried) const {
    const int next = t.cell[a] + (upwards ? 1 : -1), length = pores.size[a];
    const bool leaves = next < 0 || next == length;
    if (leaves && pores.edges[a] == Edge::mirror) return cross_seam(t, stage, a, upwards, carried);
    if (leaves && pores.edges[a] == Edge::solid) {
      t.copy[a] += upwards != t.mirrored(pores, a) ? 1 : -1;
      return false;
    }
    if (flow[t.pore].walls.closed(2 * a + (upwards ? 1 : 0))) return false;
    t.copy[a] += !leaves ? 0 : upwards ? 1 : -1;
    t.cell[a] = !leaves ? next : upwards ? 0 : length - 1;
    t.at[a] = upwards ? 0 : Tracer::quanta - 1;
    t.pore = pores.find(t.cell);
    return true;
  }

  /// These two return false if they have led to another rank.
  KERNEL bool drift(Tracer& t, Stage& stage) const {
    constexpr particles::Space one_cell{
        .shift = Tracer::shift, .length = {Tracer::quanta, Tracer::quanta, Tracer::quanta}, .cells = {1}};
    constexpr int most_cells = 1 << 10;
    while (stage.time > 0 && stage.cells++ < most_cells) {
      particles::CellFlow here = flow[t.pore];
      UNROLLED
      for (int side = 0; side < 6; ++side) here.velocity[side] *= speed;
      const int side = particles::drift_in_cell(one_cell, here, t.at, stage.time);
      UNROLLED
      for (int a = 0; a < 3; ++a) {
        if (side >= 0 && side / 2 == a) cross(t, stage, a, side % 2 == 1, true);
      }
      if (is_away(t)) return t.stage = stage, false;
    }
    return true;
  }

  KERNEL bool walk(Tracer& t, Stage& stage, int a) const {
    int& to = stage.to;
    while (to < 0 || to >= Tracer::quanta) {
      const bool upwards = to > 0;
      to += upwards ? -Tracer::quanta : Tracer::quanta;
      if (!cross(t, stage, a, upwards, false)) to = Tracer::quanta - 1 - to;
      if (is_away(t)) return t.stage = stage, false;
    }
    t.at[a] = to;
    return true;
  }
};

template <InstructionSet Set>
void travel_on_cpu(const Device& device, const Journey& journey);

}  // namespace tailrace::pores
