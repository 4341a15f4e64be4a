// The faces of a cell, which is all that the operators know of a mesh. They take the view as a template argument.
// A link is a face with a cell beyond it, as one of the two cells sees it; a side is any other face that takes part.
#pragma once

#include <cstdint>

#include "tailrace/mesh/mesh.hpp"
#include "tailrace/mesh/rotation.hpp"

namespace tailrace::species {

struct Range {
  int begin, end;
};

struct Side {
  Vec3 normal;  ///< outwards
  double area;
  double closeness;  ///< 1 over the distance from the cell's centre, along the normal
};

/// A cell's links come in this order: to cells before it in a sweep, to cells after it, and to itself.
struct Polyhedra {
  const int *link_starts, *neighbors, *side_starts;
  const double *volumes, *weights, *conductances;
  const Vec3 *areas, *corrections, *spans, *offsets;  ///< the last three only if a scheme needs them
  const mesh::HalfFace* halves;
  const Side* side_list;
  /// Null if nothing is turned; otherwise for each link and side a place in `rotations`, where 0 is none.
  const std::uint16_t *link_turns, *side_turns;
  const mesh::Rotation* rotations;

  [[nodiscard]] KERNEL double volume(int cell) const { return volumes[cell]; }
  [[nodiscard]] KERNEL Range links(int cell) const { return {link_starts[cell], link_starts[cell + 1]}; }
  [[nodiscard]] KERNEL Range sides(int cell) const { return {side_starts[cell], side_starts[cell + 1]}; }

  [[nodiscard]] KERNEL int neighbor(int link) const { return neighbors[link]; }
  /// S, outwards.
  [[nodiscard]] KERNEL const Vec3& area(int link) const { return areas[link]; }
  /// Of the own cell, in a linear interpolation.
  [[nodiscard]] KERNEL double weight(int link) const { return weights[link]; }
  /// |S|δ, so that S·∇Y = |S|δ (Y beyond − Y here) + correction·∇Y.
  [[nodiscard]] KERNEL double conductance(int link) const { return conductances[link]; }
  [[nodiscard]] KERNEL Vec3 correction(int link) const { return corrections[link]; }
  /// From the cell's centre to that of the cell beyond, and to that of the face.
  [[nodiscard]] KERNEL Vec3 span(int link) const { return spans[link]; }
  [[nodiscard]] KERNEL Vec3 offset(int link) const { return offsets[link]; }
  /// Whether the face's own direction is inwards. It breaks ties.
  [[nodiscard]] KERNEL bool flipped(int link) const { return halves[link].flipped(); }
  [[nodiscard]] KERNEL bool turned(int link) const { return link_turns != nullptr && link_turns[link] != 0; }
  /// `v` in the frame of the cell beyond, where it can be multiplied by that cell's vectors.
  [[nodiscard]] KERNEL Vec3 beyond(int link, Vec3 v) const {
    return turned(link) ? rotations[link_turns[link]].undo(v) : v;
  }

  [[nodiscard]] KERNEL Side side(int index) const { return side_list[index]; }
  /// Takes a cell's vectors to a side: the side of a wedge is turned.
  [[nodiscard]] KERNEL mesh::Rotation turn(int side) const {
    return side_turns == nullptr ? mesh::Rotation{} : rotations[side_turns[side]];
  }
};

/// The links of each cell to those before it and to those after it, in the order of its links.
struct Pattern {
  const int *lower_starts, *lower, *upper_starts, *upper;
};

}  // namespace tailrace::species
