// Sets of values and crops, as text.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "tailrace/base/units.hpp"
#include "tailrace/base/vec.hpp"
#include "tailrace/base/words.hpp"
#include "tailrace/case/scan.hpp"
#include "tailrace/error.hpp"

namespace tailrace {
namespace {

/// Without the spaces around each.
}  // namespace

ValueSet parse_value_set(std::string_view text, const std::string& place) {
  const auto unreadable = [&] {
    return InputError(
        fmt::format("{}: cannot read \"{}\"; give values or ranges, such as 255, 85,170, 0:89 or 128:", place, text));
  };
  const auto number = [&](std::string_view word, double otherwise) {
    const std::optional<double> value = word.empty() ? otherwise : parse_number(word);
    if (!value) throw unreadable();
    return *value;
  };
  ValueSet values;
  for (const std::string_view part : split(text, ',')) {
    const std::vector<std::string_view> ends = split(part, ':');
    if (part.empty() || ends.size() > 2) throw unreadable();
    values.ranges.push_back({number(ends.front(), -infinity), number(ends.back(), infinity)});
    if (values.ranges.back().low > values.ranges.back().high)
      throw InputError(fmt::format("{}: the range {} is empty; give the lower end first", place, part));
  }
  return values;
}

std::string to_text(const ValueSet& values) {
  const auto end = [](double value) { return std::isinf(value) ? "" : fmt::format("{}", value); };
  std::vector<std::string> parts;
  parts.reserve(values.ranges.size());
  for (const auto& [low, high] : values.ranges) parts.push_back(low == high ? end(low) : end(low) + ':' + end(high));
  return fmt::format("{}", fmt::join(parts, ","));
}

Crop parse_crop(std::string_view text, const std::string& place) {
  const auto unreadable = [&] {
    return InputError(fmt::format(
        "{}: cannot read \"{}\"; give FIRST:END in voxels from 0 for x, y and z, such as 0:100,50:,:", place, text));
  };
  const std::vector<std::string_view> axes = split(text, ',');
  if (axes.size() < 2 || axes.size() > 3) throw unreadable();
  Crop crop;
  for (std::size_t a = 0; a < axes.size(); ++a) {
    const std::vector<std::string_view> ends = split(axes[a], ':');
    if (ends.size() != 2) throw unreadable();
    for (const int side : {0, 1}) {
      if (ends[side].empty()) continue;
      const double index = parse_number(ends[side]).value_or(-1);
      if (index < 0 || index > 2e9 || index != std::floor(index)) throw unreadable();
      crop[a][side] = static_cast<int>(index);
    }
    if (crop[a][0].value_or(0) >= crop[a][1].value_or(std::numeric_limits<int>::max()))
      throw InputError(
          fmt::format("{}: {} keeps nothing along {}; give an end above the first voxel", place, axes[a], "xyz"[a]));
  }
  return crop;
}

std::string to_text(const Crop& crop) {
  const auto end = [](std::optional<int> index) { return index ? std::to_string(*index) : ""; };
  const auto axis = [&](int a) { return end(crop[a][0]) + ':' + end(crop[a][1]); };
  return axis(0) + ',' + axis(1) + ',' + axis(2);
}

}  // namespace tailrace
