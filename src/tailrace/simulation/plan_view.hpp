// Values in the cells of passages, as pictures and as fields on the grid.
#pragma once

#include <optional>

#include "tailrace/channels/passages.hpp"
#include "tailrace/io/vtk.hpp"
#include "tailrace/report/frame.hpp"

namespace tailrace::simulation {

/// Seen along z, with the mean over the depth. All ranks make it, flatten and draw together, each with the values of
/// its own cells. Only the first gets a result, and only it may ask for a painter.
class PlanView {
 public:
  PlanView(const channels::Passages& passages, std::string title, const std::optional<Box3>& view = {});

  [[nodiscard]] report::FramePainter painter(double low, double high, std::string quantity) const;
  /// What a painter takes.
  [[nodiscard]] std::vector<float> flatten(std::span<const double> cells) const;
  /// On a scale that covers the values. In 3D the caption says that they are means, unless it should not.
  [[nodiscard]] io::Image draw(std::span<const double> cells, std::string quantity, const std::string& caption,
                               bool as_mean = true) const;

 private:
  /// For each pixel, the sum over its columns of cells, of which each rank gives its own.
  [[nodiscard]] std::vector<float> collect(std::span<const float> columns) const;

  const channels::Passages& passages_;
  std::string title_;
  Box2 view_;
  std::array<std::vector<std::pair<int, int>>, 2> spans_;  ///< of cells under the pixels, along x and y
  std::vector<float> counts_, solid_;
};

/// On the rank's slab, and 0 in solids. The host's `cells` hold one component after another. All ranks call it.
[[nodiscard]] io::FieldSource spread_out(const channels::Passages& passages, std::string name,
                                         std::vector<float> cells);
/// The field "solid".
[[nodiscard]] io::FieldSource solid_field(const channels::Passages& passages);

}  // namespace tailrace::simulation
