#include "tailrace/io/stl.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <cstring>
#include <utility>

#include "tailrace/base/text.hpp"
#include "tailrace/base/units.hpp"
#include "tailrace/error.hpp"

namespace tailrace::io {
namespace {

constexpr std::size_t heading_bytes = 84, triangle_bytes = 50;
/// Products of four coordinates stay finite below this.
constexpr double farthest = 1e30;
constexpr std::string_view spaces = " \t\r\n", byte_order_mark = "\xef\xbb\xbf";

bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

bool is_word(std::string_view text, std::string_view lower_case) {
  return std::ranges::equal(text, lower_case, [](unsigned char a, char b) { return std::tolower(a) == b; });
}

std::size_t promised_triangles(std::string_view bytes) {
  std::uint32_t count = 0;
  if (bytes.size() >= heading_bytes) std::memcpy(&count, bytes.data() + heading_bytes - sizeof(count), sizeof(count));
  return count;
}

/// Binary files may begin with "solid" too, but hold a zero in their count, if nowhere else.
bool is_ascii(std::string_view bytes) {
  if (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
  bytes.remove_prefix(std::min(bytes.find_first_not_of(spaces), bytes.size()));
  return is_word(bytes.substr(0, 5), "solid") && bytes.substr(0, 256).find('\0') == std::string_view::npos;
}

/// The same for UTF-16, as a shell on Windows writes it.
bool is_wide_ascii(std::string_view bytes) {
  if (!is_utf16(bytes)) return false;
  std::string start(bytes.substr(2, 512));
  std::erase(start, '\0');
  return is_ascii(start);
}

std::vector<Triangle> parse_binary(std::string_view bytes, const std::string& name) {
  const std::size_t count = promised_triangles(bytes);
  if (bytes.size() < heading_bytes + count * triangle_bytes) {
    throw InputError(
        fmt::format("{}: the file is cut short or is no STL: it promises {} triangles in {} bytes; export it again",
                    name, count, bytes.size()));
  }
  // Some writers pad the file, and some never come back to fill in the count.
  const std::string_view rest = bytes.substr(heading_bytes + count * triangle_bytes);
  if (rest.size() % triangle_bytes == 0 && rest.find_first_not_of('\0') != std::string_view::npos) {
    throw InputError(fmt::format("{}: the STL promises {} triangles, but holds {}; export it again", name, count,
                                 count + rest.size() / triangle_bytes));
  }
  std::vector<Triangle> triangles(count);
  for (std::size_t t = 0; t < count; ++t) {
    std::array<float, 12> values{};
    std::memcpy(values.data(), bytes.data() + heading_bytes + t * triangle_bytes, sizeof(values));
    for (std::size_t corner = 0; corner < 3; ++corner) {
      const Vec3 p{values[3 + 3 * corner], values[4 + 3 * corner], values[5 + 3 * corner]};
      if (!(norm(p) <= farthest)) {
        throw InputError(fmt::format("{}: triangle {} has a corner that is not a number up to {:g}; export it again",
                                     name, t + 1, farthest));
      }
      triangles[t][corner] = p;
    }
  }
  return triangles;
}

class AsciiReader {
 public:
  AsciiReader(std::string_view text, const std::string& name) : text_(text), name_(name) {
    if (text.starts_with(byte_order_mark)) at_ = byte_order_mark.size();
  }

  std::vector<StlPart> read() {
    std::vector<StlPart> parts;
    bool open = false;
    for (std::string_view word = next(); !word.empty(); word = next()) {
      if (is_word(word, "solid") || (parts.empty() && is_word(word.substr(0, 5), "solid"))) {
        parts.push_back({std::string(title()), {}});
        open = true;
      } else if (is_word(word, "endsolid") || is_word(word, "end")) {
        static_cast<void>(title());
        open = false;
      } else if (is_word(word, "facet")) {
        // Without line breaks, the title of one part's end may have swallowed the start of the next.
        if (!std::exchange(open, true)) parts.emplace_back();
        parts.back().triangles.push_back(facet());
      } else if (open) {
        refuse(R"("facet" or "endsolid")", word);
      }
    }
    if (open) refuse("\"endsolid\"", {});
    return parts;
  }

 private:
  std::string_view next() {
    while (at_ < text_.size() && is_space(text_[at_])) ++at_;
    const std::size_t begin = at_;
    while (at_ < text_.size() && !is_space(text_[at_])) ++at_;
    return text_.substr(begin, at_ - begin);
  }

  /// The rest of the line, unless the file has no line breaks.
  std::string_view title() {
    const std::size_t begin = at_;
    const auto ends = [&] {
      return text_[at_] == '\r' || text_[at_] == '\n' || is_word(text_.substr(at_, 12), "facet normal");
    };
    while (at_ < text_.size() && !ends()) ++at_;
    std::string_view line = text_.substr(begin, at_ - begin);
    line.remove_prefix(std::min(line.find_first_not_of(spaces), line.size()));
    return line.substr(0, line.find_last_not_of(spaces) + 1);
  }

  Triangle facet() {
    std::string_view word = next();
    for (int skipped = 0; skipped < 6 && !is_word(word, "vertex"); ++skipped)
      word = next();  // the normal, "outer loop"
    Triangle triangle;
    for (Vec3& corner : triangle) {
      if (!is_word(word, "vertex")) refuse("\"vertex\"", word);
      for (int axis = 0; axis < 3; ++axis) {
        const std::optional<double> value = parse_number(word = next());
        if (!value)
          refuse(word.find(',') == std::string_view::npos ? "a number" : "a number with a decimal point", word);
        if (std::abs(*value) > farthest) refuse(fmt::format("a number up to {:g}", farthest), word);
        corner[axis] = *value;
      }
      word = next();
    }
    if (!is_word(word, "endloop")) refuse("\"endloop\" after three corners", word);
    word = next();
    if (!is_word(word, "endfacet")) refuse("\"endfacet\"", word);
    return triangle;
  }

  [[noreturn]] void refuse(std::string_view wanted, std::string_view found) const {
    std::string shown(found.substr(0, 30));
    std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
    throw InputError(fmt::format("{}:{}: expected {}, but {}; export the STL again", name_,
                                 1 + std::ranges::count(text_.substr(0, at_), '\n'), wanted,
                                 found.empty() ? "the file ends" : fmt::format("found \"{}\"", shown)));
  }

  std::string_view text_;
  const std::string& name_;
  std::size_t at_ = 0;
};

}  // namespace

bool is_stl(std::string_view bytes, std::string_view name) {
  const std::size_t count = promised_triangles(bytes), size = heading_bytes + count * triangle_bytes;
  if (count > 0 && bytes.size() >= size && bytes.size() < size + triangle_bytes) return true;
  const std::string_view start = bytes.substr(0, 1024);
  if (is_wide_ascii(bytes)) return true;
  if (is_ascii(bytes) &&
      (start.find("facet") != std::string_view::npos || start.find("FACET") != std::string_view::npos)) {
    return true;
  }
  return name.size() > 4 && is_word(name.substr(name.size() - 4), ".stl");
}

std::vector<StlPart> parse_stl(std::string_view bytes, const std::string& name) {
  const std::string narrowed = is_wide_ascii(bytes) ? as_utf8(std::string(bytes), name) : "";
  if (!narrowed.empty()) bytes = narrowed;
  std::vector parts =
      is_ascii(bytes) ? AsciiReader(bytes, name).read() : std::vector{StlPart{{}, parse_binary(bytes, name)}};
  std::erase_if(parts, [](const StlPart& part) { return part.triangles.empty(); });
  if (parts.empty()) throw InputError(name + ": the STL holds no triangles; export it again");
  return parts;
}

}  // namespace tailrace::io
