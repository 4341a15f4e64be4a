// Labels in pictures, set in a sans-serif font of the system.
#pragma once

#include <cstdint>
#include <string_view>

#include "tailrace/io/picture.hpp"

namespace tailrace::report {

enum class Align : std::uint8_t { left, center, right };

/// False if no font was found; labels are then left out.
[[nodiscard]] bool has_font();

[[nodiscard]] int text_width(std::string_view text, int height);

/// Writes UTF-8 `text` with its baseline through `anchor`, at `height` pixels from line to line.
void draw_text(io::Image& image, std::string_view text, Cell anchor, int height, Align align = Align::left);

}  // namespace tailrace::report
