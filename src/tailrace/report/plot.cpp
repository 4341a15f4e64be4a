#include "tailrace/report/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "tailrace/base/vec.hpp"
#include "tailrace/io/escape.hpp"
#include "tailrace/report/color.hpp"
#include "tailrace/report/ticks.hpp"

namespace tailrace::report {
namespace {

std::string power_of_ten(int exponent) {
  constexpr std::array digits{"\u2070", "\u00b9", "\u00b2", "\u00b3", "\u2074",
                              "\u2075", "\u2076", "\u2077", "\u2078", "\u2079"};
  if (exponent >= -2 && exponent <= 3) return fmt::format("{:g}", std::pow(10, exponent));
  std::string text = "10";
  for (const char c : std::to_string(exponent)) text += c == '-' ? "\u207b" : digits[c - '0'];
  return text;
}

double on_scale(double value, bool logarithmic) { return logarithmic ? std::log10(value) : value; }

class Axis {
 public:
  struct Tick {
    double percent;
    std::string label;
  };

  /// The ends of a logarithmic axis are given as logarithms, and move out to whole decades.
  Axis(double low, double high, bool logarithmic)
      : low_(logarithmic ? std::floor(low + 1e-9) : low),
        high_(logarithmic ? std::ceil(high - 1e-9) : high),
        logarithmic_(logarithmic) {
    if (high_ <= low_) low_ -= 1, high_ += 1;
    const double largest = std::max(-low_, high_);
    if (!logarithmic && (largest < 0.01 || largest >= 1e4))
      exponent_ = 3 * static_cast<int>(std::floor(std::log10(largest) / 3));
  }

  /// Not finite for a value that has no place on it.
  [[nodiscard]] double percent(double value) const {
    return 100 * (on_scale(value, logarithmic_) - low_) / (high_ - low_);
  }

  [[nodiscard]] std::vector<Tick> marks() const {
    std::vector<Tick> all;
    for (const double at : ticks(low_, high_)) {
      const double share = 100 * (at - low_) / (high_ - low_);
      if (!logarithmic_) {
        all.push_back({share, fmt::format("{}{:g}", at < 0 ? "\u2212" : "", std::abs(at) / std::pow(10, exponent_))});
      } else if (std::abs(at - std::round(at)) < 1e-6) {
        all.push_back({share, power_of_ten(static_cast<int>(std::lround(at)))});
      }
    }
    return all;
  }

  [[nodiscard]] std::string title(std::string_view label) const {
    return io::markup_text(label) + (exponent_ == 0 ? "" : ", in units of " + power_of_ten(exponent_));
  }

