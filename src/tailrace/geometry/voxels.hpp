// Shapes as a solver sees them: solid cells, and where walls cross the links between cell centres.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "tailrace/geometry/outline.hpp"
#include "tailrace/grid/grid.hpp"

namespace tailrace::geometry {

enum class Walls : std::uint8_t {
  exact,      ///< where the outline runs, even through parts thinner than a cell
  staircase,  ///< half-way between a fluid and a solid centre
};

struct WallHit {
  int body = 0;
  double distance = 0.5;  ///< from the cell's centre, as a share of the link
};

class Voxels {
 public:
  explicit Voxels(const Grid& grid);

  /// Adds the next body; they are numbered from 0. It may reach beyond the grid.
  void add(const Outline& outline, Walls walls = Walls::exact);

  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] int bodies() const { return bodies_; }
  [[nodiscard]] bool solid(Cell c) const { return (labels_[grid_.cells.index(c)] & body_bits) != 0; }
  [[nodiscard]] std::int64_t solid_cells(int body) const;

  /// False for a cell that neither is solid nor has a wall on a link to another cell of the grid.
  [[nodiscard]] bool near_wall(Cell c) const { return labels_[grid_.cells.index(c)] != 0; }

  /// The first wall on the link from the fluid cell `c` along `step`, which ends in the cell `neighbor`.
  /// The caller names that cell because the sides of the box decide which it is.
  [[nodiscard]] std::optional<WallHit> wall(Cell c, Cell step, Cell neighbor) const;

 private:
  static constexpr int body_bits = 0x7f, near_bit = 0x80;

  void fill(const Outline& outline);
  void cut_links(const Outline& outline, Cell step);
  void record(Cell c, Cell step, double distance);
  [[nodiscard]] std::int64_t link_key(Cell c, Cell step) const;

  Grid grid_;
  int bodies_ = 0;
  std::vector<std::uint8_t> labels_;  ///< 1 + the body that holds the centre, and near_bit
  std::unordered_map<std::int64_t, WallHit> hits_;
};

/// The share of each cell of `grid` that `outline` covers, from 4 × 4 samples.
[[nodiscard]] std::vector<float> coverage(const Outline& outline, const Grid& grid);

}  // namespace tailrace::geometry
