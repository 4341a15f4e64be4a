// Pictures as ink on paper.
#pragma once

#include <optional>

#include "tailrace/geometry/silhouette.hpp"
#include "tailrace/io/picture.hpp"

namespace tailrace {

/// Red, green and blue from 0 to 255, and opacity from 0 to 1.
struct Pixel {
  double red, green, blue, opacity;
};

/// Turns a picture so that y points up, with the grey level that `shade` gives each Pixel.
template <class Shade>
geometry::Drawing shaded(const io::Picture& picture, Shade shade) {
  const Extent n = picture.size;
  geometry::Drawing drawing{n, std::vector<float>(n.count())};
  const double unit = picture.full_scale / 255.0;
  for (int y = 0; y < n.y; ++y) {
    for (int x = 0; x < n.x; ++x) {
      const auto& [red, green, blue, alpha] = picture.pixels[n.index({x, n.y - 1 - y})];
      drawing.grey[n.index({x, y})] = shade(Pixel{red / unit, green / unit, blue / unit, alpha / unit / 255});
    }
  }
  return drawing;
}

/// Dark and opaque is ink; or light and opaque, if it is `inverted`.
struct Ink {
  geometry::Drawing drawing;
  double level;  ///< ink lies below it

  /// Without a `threshold` the level lies between the ink and the paper.
  Ink(const io::Picture& picture, std::optional<double> threshold, bool inverted) {
    const auto as_ink = [&](double grey) { return inverted ? 255 - grey : grey; };
    drawing = shaded(picture, [&](Pixel p) {
      const double luma = 0.299 * p.red + 0.587 * p.green + 0.114 * p.blue;
      return static_cast<float>(p.opacity * as_ink(luma) + (1 - p.opacity) * 255);
    });
    level = threshold ? as_ink(*threshold) : geometry::edge_level(drawing).value_or(127.5);
  }
};

}  // namespace tailrace
