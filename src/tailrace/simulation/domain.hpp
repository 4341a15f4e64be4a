// A case's geometry on its grid, with each boundary put on its ports.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tailrace/case/case.hpp"
#include "tailrace/compute/slabs.hpp"
#include "tailrace/geometry/interpolation.hpp"
#include "tailrace/geometry/ports.hpp"

namespace tailrace::simulation {

/// A port through which, or along which, something moves the fluid.
struct Opening {
  int number;  ///< among all ports
  std::string name;
  int side;
  Case::Boundary boundary;
  double area;  ///< in 2D, per depth
  Vec3 center;
};

/// "case.toml:12: ", or nothing for what came from no file.
[[nodiscard]] inline std::string at(const std::string& place) { return place.empty() ? "" : place + ": "; }

/// All but `walls` is of the whole grid, and the same on every rank.
struct Domain {
  /// All ranks call it. Throws InputError where the boundaries or the bodies do not fit the geometry.
  Domain(const Case& c, const Device& device);
  Domain(const Case& c, int threads) : Domain(c, Device{.threads = threads}) {}

  /// Balanced by fluid cells. Each starts at an even layer and has two or more, unless there are only molecules in
  /// still fluid.
  Slabs slabs;
  geometry::Voxels voxels;
  PerSide<Case::Boundary> sides;
  PerAxis<bool> periodic;
  geometry::Ports ports;
  std::vector<Case::Boundary> port_boundaries;
  std::vector<Opening> openings;
  std::vector<std::vector<geometry::WallPoint>> walls;  ///< of each solid, in this slab
  PerAxis<std::vector<std::int64_t>> sections;          ///< the fluid cells of each layer
  std::vector<std::string> warnings;

  [[nodiscard]] Vec3 center_of(const geometry::Port& port) const;
  /// The cells of an opening, or some thousands spread over it.
  [[nodiscard]] std::vector<Vec3> points_on(const Opening& opening) const;
  /// Up to `count` fluid cells, spread evenly and always the same.
  [[nodiscard]] std::vector<Cell> scattered_cells(int count) const;
  /// A point with half of the fluid on either side along each axis.
  [[nodiscard]] Vec3 middle() const;
};

}  // namespace tailrace::simulation
