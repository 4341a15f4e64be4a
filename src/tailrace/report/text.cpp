#include "tailrace/report/text.hpp"

#define STB_TRUETYPE_IMPLEMENTATION
#define STBTT_STATIC
#include <stb_truetype.h>

#include <bit>
#include <cmath>
#include <filesystem>
#include <vector>

#include "tailrace/io/file.hpp"
#include "tailrace/report/color.hpp"

namespace tailrace::report {
namespace {

namespace fs = std::filesystem;

fs::path find_font_file() {
  for (const char* name : {"DejaVuSans.ttf", "LiberationSans-Regular.ttf", "NotoSans-Regular.ttf", "FreeSans.ttf"}) {
    for (const char* folder : {"/usr/share/fonts", "/usr/local/share/fonts"}) {
      std::error_code error;
      for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
        if (entry->path().filename() == name && entry->is_regular_file(error)) return entry->path();
      }
    }
  }
  return {};
}

struct Font {
  Font() {
    if (const fs::path path = find_font_file(); !path.empty()) {
      bytes = io::read_file(path);
      usable = stbtt_InitFont(&info, reinterpret_cast<const unsigned char*>(bytes.data()), 0) != 0;
    }
  }
  std::string bytes;
  stbtt_fontinfo info{};
  bool usable = false;
};

const Font& system_font() {
  static const Font font;
  return font;
}

std::vector<int> code_points(std::string_view text) {
  std::vector<int> points;
  for (const unsigned char byte : text) {
    const int ones = std::countl_one(byte), payload = byte & (0x7f >> ones);
    if (ones == 1 && !points.empty()) {
      points.back() = (points.back() << 6 | payload) & 0x1fffff;
    } else {
      points.push_back(payload);
    }
  }
  return points;
}

void draw_glyph(io::Image& image, int point, float scale, float x, int baseline) {
  const float whole = std::floor(x);
  Extent size;
  Cell corner;
  unsigned char* shade = stbtt_GetCodepointBitmapSubpixel(&system_font().info, scale, scale, x - whole, 0, point,
                                                          &size.x, &size.y, &corner.x, &corner.y);
  for (std::int64_t i = 0; shade != nullptr && i < size.count(); ++i) {
    const Cell at = size.cell(i) + corner + Cell{static_cast<int>(whole), baseline};
    if (!image.size.contains(at)) continue;
    Color& pixel = image.pixels[image.size.index(at)];
    pixel = blend(pixel, ink, shade[i] / 255.0);
  }
  stbtt_FreeBitmap(shade, nullptr);
}

}  // namespace

bool has_font() { return system_font().usable; }

void draw_text(io::Image& image, std::string_view text, Cell anchor, int height, Align align) {
  if (!has_font()) return;
  const stbtt_fontinfo& font = system_font().info;
  const float scale = stbtt_ScaleForPixelHeight(&font, static_cast<float>(height));
  const auto advance = [&](int point) {
    int units = 0;
    stbtt_GetCodepointHMetrics(&font, point, &units, nullptr);
    return scale * static_cast<float>(units);
  };
  const std::vector<int> points = code_points(text);
  auto x = static_cast<float>(anchor.x);
  for (const int point : points) x -= 0.5F * static_cast<float>(align) * advance(point);
  for (const int point : points) {
    draw_glyph(image, point, scale, x, anchor.y);
    x += advance(point);
  }
}

}  // namespace tailrace::report