 private:
  double low_, high_;
  bool logarithmic_;
  int exponent_ = 0;  ///< of a factor that is taken out of the labels, to keep them short
};

Axis y_axis(const Plot& plot) {
  Box2 box;
  const auto include = [&](double y) {
    if (const double at = on_scale(y, plot.log_y); std::isfinite(at)) box.include({0, at});
  };
  for (std::size_t i = 0; i < plot.y.size(); ++i) {
    if (plot.x[i] >= plot.fit_from || i + 2 >= plot.x.size()) include(plot.y[i]);
  }
  for (const Plot::Curve& curve : plot.curves) std::ranges::for_each(curve.y, include), include(0);
  if (box.low.y > box.high.y) box.include({});
  // A curve that varies only by rounding stays flat.
  const double padding = plot.log_y ? 0 : std::max(0.08 * box.size().y, 1e-3 * std::abs(box.center().y));
  return {box.low.y - padding, box.high.y + padding, plot.log_y};
}

/// A long curve keeps the lowest and the highest point of each stretch, and so its envelope.
std::vector<std::size_t> thinned(std::span<const double> y) {
  const std::size_t stretch = y.size() / 1200 + 1;
  std::vector<std::size_t> kept;
  for (std::size_t first = 0; first < y.size(); first += stretch) {
    const auto [low, high] = std::ranges::minmax_element(y.subspan(first, std::min(stretch, y.size() - first)));
    kept.push_back(&*std::min(low, high) - y.data());
    if (low != high) kept.push_back(&*std::max(low, high) - y.data());
  }
  return kept;
}

std::string grid(const Axis& across, const Axis& up) {
  std::string svg;
  const std::vector<Axis::Tick> marks = across.marks();
  for (std::size_t i = 0; i < marks.size(); ++i) {
    svg += fmt::format(R"(<line x1="{0:.2f}%" x2="{0:.2f}%" y2="100%"/>)"
                       R"(<text class="x{1}" x="{0:.2f}%" y="100%" dy="1.4em">{2}</text>)",
                       marks[i].percent, marks.size() > 6 && i % 2 == 1 ? " minor" : "", marks[i].label);
  }
  for (const Axis::Tick& mark : up.marks()) {
    svg += fmt::format(R"(<line y1="{0:.2f}%" y2="{0:.2f}%" x2="100%"/><text class="y" x="-6" y="{0:.2f}%">{1}</text>)",
                       100 - mark.percent, mark.label);
  }
  return svg;
}

/// The inner element clips the curves, and stretches them to whatever size the page gives it.
std::string curves(const Plot& plot, const Axis& across, const Axis& up) {
  const auto point = [&](double x, double y) {
    const double height = up.percent(y);
    if (!std::isfinite(height)) return std::string();
    return fmt::format("{:.2f},{:.1f} ", across.percent(x), std::clamp(100 - height, -100.0, 200.0));
  };
  std::string start, rest;
  for (const std::size_t i : thinned(plot.y)) {
    if (rest.empty()) start += point(plot.x[i], plot.y[i]);
    if (plot.x[i] >= plot.fit_from) rest += point(plot.x[i], plot.y[i]);
  }
  std::string svg = fmt::format(R"(<svg viewBox="0 0 100 100" preserveAspectRatio="none" stroke="{}">)"
                                R"(<polyline class="start" points="{}"/><polyline points="{}"/>)",
                                plot.color, start, rest);
  for (const Plot::Curve& curve : plot.curves) {
    std::string points;
    for (const std::size_t i : thinned(curve.y)) points += point(plot.x[i], curve.y[i]);
    svg += fmt::format(R"(<polyline stroke="{}" points="{}"/>)", curve.color, points);
  }
  return svg + "</svg>";
}

}  // namespace

Plot::Curve curve(std::string name, std::size_t index, std::vector<double> values) {
  const Color color = categorical(static_cast<float>(index + 1));
  return {std::move(name), fmt::format("#{:02x}{:02x}{:02x}", color.red, color.green, color.blue), std::move(values)};
}

std::string to_html(const Plot& plot) {
  if (plot.x.size() < 2) return {};
  const Axis across(plot.log_x ? std::log10(plot.x.front()) : std::min(0.0, plot.x.front()),
                    on_scale(plot.x.back(), plot.log_x), plot.log_x);
  const Axis up = y_axis(plot);

  std::string html = fmt::format(R"(<figure class="plot"><figcaption><b>{}</b>)", up.title(plot.y_label));
  for (const Plot::Curve& curve : plot.curves)
    html += fmt::format(R"(<span><i style="background: {}"></i>{}</span>)", curve.color, io::markup_text(curve.name));
  html += fmt::format(R"(</figcaption><svg role="img" aria-label="{} against {}">)", io::markup_text(plot.y_label),
                      io::markup_text(plot.x_label));
  if (plot.shade_from) {
    const double from = std::clamp(across.percent(*plot.shade_from), 0.0, 100.0);
    html += fmt::format(R"(<rect class="shade" x="{:.2f}%" width="{:.2f}%" height="100%"/>)", from, 100 - from);
  }
  html += grid(across, up);
  if (const double at = plot.marker ? across.percent(*plot.marker) : -1; at >= 0 && at <= 100)
    html += fmt::format(R"(<line class="marker" x1="{0:.2f}%" x2="{0:.2f}%" y2="100%"/>)", at);
  return html + fmt::format(R"({}<rect class="axes" width="100%" height="100%"/></svg><div>{}</div></figure>)",
                            curves(plot, across, up), across.title(plot.x_label));
}

}  // namespace tailrace::report
