// Joins the outlet of a sample that is not periodic to the inlet of its next copy. A tracer keeps its place as far as
// the two ends match, and else is moved at random, with chances that keep all tracers evenly spread.
// Places are numbered in the plane across the axis, and every rank knows them all.
#pragma once

#include "tailrace/pores/space.hpp"
#include "tailrace/random/philox.hpp"
#include "tailrace/random/variates.hpp"

namespace tailrace::pores {

/// Places, to choose from by weight.
struct Openings {
  struct Entry {
    int place;
    double up_to;  ///< its weight and those before it
  };
  const Entry* entries = nullptr;
  int count = 0;

  Openings() = default;
  explicit Openings(const Buffer<Entry>& list) : entries(list.data()), count(static_cast<int>(list.size())) {}

  [[nodiscard]] KERNEL int choose(double chance) const {
    const double weight = chance * entries[count - 1].up_to;
    int low = 0;
    for (int high = count - 1; low < high;) {
      const int middle = (low + high) / 2;
      entries[middle].up_to > weight ? high = middle : low = middle + 1;
    }
    return entries[low].place;
  }
};

/// One place on both ends: whether there is a pore, and the velocity along the axis.
struct Facing {
  bool inlet, outlet;
  float inflow, outflow;
};

struct Seam {
  const Facing* places;
  Openings short_of_flow;              ///< by what the inlet takes there beyond what the outlet gives
  Openings lone_inlets, lone_outlets;  ///< that face a solid

  struct Landing {
    int place;
    bool at_inlet, moved;
  };

  /// Each place passes on what it is brought: into the inlet, back into the outlet, or aside.
  [[nodiscard]] KERNEL Landing carry(int place, const random::Block& words) const {
    Facing at = places[place];
    const auto positive = [](float value) { return value > 0 ? value : 0; };
    const float aside = short_of_flow.count > 0 ? positive(at.outflow - at.inflow) : 0;
    const bool moved = random::uniform(words[0]) * (aside + positive(at.inflow) + positive(-at.outflow)) < aside;
    if (moved) place = short_of_flow.choose(random::uniform(words[1], words[2])), at = places[place];
    const float onward = positive(at.inflow), back = positive(-at.outflow);
    return {place, !at.outlet || random::uniform(words[3]) * (onward + back) < onward, moved};
  }

  /// As many pass one way as the other, so some of those from the end with more lone pores are turned back.
  [[nodiscard]] KERNEL Landing diffuse(int place, bool from_outlet, const random::Block& words) const {
    if (from_outlet ? places[place].inlet : places[place].outlet) return {place, from_outlet, false};
    const Openings &here = from_outlet ? lone_outlets : lone_inlets, &there = from_outlet ? lone_inlets : lone_outlets;
    if (random::uniform(words[0], words[3]) * here.count >= there.count) return {place, !from_outlet, false};
    return {there.choose(random::uniform(words[1], words[2])), from_outlet, true};
  }
};

KERNEL int place_of(Cell c, Extent size, int axis) {
  return (axis == 2 ? c.y : c.z) * across(size, axis).x + (axis == 0 ? c.y : c.x);
}

/// The voxel of a place, at one end.
KERNEL Cell end_voxel(int place, bool at_inlet, Extent size, int axis) {
  const int width = across(size, axis).x;
  return in_layer({place % width, place / width}, axis, at_inlet ? 0 : size[axis] - 1);
}

}  // namespace tailrace::pores
