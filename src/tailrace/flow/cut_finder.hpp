#pragma once

#include <optional>
#include <vector>

#include "tailrace/flow/boundary.hpp"
#include "tailrace/flow/layout.hpp"

namespace tailrace::flow {

/// Finds the links that bodies and ports cut. Beyond a side the geometry runs straight on, unless the side is a wall at
/// rest: so the lid that closes an STL file is no obstacle at a port.
class CutFinder {
 public:
  CutFinder(const geometry::Voxels& voxels, const Settings& settings, std::vector<Direction> directions);

  [[nodiscard]] const Topology& topology() const { return topology_; }
  [[nodiscard]] const RuleMaker& rule_maker() const { return maker_; }
  [[nodiscard]] const std::vector<geometry::Port>& ports() const { return ports_.all(); }

  /// Appends those of the fluid cell `c`.
  void find(Cell c, std::vector<Cut>& cuts) const;

 private:
  [[nodiscard]] std::optional<Cut> cut(Cell c, int direction) const;
  [[nodiscard]] std::optional<int> port_left_by(Cell c, Cell end, int axis) const;
  [[nodiscard]] int walls_left_by(Cell c, Cell end) const;
  [[nodiscard]] std::optional<int> cutting_port(Cell c, Cell end) const;
  [[nodiscard]] std::optional<geometry::WallHit> wall_along_sides(Cell c, Cell step) const;
  void scale_to_inflow(int port);

  const geometry::Voxels& voxels_;
  geometry::Ports ports_;
  Topology topology_;
  RuleMaker maker_;
};

}  // namespace tailrace::flow
