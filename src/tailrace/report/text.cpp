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

float scale_for(int height) { return stbtt_ScaleForPixelHeight(&system_font().info, static_cast<float>(height)); }

float advance(int point, int height) {
  int units = 0;
  stbtt_GetCodepointHMetrics(&system_font().info, point, &units, nullptr);
  return scale_for(height) * static_cast<float>(units);
}

}  // namespace

bool has_font() { return system_font().usable; }

int text_width(std::string_view text, int height) {
  if (!has_font()) return 0;
  float width = 0;
  for (const int point : code_points(text)) width += advance(point, height);
  return static_cast<int>(std::lround(width));
}

void draw_text(io::Image& image, std::string_view text, Cell anchor, int height, Align align) {
  if (!has_font()) return;
  float x =
      static_cast<float>(anchor.x) - 0.5F * static_cast<float>(static_cast<int>(align) * text_width(text, height));
  for (const int point : code_points(text)) {
    draw_glyph(image, point, scale_for(height), x, anchor.y);
    x += advance(point, height);
  }
}

}  // namespace tailrace::report
