#pragma once

#include <array>
#include <vector>

#include "tailrace/io/picture.hpp"

namespace tailrace::report {

using io::Color;

inline constexpr Color paper{255, 255, 255}, ink{38, 42, 51}, backdrop{226, 228, 232};

/// `a`, with a `share` of `b` from 0 to 1.
[[nodiscard]] Color blend(Color a, Color b, double share);

/// Blue at −1, near white at 0 and red at 1, equally dark on both sides. Values beyond are clipped; NaN is yellow.
[[nodiscard]] Color diverging(float value);

/// Dark blue at −1, through green, to pale yellow at 1, for what has no sign. Values beyond are clipped.
[[nodiscard]] Color sequential(float value);

/// Colours that are easy to tell apart, also with the common kinds of colour blindness (Okabe & Ito 2008).
inline constexpr std::array<Color, 6> distinct_colors{
    {{0, 114, 178}, {213, 94, 0}, {0, 158, 115}, {204, 121, 167}, {230, 159, 0}, {86, 180, 233}}};

/// From 1 on, those in turn. From 0 down to −1, paper turning to ink.
[[nodiscard]] Color categorical(float value);

/// 256 colours that cover a frame with this colour scale.
[[nodiscard]] std::vector<Color> frame_palette(Color (*scale)(float));

}  // namespace tailrace::report
