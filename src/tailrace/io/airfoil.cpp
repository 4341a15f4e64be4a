#include "tailrace/io/airfoil.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "tailrace/base/units.hpp"
#include "tailrace/error.hpp"

namespace tailrace::io {
namespace {

/// Drops a byte-order mark, narrows UTF-16, and ends every line with \n.
std::string plain_text(std::string_view bytes) {
  for (const std::string_view mark : {"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"}) {
    if (bytes.starts_with(mark)) bytes.remove_prefix(mark.size());
  }
  std::string text;
  char previous = 0;
  for (const char c : bytes) {
    if (c == 0) continue;
    if (c != '\n' || previous != '\r') text += c == '\r' ? '\n' : c;
    previous = c;
  }
  // A no-break space and a typographic minus, as they come from documents.
  for (const auto& [from, to] : {std::pair{std::string_view("\u00a0"), " "}, {"\u2212", "-"}}) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos;) text.replace(at, from.size(), to);
  }
  return text;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  for (std::size_t at = 0; (at = text.find_first_not_of(separators, at)) != std::string_view::npos;) {
    words.push_back(text.substr(at, text.find_first_of(separators, at) - at));
    at += words.back().size();
  }
  return words;
}

std::optional<Vec2> pair_in(std::string_view line, std::string_view separators) {
  const std::vector<std::string_view> words = split(line, separators);
  // CAD programs add a z of zero, which must not be mistaken for the half of a number with a decimal comma.
  const bool flat = words.size() == 3 && parse_number(words[2]) == 0 &&
                    (line.find('.') != std::string_view::npos || line.find(',') == std::string_view::npos);
  if (words.size() != 2 && !flat) return std::nullopt;
  const std::optional<double> x = parse_number(words[0]), y = parse_number(words[1]);
  return x && y ? std::optional(Vec2{*x, *y}) : std::nullopt;
}

/// A comma either parts the two numbers or, if that leaves more than two, marks their decimals.
std::optional<Vec2> point_in(std::string line) {
  if (const auto point = pair_in(line, " \t;,\"")) return point;
  if (line.find('.') != std::string::npos) return std::nullopt;
  std::ranges::replace(line, ',', '.');
  return pair_in(line, " \t;\"");
}

std::vector<Vec2> read_points(const std::string& text, const std::string& name) {
  std::vector<Vec2> points;
  int number = 0, stray = 0;  // words may stand above and below the points, but not among them
  const auto refuse = [&](int line) {
    return InputError(fmt::format("{}:{}: expected two numbers, x and y; mend or remove this line", name, line));
  };
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find('\n', begin), text.size());
    ++number;
    std::string line = text.substr(begin, end - begin);
    line.erase(std::min(line.find('#'), line.size()));
    const std::vector<std::string_view> words = split(line, " \t;,\"\x1a");
    if (const std::optional<Vec2> point = point_in(line)) {
      if (stray != 0) throw refuse(stray);
      points.push_back(*point);
    } else if (!words.empty() && !points.empty()) {
      if (parse_number(words[0])) throw refuse(number);
      if (stray == 0) stray = number;
    }
  }
  return points;
}

/// Lednicer's form starts with the number of points on each surface, and gives both from nose to tail.
void undo_lednicer(std::vector<Vec2>& points, const std::string& name) {
  const Vec2 counts = points.front();
  if (counts.x < 2 || counts.y < 2 || counts.x != std::floor(counts.x) || counts.y != std::floor(counts.y)) return;
  const bool complete = counts.x + counts.y == static_cast<double>(points.size() - 1);
  Box2 rest;
  for (std::size_t i = 1; i < points.size(); ++i) rest.include(points[i]);
  if (!complete && rest.size().x > 2) return;  // a first corner in millimetres or per cent
  if (!complete) {
    throw InputError(fmt::format(
        "{}: the header promises {} + {} points, but {} follow; mend it, or put a letter in it if it is a name", name,
        counts.x, counts.y, points.size() - 1));
  }
  points.erase(points.begin());
  std::reverse(points.begin(), points.begin() + static_cast<std::ptrdiff_t>(counts.x));
}

}  // namespace

std::vector<Vec2> parse_airfoil(std::string_view text, const std::string& name) {
  std::vector<Vec2> points = read_points(plain_text(text), name);
  if (!points.empty()) undo_lednicer(points, name);
  if (points.size() < 3) {
    throw InputError(name +
                     ": this is neither a PNG or JPEG picture nor an airfoil, with x and y on each of its lines");
  }
  Box2 box;
  double twice_area = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    box.include(points[i]);
    twice_area += cross(points[i] - points[0], points[(i + 1) % points.size()] - points[0]);
  }
  const double chord = box.size().x;
  if (std::abs(points.front().x - points.back().x) > 0.05 * chord) {
    throw InputError(name +
                     ": the points do not return to where they began, so the file may be truncated; list them "
                     "from the tail over the top to the nose and back");
  }
  if (!std::isnormal(twice_area) || std::abs(twice_area) < 1e-9 * chord * chord) {
    throw InputError(name + ": the points enclose no area; give both the upper and the lower surface");
  }
  return points;
}

}  // namespace tailrace::io
