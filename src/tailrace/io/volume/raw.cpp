// Files of nothing but values, gzipped or not.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>

#include "tailrace/base/text.hpp"
#include "tailrace/base/vec.hpp"
#include "tailrace/io/picture_formats.hpp"
#include "tailrace/io/volume/formats.hpp"

namespace tailrace::io {
namespace {

constexpr std::size_t raw_block = 1 << 20;

/// The last three numbers that are joined by x, or else the last two.
std::vector<std::int64_t> shape_in(std::string_view name) {
  constexpr std::string_view digits = "0123456789";
  std::vector<std::int64_t> shape, numbers;
  for (std::size_t at = name.find_first_of(digits); at != std::string_view::npos; at = name.find_first_of(digits, at)) {
    at = std::from_chars(name.begin() + at, name.end(), numbers.emplace_back()).ptr - name.begin();
    if (name.substr(at).starts_with('x') && name.find_first_of(digits, at) == at + 1) continue;
    if (numbers.size() == 3 || (numbers.size() == 2 && shape.size() < 3)) shape = numbers;
    numbers.clear();
  }
  return shape;
}

/// `length` is infinite for a file that was not unpacked to its end.
InputError wrong_length(const ByteStream& stream, const RawLayout& layout, double length, bool unpacked) {
  const double ratio = length / layout.bytes();
  std::string remedy = "check the shape, and that the file is whole and has no header";
  if (layout.type.bits == 8 && (ratio == 2 || ratio == 4)) {
    remedy = fmt::format(
        "that is {:g} bytes a voxel: check the shape, or declare wider values with a file name that contains uint16, "
        "uint32 or float32, followed by be if they are big-endian",
        ratio);
  }
  const std::string held = std::isfinite(length)                  ? fmt::format("{:.0f}", length)
                           : layout.bytes() > stream.most_bytes() ? "far fewer"
                                                                  : "far more";
  return stream.error(fmt::format("the file holds {} bytes{}, but {} voxels of {} bits (from {}) take {:.0f} bytes; {}",
                                  held, unpacked ? " when unpacked" : "", fmt::join(layout.shape, "x"),
                                  layout.type.bits, layout.source, layout.bytes(), remedy));
}

/// The bytes that are left; infinite if they are over `expected`, and too many to count in a moment.
double skip_rest(FileStream& stream, std::size_t expected) {
  const std::size_t most = expected + 64 * raw_block, length = stream.skip(most);
  if (length == most) return infinity;
  if (!stream.is_sound()) throw stream.error("this gzipped file is truncated or damaged; copy it again");
  return static_cast<double>(length);
}

}  // namespace

RawLayout::RawLayout(const std::filesystem::path& path, const VolumeRequest& request)
    : shape(request.shape), source(request.shape_place) {
  const std::string name = lower_name(path);
  if (shape.empty()) shape = shape_in(name), source = "its name";
  const auto declares = [&](std::string_view word) {
    const std::size_t at = name.find(word);
    if (at == std::string::npos) return false;
    const std::string rest = name.substr(at + word.size());
    big_endian = rest.starts_with("be") && !is_letter(rest[2]);
    return true;
  };
  if (declares("uint16")) type.bits = 16;
  if (declares("uint32")) type.bits = 32;
  if (declares("float32")) type = {SampleType::Kind::real, 32};
}

double RawLayout::bytes() const {
  double product = type.bits / 8.0;
  for (const std::int64_t size : shape) product *= static_cast<double>(size);
  return product;
}

Volume read_raw(const std::filesystem::path& path, const VolumeRequest& request) {
  const RawLayout layout(path, request);
  FileStream stream(path);
  if (layout.shape.empty()) {
    throw stream.error(
        fmt::format("this is not a {} file, nor an .npz; if it is raw, give its size with {} "
                    "(x first) or in a name such as rock_200x200x200.raw",
                    picture_format_names(), request.shape_place));
  }
  if (layout.shape.size() < 2 || layout.shape.size() > 3 || std::ranges::min(layout.shape) < 1) {
    throw stream.error(
        fmt::format("{} (from {}) is not a size; give two or three numbers from 1 up, such as 200x200x100",
                    fmt::join(layout.shape, "x"), layout.source));
  }
  const auto stored = static_cast<double>(std::filesystem::file_size(path));
  // The first two values may happen to be gzip's signature.
  const bool packed = stream.is_gzipped() && (stored != layout.bytes() || lower_name(path).ends_with(".gz"));
  if (!packed && stored != layout.bytes()) throw wrong_length(stream, layout, stored, false);
  if (layout.bytes() > stream.most_bytes()) throw wrong_length(stream, layout, skip_rest(stream, 0), true);

  const Sizes sizes{layout.shape[0], layout.shape[1], layout.shape.size() == 3 ? layout.shape[2] : 1};
  Volume volume = reserve_volume(path.string(), sizes, {layout.type}, request);
  const std::size_t count = volume.size.count(), width = width_of(layout.type);
  const std::size_t start = volume.before() * width;
  if (const std::optional<std::string> doubt = doubt_layout(layout, FileStream(path).take(raw_block)))
    volume.warnings.push_back(path.string() + ": " + *doubt);
  if (!packed) {
    char* values = append_values(volume, count);
    if (!std::ifstream(path, std::ios::binary)
             .seekg(static_cast<std::streamoff>(start))
             .read(values, static_cast<std::streamsize>(count * width)))
      throw stream.error("cannot read all of it; copy it again");
    if (layout.big_endian) swap_bytes(values, count * width, width);
    return volume;
  }
  std::size_t filled = stream.skip(start);
  for (std::size_t first = 0; first < count && filled == start + first * width; first += raw_block) {
    const std::size_t run = std::min(raw_block, count - first);
    char* values = append_values(volume, run);
    filled += stream.read(values, run * width);
    if (layout.big_endian) swap_bytes(values, run * width, width);
  }
  if (volume.after() > 0 && filled == start + count * width) return volume;
  // Values of 32 bits that were not declared make it four times as long.
  const double length = static_cast<double>(filled) + skip_rest(stream, 3 * filled);
  if (length != layout.bytes()) throw wrong_length(stream, layout, length, true);
  return volume;
}

}  // namespace tailrace::io
