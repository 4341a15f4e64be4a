#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tailrace::report {

/// A curve, with x rising, and perhaps named ones beside it.
struct Plot {
  struct Curve {
    std::string name, color;
    std::vector<double> y;  ///< NaN leaves a point out
  };

  std::string x_label, y_label;
  std::span<const double> x, y = {};
  std::string color = "#2670c4";
  /// The y axis fits the curve from this x on, so that a violent start, drawn pale, does not flatten the rest.
  double fit_from = 0;
  std::optional<double> shade_from = {};  ///< shades the plot from this x to the end
  std::optional<double> marker = {};      ///< a dashed line at this x
  std::vector<Curve> curves = {};         ///< with these, `y` may be empty, and the y axis holds 0
  bool log_x = false, log_y = false;      ///< on a logarithmic y axis, values that are not positive are left out
};

/// In the `index`-th of the distinct colours.
[[nodiscard]] Plot::Curve curve(std::string name, std::size_t index, std::vector<double> values);

/// A figure for a `Page`, whose style sizes it, or nothing if there are fewer than two points. Its text keeps its size.
[[nodiscard]] std::string to_html(const Plot& plot);

}  // namespace tailrace::report
