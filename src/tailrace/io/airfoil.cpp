#include "tailrace/io/airfoil.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "tailrace/base/text.hpp"
#include "tailrace/base/units.hpp"
#include "tailrace/error.hpp"
#include "tailrace/io/picture_formats.hpp"

namespace tailrace::io {
namespace {

constexpr std::size_t largest_file = 16'000'000, longest_line = 10'000, most_points = 100'000;

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  for (std::size_t at = 0; (at = text.find_first_not_of(separators, at)) != std::string_view::npos;) {
    words.push_back(text.substr(at, text.find_first_of(separators, at) - at));
    at += words.back().size();
  }
  return words;
}

/// A comma marks decimals within quotes, and on a line that has no point and parts its numbers by other means.
std::vector<std::string> fields_of(std::string line) {
  bool quoted = false;
  for (char& c : line) {
    quoted = quoted != (c == '"');
    if (quoted && c == ',') c = '.';
  }
  constexpr std::string_view separators = ", ;\"\x1a";
  const bool decimal = line.find('.') == std::string::npos && split(line, separators.substr(1)).size() > 1;
  for (std::size_t at = 0; decimal && at < line.size(); ++at) {
    if (line[at] == ',' && is_digit(line[at + 1]) && (at == 0 || line[at - 1] != '"')) line[at] = '.';
  }
  const std::vector<std::string_view> words = split(line, separators);
  return {words.begin(), words.end()};
}

/// CAD programs add a z of zero.
std::optional<Vec2> point_in(const std::vector<std::string>& fields) {
  if (fields.size() != 2 && (fields.size() != 3 || parse_number(fields[2]) != 0)) return std::nullopt;
  const std::optional<double> x = parse_number(fields[0]), y = parse_number(fields[1]);
  return x && y && std::max(std::abs(*x), std::abs(*y)) < 1e30 ? std::optional(Vec2{*x, *y}) : std::nullopt;
}

constexpr std::string_view mend = "mend or remove this line";

/// For a line that begins with a number, and is no point.
std::string remedy_for(const std::vector<std::string>& fields) {
  const bool numbers = std::ranges::all_of(fields, [](const std::string& f) { return parse_number(f).has_value(); });
  if (numbers && fields.size() > 2) return fmt::format("it has {}, so remove the other columns", fields.size());
  return std::string(mend);
}

std::vector<Vec2> read_points(std::string_view text, const std::string& name) {
  std::vector<Vec2> points;
  int number = 0, stray = 0;                 // words may stand above and below the points, but not among them
  int unreadable = 0, third_unreadable = 0;  // a title may begin with a digit too, but hardly three
  const auto refuse = [&](int line, std::string_view remedy = mend) {
    return InputError(fmt::format("{}:{}: expected two numbers, x and y; {}", name, line, remedy));
  };
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find('\n', begin), text.size());
    ++number;
    std::string_view line = text.substr(begin, end - begin);
    line = line.substr(0, line.find('#'));
    if (line.size() > longest_line) throw refuse(number, fmt::format("keep a line under {} characters", longest_line));
    const std::vector<std::string> fields = fields_of(std::string(line));
    if (const std::optional<Vec2> point = point_in(fields)) {
      if (stray != 0) throw refuse(stray);
      if (points.size() == most_points)
        throw InputError(fmt::format("{}: there are more than {} points; give fewer", name, most_points));
      points.push_back(*point);
    } else if (fields.size() > 2 && has_decimal_comma(line) && std::ranges::none_of(line, is_letter)) {
      throw refuse(number, "if commas mark decimals, put a semicolon or a space between the numbers");
    } else if (!fields.empty() && !points.empty()) {
      if (fields[0] == "Camber" || fields[0] == "Chord") break;  // further curves, as Airfoil Tools exports them
      if (parse_number(fields[0])) throw refuse(number, remedy_for(fields));
      if (stray == 0) stray = number;
    } else if (fields.size() > 1 && is_digit(fields[0].front()) && ++unreadable == 3) {
      third_unreadable = number;
    }
  }
  if (points.empty() && third_unreadable != 0)
    throw refuse(third_unreadable, "give them without units or other columns, and exponents with E");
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

std::vector<Vec2> parse_airfoil(std::string_view bytes, const std::string& name) {
  const std::string neither = fmt::format("{}: this is neither a picture ({}), an .npy array, an STL nor an airfoil",
                                          name, picture_format_names());
  if (bytes.size() > largest_file)
    throw InputError(fmt::format("{}, which has up to {}; give one of those", neither, format_bytes(largest_file)));
  const std::string text = plain_spelling(with_plain_line_ends(as_utf8(std::string(bytes), name)));
  if (text.find('\0') != std::string::npos) throw InputError(neither + " in UTF-8; save it as one of those");
  std::vector<Vec2> points = read_points(text, name);
  if (!points.empty()) undo_lednicer(points, name);
  if (points.size() < 3) throw InputError(neither + ", with x and y on each of its lines");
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
