#include "tailrace/report/color.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace tailrace::report {
namespace {

constexpr Color not_a_number{255, 214, 0};
constexpr int levels = 511;

using Table = std::array<Color, levels>;

Table spread(const std::vector<Color>& stops) {
  Table table;
  for (int i = 0; i < levels; ++i) {
    const double position = (static_cast<double>(stops.size()) - 1) * i / (levels - 1);
    const auto low = std::min(static_cast<std::size_t>(position), stops.size() - 2);
    table[i] = blend(stops[low], stops[low + 1], position - static_cast<double>(low));
  }
  return table;
}

Color look_up(const Table& table, float value) {
  if (std::isnan(value)) return not_a_number;
  return table[static_cast<int>((std::clamp(value, -1.0F, 1.0F) + 1) * 0.4999F * levels)];
}

}  // namespace

Color blend(Color a, Color b, double share) {
  const auto mix = [&](int from, int to) { return static_cast<std::uint8_t>(std::lround(from + share * (to - from))); };
  return {mix(a.red, b.red), mix(a.green, b.green), mix(a.blue, b.blue)};
}

Color diverging(float value) {
  static const Table table = spread({{14, 42, 100},
                                     {26, 92, 168},
                                     {70, 148, 208},
                                     {158, 204, 234},
                                     {250, 250, 249},
                                     {250, 186, 148},
                                     {230, 112, 78},
                                     {178, 42, 44},
                                     {100, 8, 34}});
  return look_up(table, value);
}

Color sequential(float value) {
  static const Table table =
      spread({{40, 62, 140}, {32, 112, 168}, {36, 158, 156}, {112, 196, 112}, {208, 222, 92}, {254, 244, 180}});
  return look_up(table, value);
}

Color categorical(float value) {
  if (value < 1) return value == 0 ? paper : blend(paper, ink, std::clamp(-value, 0.0F, 1.0F));
  return distinct_colors[static_cast<std::size_t>(value - 1) % distinct_colors.size()];
}

std::vector<Color> frame_palette(Color (*scale)(float)) {
  constexpr int each_sign = 107, greys = 32;
  std::vector palette{backdrop, not_a_number};
  palette.insert(palette.end(), distinct_colors.begin(), distinct_colors.end());
  for (int i = -each_sign; i <= each_sign; ++i) palette.push_back(scale(static_cast<float>(i) / each_sign));
  for (int i = 0; i <= greys; ++i) palette.push_back(blend(ink, paper, 1.0 * i / greys));
  return palette;
}

}  // namespace tailrace::report
