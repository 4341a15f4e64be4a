#include "tailrace/report/text.hpp"

#include <glob.h>

#define STB_TRUETYPE_IMPLEMENTATION
#define STBTT_STATIC
#include <stb_truetype.h>

#include <bit>
#include <cmath>
#include <filesystem>
#include <memory>
#include <new>
#include <vector>

#include "tailrace/io/file.hpp"
#include "tailrace/report/color.hpp"

namespace tailrace::report {
namespace {

namespace fs = std::filesystem;

/// Not with the standard library's directory iterators, which end the process when memory runs out.
fs::path find_font_file() {
  for (const char* name : {"DejaVuSans.ttf", "LiberationSans-Regular.ttf", "NotoSans-Regular.ttf", "FreeSans.ttf"}) {
    const std::string pattern = std::string("/usr/{,local/}share/fonts/{,*/,*/*/,*/*/*/}") + name;
    glob_t found{};
    const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
    const int status = glob(pattern.c_str(), GLOB_BRACE, nullptr, &found);
    if (status == GLOB_NOSPACE) throw std::bad_alloc();
    if (status == 0) return found.gl_pathv[0];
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
