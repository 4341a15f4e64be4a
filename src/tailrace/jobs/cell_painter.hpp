#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tailrace/compute/slabs.hpp"
#include "tailrace/io/picture.hpp"
#include "tailrace/poisson/problem.hpp"

namespace tailrace::jobs {

/// Draws a value for each cell, with NaN as solid. A 3D box is cut through its middle.
struct CellPainter {
  Extent cells;
  Vec3 spacing;
  int dimensions;
  bool first_row_on_top;  ///< as in the picture that the cells came from
  std::optional<Slabs> slabs = {};

  /// The plane across `axis`, with a colour scale for `quantity` that all three planes share; without one, the values
  /// are from −1 to 1.
  /// With `slabs`, all ranks call it with the values of their own, and only the first gets a picture.
  [[nodiscard]] io::Image paint(std::span<const double> values, int axis, const std::string& title,
                                const std::string& quantity) const;

  /// One plane, given by itself.
  struct Layer {
    std::span<const float> values;
    int axis;
    std::string quantity = {};
    std::vector<std::string> legend = {};  ///< in its place: what the values from 1 on stand for
    bool projected = false;                ///< it holds the highest values of all layers
  };
  [[nodiscard]] io::Image paint(const Layer& layer, const std::string& title) const;

 private:
  /// The value at each pixel.
  [[nodiscard]] std::vector<double> sample(int axis, const std::function<double(Cell)>& value) const;
  [[nodiscard]] io::Image draw(const Layer& layer, const std::string& title, const std::vector<double>& sampled,
                               std::pair<double, double> range) const;
};

}  // namespace tailrace::jobs
