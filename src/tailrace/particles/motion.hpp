// One step of one molecule: it drifts, and then diffuses along each axis in turn. A reflected walk along a line keeps a
// uniform cloud uniform and passes only through open faces, however long it is.
#pragma once

#include "tailrace/compute/device.hpp"
#include "tailrace/particles/drift.hpp"
#include "tailrace/particles/exits.hpp"

namespace tailrace::particles {

/// The chance that a path which touches a plane wall is taken by it. `grip` is κ √(Δt/D), and `z` the length of the
/// reflected path over √(4 D Δt). This is what the exact propagator of Robin's condition lacks of the reflecting one.
[[maybe_unused]] static NOT_INLINED double capture_chance(double grip, double z) {
  if (grip > 1e9) return 1;
  const double x = z + grip, y = 1 / (x * x);
  if (x > 20) return grip / x * (1 - y / 2 + 0.75 * y * y);
  return grip / std::numbers::inv_sqrtpi * ::exp(x * x) * ::erfc(x);
}

struct Motion {
  Space space;
  Molecules molecules;
  Ledger ledger;
  const float* spreads;  ///< √(2 D Δt) of each species, in quanta
  const double* grips;   ///< by surface and species; null if nothing absorbs
  std::uint32_t first_step;
  int steps;
};

/// The standard normal variates of a step.
KERNEL std::array<float, 3> kick(const random::Block& words, int dimensions) {
  const std::array<float, 2> plane = random::normals(words[0], words[1]);
  return {plane[0], plane[1], dimensions == 3 ? random::normals(words[2], words[3])[0] : 0};
}

/// The coordinate `x` after a step that stays within its cell; −1 after any other. It has no branch.
KERNEL std::int32_t moved_in_cell(const Space& space, int axis, std::int32_t x, float distance) {
  const std::int32_t to = x + static_cast<std::int32_t>(::fabsf(distance) < 0x1p30F ? distance : -0x1p30F);
  return (((to ^ x) >> space.shift) | (space.length[axis] - 1 - to) >> 31) == 0 ? to : -1;
}

/// A molecule during a pass.
template <bool Flows, bool Absorbs>
struct Traveler {
  /// Nothing but its kick moves it, for as long as it stays in its cell.
  static constexpr bool free = !Flows && !Absorbs;

  int slot = 0, kind = vacant;
  float spread = 0;
  Point at{};

  /// False for a vacant slot.
  KERNEL bool load(const Motion& motion, int from) {
    slot = from, kind = motion.molecules.kinds[slot];
    if (kind == vacant) return false;
    if (kind >= busy) kind -= busy, motion.molecules.kinds[slot] = static_cast<std::uint8_t>(kind);
    spread = motion.spreads[kind], at = motion.molecules.spots[slot].at;
    return true;
  }

  /// `noise` has given the kick. False if the molecule has left.
  KERNEL bool step(const Motion& motion, const std::array<float, 3>& normal, Noise& noise) {
    Departure departure;
    if constexpr (Flows) departure = drift(motion.space, at, motion.molecules.origins + slot, 1);
    const Fate fate = departure.surface < 0 ? Fate::absorbed : Fate::carried_out;
    UNROLLED
    for (int axis = 0; axis < 3; ++axis) {
      const float distance = ::rintf(spread * normal[axis]);
      if (departure.surface >= 0 || (!Absorbs && stays_in_cell(motion.space, axis, distance))) continue;
      if (axis < motion.space.dimensions && spread > 0) diffuse(motion, axis, distance, noise, departure);
    }
    if (!(Flows || Absorbs) || departure.surface < 0) return true;
    const auto tick = static_cast<int>(mul_add(departure.time, Ledger::ticks_per_step, 0.5F));
    motion.ledger.enter(motion.molecules, slot, departure.surface, fate, noise.step, tick);
    return false;
  }

 private:
  /// If so, it has moved.
  KERNEL bool stays_in_cell(const Space& space, int axis, float distance) {
    const std::int32_t x = moved_in_cell(space, axis, at[axis], distance);
    if (x >= 0) at[axis] = x;
    return x >= 0;
  }

  KERNEL void diffuse(const Motion& motion, int axis, float distance, Noise& noise, Departure& departure) {
    const Space& space = motion.space;
    const float length = ::fabsf(distance);
    // A wall that lies `gap` beyond the nearer end of the walk may have been touched between the steps.
    const auto takes = [&](Walls walls, int side, float gap) {
      const Lining& lining = space.lining(walls);
      const double grip = motion.grips[lining.surfaces[side] * motion.ledger.species + kind] * lining.shares[side];
      if (grip == 0) return false;
      const double near = gap / spread, far = (gap + length) / spread;
      const random::Block words = noise.next();
      const double chance = ::exp(-2 * near * far) * capture_chance(grip, (near + far) / std::numbers::sqrt2);
      if (random::uniform(words[0], words[1]) >= chance) return false;
      departure = {lining.surfaces[side], random::uniform(words[2])};
      return true;
    };
    const Point start = at;
    const bool upwards = space.walk(at, axis, static_cast<std::int64_t>(distance), motion.molecules.origins + slot,
                                    [&](Walls walls, int side) { return Absorbs && takes(walls, side, 0); });
    if constexpr (Absorbs) {
      // Beyond three spreads that chance is below e⁻¹⁸.
      const auto reach = static_cast<std::int64_t>(3 * spread);
      for (int end = 0; end < 2 && departure.surface < 0; ++end) {
        const Point from = end == 0 ? start : at;
        const bool up = end == 0 ? distance <= 0 : upwards;
        Point probe = from;
        space.walk(probe, axis, up ? reach : -reach, nullptr, [&](Walls walls, int side) {
          const std::int32_t gap = up ? probe[axis] - from[axis] : from[axis] - probe[axis];
          takes(walls, side, static_cast<float>(gap < 0 ? gap + space.length[axis] : gap) + 0.5F);
          return true;
        });
      }
    }
  }
};

/// Calls `visit` with a Traveler of the type that suits.
template <class Visit>
INLINE void with_traveler(const Motion& motion, Visit visit) {
  if (motion.grips != nullptr)
    return motion.space.flow != nullptr ? visit(Traveler<true, true>{}) : visit(Traveler<false, true>{});
  motion.space.flow != nullptr ? visit(Traveler<true, false>{}) : visit(Traveler<false, false>{});
}

template <InstructionSet Set>
void move_on_cpu(const Device& device, const Motion& motion);
void move_on_gpu(const Device& device, const Motion& motion);

}  // namespace tailrace::particles
