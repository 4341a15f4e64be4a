// Shapes as a solver sees them: solid cells, and where walls cross the links between cell centres.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tailrace/compute/slabs.hpp"
#include "tailrace/geometry/body_bins.hpp"
#include "tailrace/geometry/shape.hpp"
#include "tailrace/grid/grid.hpp"

namespace tailrace::geometry {

enum class Walls : std::uint8_t {
  exact,      ///< where the surface runs, even through parts thinner than a cell
  staircase,  ///< half-way between a fluid and a solid centre
};

struct WallHit {
  int body = 0;
  double distance = 0.5;  ///< from the cell's centre, as a share of the link
  Vec3 normal = {};       ///< as in Passage; zero on a staircase
};

/// A rank keeps the labels of its slab with a margin, and of the grid's sides. It answers for any other cell too, with
/// the same result, but slowly, since it then asks the shapes.
class Voxels {
 public:
  explicit Voxels(const Grid& grid, int threads = 1) : Voxels(grid, Slabs(grid.cells), threads) {}
  Voxels(const Grid& grid, Slabs slabs, int threads);

  /// Adds the next body; they are numbered from 0. It may reach beyond the grid. All ranks call it.
  void add(ShapePtr shape, Walls walls = Walls::exact);

  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] const Slabs& slabs() const { return slabs_; }
  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] int bodies() const { return static_cast<int>(bodies_.size()); }
  [[nodiscard]] bool solid(Cell c) const { return (label(c) & solid_bit) != 0; }
  /// Those that no earlier body holds. Both counts are of the whole grid.
  [[nodiscard]] std::int64_t solid_cells(int body) const { return bodies_[body].cells; }
  [[nodiscard]] std::int64_t fluid_cells() const;

  /// False for a cell that neither is solid nor has a wall on any link.
  [[nodiscard]] bool near_wall(Cell c) const { return label(c) != 0; }

  /// The first wall on the link from the fluid cell `c` along `step`, which may leave the grid. A link between two
  /// fluid cells is cut from both ends or from neither.
  [[nodiscard]] std::optional<WallHit> wall(Cell c, Cell step) const;

  /// Whether the link from the fluid cell `c` leads, uncut, to a cell of the grid.
  [[nodiscard]] bool open(Cell c, Cell step) const { return grid_.cells.contains(c + step) && !wall(c, step); }

  /// Whether a point lies within a body, and not within a quarter of a cell of its surface.
  [[nodiscard]] bool buries(Vec3 point) const;

  /// The first body that holds the solid cell `c`.
  [[nodiscard]] int body_at(Cell c) const;

 private:
  static constexpr std::uint8_t solid_bit = 1, near_bit = 2;

  struct Body {
    ShapePtr shape;
    Box3 bounds;
    Walls walls;
    std::int64_t cells;
  };

  /// The labels of a box of cells.
  struct Patch {
    Cell low;
    Extent size;
    std::vector<std::uint8_t> labels;

    [[nodiscard]] bool holds(Cell c) const { return size.contains(c + -low); }
    [[nodiscard]] std::int64_t index(Cell c) const { return size.index(c + -low); }
  };

  [[nodiscard]] std::uint8_t label(Cell c) const {
    return slab_.holds(c) ? slab_.labels[slab_.index(c)] : distant_label(c);
  }
  [[nodiscard]] std::uint8_t distant_label(Cell c) const;
  /// Returns how many of this rank's own cells become solid.
  std::int64_t mark(const Shape& shape, Patch& patch) const;

  Grid grid_;
  Slabs slabs_;
  int threads_;
  std::vector<Body> bodies_;
  BodyBins bins_;
  Patch slab_;
  std::vector<Patch> sides_;
};

/// The share of each cell of a slice, which is a grid of one layer, that the shapes cover, from 4 × 4 samples.
[[nodiscard]] std::vector<float> coverage(const std::vector<ShapePtr>& shapes, const Grid& slice);

}  // namespace tailrace::geometry
