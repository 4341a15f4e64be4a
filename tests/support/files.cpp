#include "support/files.hpp"

#include <zlib.h>

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "tailrace/error.hpp"

namespace tailrace::test {
namespace {

fs::path from_environment(const char* variable, const fs::path& otherwise) {
  const char* value = std::getenv(variable);
  return fs::absolute(value != nullptr ? value : otherwise);
}

}  // namespace

fs::path source_path(const std::string& relative) {
  return from_environment("TAILRACE_SOURCE", TAILRACE_SOURCE) / relative;
}
fs::path program_path() { return from_environment("TAILRACE_PROGRAM", TAILRACE_PROGRAM); }
fs::path outside_path(const std::string& relative) {
  return from_environment("TAILRACE_TEST_DATA", source_path("../shared")) / relative;
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::vector<std::string> lines(const std::string& text) { return split(text, '\n'); }

geometry::Drawing draw(Extent size, const std::function<bool(Vec2)>& inside, int samples) {
  geometry::Drawing drawing{size, std::vector<float>(size.count())};
  const Extent fine{samples, samples};
  for (std::int64_t i = 0; i < size.count(); ++i) {
    const Cell c = size.cell(i);
    int light = 0;
    for (std::int64_t s = 0; s < fine.count(); ++s) {
      light += inside({c.x + (fine.cell(s).x + 0.5) / samples, c.y + (fine.cell(s).y + 0.5) / samples}) ? 0 : 1;
    }
    drawing.grey[i] = static_cast<float>(255.0 * light / (samples * samples));
  }
  return drawing;
}

void save_png(const fs::path& path, const geometry::Drawing& drawing) {
  io::Image image{drawing.size, {}};
  for (int y = drawing.size.y - 1; y >= 0; --y) {
    for (int x = 0; x < drawing.size.x; ++x) {
      const auto grey = static_cast<std::uint8_t>(std::lround(drawing.grey[drawing.size.index({x, y})]));
      image.pixels.push_back({grey, grey, grey});
    }
  }
  io::write_file(path, io::encode_png(image));
}

std::vector<Triangle> box_triangles(const Box3& box) {
  std::vector<Triangle> triangles;
  for (int side = 0; side < 6; ++side) {
    const int a = side / 2, b = (a + 1 + (1 - side % 2)) % 3, c = 3 - a - b;
    const auto corner = [&](int along_b, int along_c) {
      Vec3 p = box.low;
      if (side % 2 == 1) p[a] = box.high[a];
      if (along_b == 1) p[b] = box.high[b];
      if (along_c == 1) p[c] = box.high[c];
      return p;
    };
    triangles.push_back({corner(0, 0), corner(1, 0), corner(1, 1)});
    triangles.push_back({corner(0, 0), corner(1, 1), corner(0, 1)});
  }
  return triangles;
}

std::map<std::string, std::vector<double>> read_csv(const fs::path& path) {
  const std::vector<std::string> rows = lines(io::read_file(path)), names = split(rows.at(0), ',');
  std::map<std::string, std::vector<double>> columns;
  for (std::size_t row = 1; row < rows.size(); ++row) {
    const std::vector<std::string> values = split(rows[row], ',');
    for (std::size_t i = 0; i < names.size(); ++i) columns[names[i]].push_back(std::stod(values.at(i)));
  }
  return columns;
}

std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::vector<float> read_vti_array(const fs::path& path, const std::string& name) {
  const std::string file = io::read_file(path);
  const std::size_t offset =
      std::stoull(file.substr(file.find("offset=\"", file.find("Name=\"" + name + '"')) + 8, 20));
  const char* at = file.data() + file.find('_', file.find("<AppendedData")) + 1 + offset;
  const auto next = [&] {
    std::uint64_t word = 0;
    std::memcpy(&word, at, sizeof word);
    at += sizeof word;
    return word;
  };
  std::vector<std::uint64_t> packed_sizes(next());
  const std::uint64_t full = next(), last = next();
  for (std::uint64_t& size : packed_sizes) size = next();

  std::vector<float> values;
  for (const std::uint64_t& packed : packed_sizes) {
    const uLongf expected = &packed == &packed_sizes.back() && last != 0 ? last : full;
    uLongf bytes = expected;
    std::vector<float> block(bytes / sizeof(float));
    const int status =
        uncompress(reinterpret_cast<Bytef*>(block.data()), &bytes, reinterpret_cast<const Bytef*>(at), packed);
    if (status != Z_OK || bytes != expected) throw std::runtime_error("a damaged block in " + path.string());
    values.insert(values.end(), block.begin(), block.end());
    at += packed;
  }
  return values;
}

}  // namespace tailrace::test
