#include "tailrace/case/scan_choice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "tailrace/base/vec.hpp"

namespace tailrace {
namespace {

std::string list(const std::vector<std::string>& items) {
  if (items.size() < 2) return items.empty() ? "none" : items[0];
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

}  // namespace

PoreChoice choose_label(const Histogram& histogram, const io::Encoding& encoding) {
  const double low = histogram.bins.front().value, high = histogram.bins.back().value;
  const double light = encoding.lightness(low) > encoding.lightness(high) ? low : high;
  const std::string text = format_value(light, encoding);
  if (low != high) return {{{{light, light}}}, fmt::format("value {}, the lighter of two", text)};
  if (encoding.lightness(light) != 0) return {{{{light, light}}}, fmt::format("value {}, the only one", text)};
  return {{}, fmt::format("nothing, as the only value is {}", text)};
}

bool is_black_and_white(const Histogram& histogram, const io::Encoding& encoding) {
  const double top = std::ldexp(1.0, encoding.type.bits) - 1;
  if (histogram.least != 0 || histogram.bins.back().value != top) return false;
  const auto gathered = [&](double end, double inwards) {
    const auto share = [&](double reach) {
      return histogram.share(std::min(end, end + inwards * reach), std::max(end, end + inwards * reach));
    };
    return share(top / 16) > 0.7 * share(top / 2);
  };
  return gathered(0, 1) && gathered(top, -1);
}

PoreChoice choose_by_threshold(const Histogram& histogram, const io::Encoding& encoding, bool lighter) {
  const double threshold = histogram.otsu_threshold();
  const std::string text = format_value(threshold, encoding);
  const char* side = lighter ? " (the lighter of black and white)" : " (the darker)";
  if ((encoding.lightness(histogram.least) <= encoding.lightness(histogram.bins.back().value)) != lighter)
    return {{{{-infinity, threshold}}},
            fmt::format("values up to {}{}, by Otsu's threshold", text, lighter ? side : "")};
  double next = threshold + 1;
  if (encoding.type.kind == io::SampleType::Kind::real) {
    next = encoding.type.bits == 64 ? std::nextafter(threshold, infinity)
                                    : std::nextafter(static_cast<float>(threshold), static_cast<float>(infinity));
  }
  return {{{{next, infinity}}}, fmt::format("values above {}{}, by Otsu's threshold", text, side)};
}

std::string format_value(double value, const io::Encoding& encoding) {
  const bool single = encoding.type.kind == io::SampleType::Kind::real && encoding.type.bits < 64;
  return single ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
}

std::string describe(const ValueSet& values) {
  std::vector<std::string> items;
  for (const auto& [low, high] : values.ranges) {
    if (std::isinf(low)) {
      items.push_back(std::isinf(high) ? "of any size" : fmt::format("up to {}", high));
    } else if (std::isinf(high)) {
      items.push_back(fmt::format("from {} up", low));
    } else {
      items.push_back(low == high ? fmt::format("{}", low) : fmt::format("{} to {}", low, high));
    }
  }
  return (items.size() == 1 && values.ranges[0].low == values.ranges[0].high ? "value " : "values ") + list(items);
}

std::string describe(const Histogram& histogram, const io::Encoding& encoding) {
  const std::string last = format_value(histogram.bins.back().value, encoding);
  if (histogram.grey) return fmt::format("values from {} to {}", format_value(histogram.least, encoding), last);
  if (histogram.bins.size() == 1) return "only the value " + last;
  std::vector<std::string> items;
  items.reserve(histogram.bins.size());
  for (const Histogram::Bin& bin : histogram.bins)
    items.push_back(
        fmt::format("{} ({:.3g}%)", format_value(bin.value, encoding), 100 * histogram.share(bin.value, bin.value)));
  return "the values " + list(items);
}

}  // namespace tailrace
