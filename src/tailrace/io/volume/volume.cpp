#include "tailrace/io/volume/volume.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "tailrace/base/units.hpp"
#include "tailrace/compute/slabs.hpp"
#include "tailrace/io/volume/formats.hpp"

namespace tailrace::io {
namespace {

using Kind = SampleType::Kind;

template <class Natural>
Volume::Values whole_numbers(Kind kind) {
  if (kind == Kind::integer) return std::vector<std::make_signed_t<Natural>>();
  return std::vector<Natural>();
}

Volume::Values no_values(SampleType type) {
  const std::size_t width = width_of(type);
  if (type.kind == Kind::real) return width == 4 ? Volume::Values(std::vector<float>()) : std::vector<double>();
  switch (width) {
    case 1: return whole_numbers<std::uint8_t>(type.kind);
    case 2: return whole_numbers<std::uint16_t>(type.kind);
    case 4: return whole_numbers<std::uint32_t>(type.kind);
    default: return whole_numbers<std::uint64_t>(type.kind);
  }
}

}  // namespace

double Encoding::lightness(double value) const {
  if (!palette.empty()) return palette.at(static_cast<std::size_t>(value));
  if (!white_is_zero) return value;
  return (type.kind == Kind::real ? 1 : std::ldexp(1.0, std::min(type.bits, 32)) - 1) - value;
}

std::string describe(const Encoding& encoding) {
  const Kind kind = encoding.type.kind;
  const char* numbers = kind == Kind::real ? "real" : kind == Kind::integer ? "signed" : "unsigned";
  return fmt::format("{}-bit {} values{}{}", encoding.type.bits, numbers,
                     encoding.white_is_zero ? " with 0 as white" : "",
                     encoding.palette.empty() ? "" : " with their own palette");
}

std::string format_size(Extent size) {
  return size.z == 1 ? fmt::format("{}x{}", size.x, size.y) : fmt::format("{}x{}x{}", size.x, size.y, size.z);
}

void require_memory(double bytes, const std::string& name, const Device& host) {
  if (bytes < 1 << 24) return;  // not worth asking the system, for each of thousands of slices
  const auto room = static_cast<double>(free_memory(host));
  if (bytes <= room) return;
  throw InputError(
      fmt::format("{}: reading it needs {} of memory, and {} is free; save a part of it, or use a larger machine", name,
                  format_bytes(bytes), format_bytes(room)));
}

std::size_t width_of(SampleType type) {
  return type.is_half() ? sizeof(float) : std::bit_ceil(static_cast<std::size_t>(type.bits + 7) / 8);
}

Volume reserve_volume(const std::string& name, Sizes sizes, const Encoding& encoding, const VolumeRequest& request) {
  const double voxels = static_cast<double>(sizes[0]) * static_cast<double>(sizes[1]) * static_cast<double>(sizes[2]);
  if (std::ranges::min(sizes) < 1 || std::ranges::max(sizes) > 1'000'000'000 || voxels > 1e15) {
    throw InputError(fmt::format("{}: the size {} is empty or far too large; give from 1 to 1e9 voxels along each axis",
                                 name, fmt::join(sizes, "x")));
  }
  const Extent size{static_cast<int>(sizes[0]), static_cast<int>(sizes[1]), static_cast<int>(sizes[2])};
  std::vector<std::int64_t> asked = request.shape;
  if (asked.size() == 2) asked.push_back(1);
  if (!asked.empty() && !std::ranges::equal(asked, sizes)) {
    throw InputError(fmt::format("{}: {} disagrees with {}, which is {} (x first); only a raw file needs a shape",
                                 request.shape_place, fmt::join(request.shape, "x"), name, format_size(size)));
  }
  if (request.admit) request.admit(size);
  Volume volume{size, encoding, no_values(encoding.type), {}};
  if (request.layers) {
    const auto [begin, end] = request.layers(size);
    volume.origin[slowest_axis(size)] = begin, volume.size[slowest_axis(size)] = end - begin;
  }
  const std::int64_t count = volume.size.count();
  require_memory(static_cast<double>(count) * static_cast<double>(width_of(encoding.type)), name, request.host);
  std::visit([&](auto& values) { values.reserve(count); }, volume.values);
  return volume;
}

char* append_values(Volume& volume, std::size_t count) {
  return std::visit(
      [&](auto& values) {
        values.resize(values.size() + count);
        return reinterpret_cast<char*>(values.data() + values.size() - count);
      },
      volume.values);
}

void swap_bytes(char* bytes, std::size_t count, std::size_t width) {
  for (char* item = bytes; item + width <= bytes + count; item += width) std::reverse(item, item + width);
}

}  // namespace tailrace::io
