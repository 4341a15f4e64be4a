// Pictures as ink on paper.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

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
class Ink {
 public:
  /// What the user has drawn, which is the ink or the paper.
  enum class Subject : std::uint8_t { solid, channel };

  /// Without a `threshold` the level lies between the ink and the paper, and dim or uneven light is made up for.
  Ink(const io::Picture& picture, std::optional<double> threshold, bool invert, Subject subject);

  /// Which pixels are ink, or which are paper: "darker than 128 of 255".
  [[nodiscard]] std::string words(bool of_ink) const;

  geometry::Drawing drawing;
  double level = 0;  ///< ink lies below it
  bool inverted;

 private:
  double gain_ = 1;
  bool evened_ = false;
};

}  // namespace tailrace
