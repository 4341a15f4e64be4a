#include "tailrace/case/drawing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tailrace/geometry/lighting.hpp"

namespace tailrace {
namespace {

double luma(Pixel p) { return 0.299 * p.red + 0.587 * p.green + 0.114 * p.blue; }

/// The greys of a picture's opaque pixels, from 0 to 255.
struct Tones {
  double darkest = infinity, lightest = -infinity;
  bool has_clear = false;

  explicit Tones(const io::Picture& picture) {
    for (const auto& [red, green, blue, alpha] : picture.pixels) {
      const bool clear = 2 * alpha < picture.full_scale;
      has_clear = has_clear || clear;
      if (clear) continue;
      const double grey = luma({1.0 * red, 1.0 * green, 1.0 * blue, 1});
      darkest = std::min(darkest, grey), lightest = std::max(lightest, grey);
    }
    darkest *= 255.0 / picture.full_scale, lightest *= 255.0 / picture.full_scale;
  }

  /// One tone on a transparent background, which alone gives it its shape.
  [[nodiscard]] bool is_cut_out() const { return has_clear && darkest <= lightest && lightest - darkest < 64; }
};

/// A mask of 0 and 1, or a camera's 10 to 14 bits in a file of 16, looks black, and is read with its lightest as white.
double gain_for(const Tones& tones, int full_scale) {
  const double dim = full_scale > 255 ? 64 : 1.001;
  return !tones.has_clear && tones.lightest > 0 && tones.lightest < dim ? 255 / tones.lightest : 1;
}

}  // namespace

Ink::Ink(const io::Picture& picture, std::optional<double> threshold, bool invert, Subject subject) : inverted(invert) {
  const Tones tones(picture);
  bool on_black = invert;
  if (tones.is_cut_out()) {
    // What is drawn is the body, in white too. Only a dark one is the paper of an inverted picture.
    on_black = tones.lightest > (subject == Subject::solid && !invert ? 230 : 127.5);
    inverted = invert || (on_black && subject == Subject::solid);
  }
  if (!threshold) gain_ = gain_for(tones, picture.full_scale);
  drawing = shaded(picture, [&](Pixel p) {
    return static_cast<float>(std::min(p.opacity * gain_ * luma(p) + (1 - p.opacity) * (on_black ? 0 : 255), 255.0));
  });
  evened_ = !threshold && !tones.has_clear && geometry::even_out_light(drawing);
  if (inverted) {
    for (float& grey : drawing.grey) grey = 255 - grey;
  }
  level = !threshold ? geometry::edge_level(drawing).value_or(127.5) : inverted ? 255 - *threshold : *threshold;
}

std::string Ink::words(bool of_ink) const {
  return fmt::format("{} than {:.{}f} of 255{}", of_ink == inverted ? "lighter" : "darker",
                     (inverted ? 255 - level : level) / gain_, gain_ > 1 ? 3 : 0,
                     evened_ ? " once the light is evened out" : "");
}

}  // namespace tailrace
