// Volumes from .npy files, and from the zip archives of them that numpy.savez writes.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zip.h>

#include <algorithm>
#include <cstring>

#include "tailrace/io/npy.hpp"
#include "tailrace/io/npy_header.hpp"
#include "tailrace/io/volume/formats.hpp"

namespace tailrace::io {
namespace {

class Member final : public ByteStream {
 public:
  Member(const std::filesystem::path& path, zip_t* archive, zip_uint64_t index, const std::string& member)
      : ByteStream(fmt::format("{} ({})", path.string(), member)),
        file_(zip_fopen_index(archive, index, 0), zip_fclose) {
    zip_stat_t facts{};
    if (!file_ || zip_stat_index(archive, index, 0, &facts) != 0)
      throw error(fmt::format("cannot unpack it ({}); save it again with numpy.savez", zip_strerror(archive)));
    const double growth = facts.comp_method == ZIP_CM_STORE ? 1 : most_deflation;
    most_bytes_ = static_cast<double>(facts.size);
    if (facts.comp_method == ZIP_CM_STORE || facts.comp_method == ZIP_CM_DEFLATE)
      most_bytes_ = std::min(most_bytes_, growth * static_cast<double>(std::filesystem::file_size(path)));
  }

  [[nodiscard]] std::size_t read(char* to, std::size_t count) override {
    return std::max<zip_int64_t>(zip_fread(file_.get(), to, count), 0);
  }
  [[nodiscard]] double most_bytes() const override { return most_bytes_; }
  [[nodiscard]] bool is_sound() override {
    char next = 0;
    return zip_fread(file_.get(), &next, 1) >= 0;
  }

 private:
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file_;
  double most_bytes_ = 0;
};

bool is_scan_shape(const NpyHeader& header) { return header.shape.size() == 2 || header.shape.size() == 3; }

/// The next `count` values, as a Volume holds them.
void read_values(ByteStream& stream, const NpyHeader& header, char* to, std::size_t count) {
  const std::size_t width = header.type.bits / 8;
  if (stream.read(to, count * width) < count * width) throw header.cut_short(stream);
  if (header.swapped) swap_bytes(to, count * width, width);
  if (!header.type.is_half()) return;
  for (std::size_t i = count; i-- > 0;) {
    const auto value = static_cast<float>(header.convert(to + i * width));
    std::memcpy(to + i * sizeof value, &value, sizeof value);
  }
}

/// The file holds one plane of constant x after another, with z fastest. A few at a time fill whole runs of each row.
template <class T>
void read_fortran_order(ByteStream& stream, const NpyHeader& header, const Volume& volume, std::vector<T>& values) {
  const Extent size = volume.size, whole = volume.whole;
  const std::int64_t plane = std::int64_t{size.y} * size.z;
  const int most_planes = std::clamp(size.x / 16, 1, 32);
  std::vector<T> planes(most_planes * plane), stored(size == whole ? 0 : std::int64_t{whole.y} * whole.z);
  const auto read_plane = [&](T* to) {
    if (stored.empty()) return read_values(stream, header, reinterpret_cast<char*>(to), plane);
    read_values(stream, header, reinterpret_cast<char*>(stored.data()), stored.size());
    for (std::int64_t y = 0; y < size.y; ++y)
      std::copy_n(stored.data() + (volume.origin.y + y) * whole.z + volume.origin.z, size.z, to + y * size.z);
  };
  for (int first = 0; first < size.x; first += most_planes) {
    const int count = std::min(most_planes, size.x - first);
    for (int x = 0; x < count; ++x) read_plane(planes.data() + x * plane);
    values.resize(size.count());
    const T* from = planes.data();
    for (int y = 0; y < size.y; ++y) {
      for (int z = 0; z < size.z; ++z, ++from) {
        T* row = &values[size.index({first, y, z})];
        for (int x = 0; x < count; ++x) row[x] = from[x * plane];
      }
    }
  }
}

void read_c_order(ByteStream& stream, const NpyHeader& header, Volume& volume) {
  constexpr std::size_t block = 1 << 20;
  const std::size_t count = volume.size.count(), start = volume.before() * (header.type.bits / 8);
  if (stream.skip(start) < start) throw header.cut_short(stream);
  for (std::size_t first = 0; first < count; first += block) {
    const std::size_t run = std::min(block, count - first);
    read_values(stream, header, append_values(volume, run), run);
  }
}

Volume read_npy_file(const std::filesystem::path& path, const VolumeRequest& request) {
  FileStream stream(path);
  return read_npy_volume(stream, read_npy_header(stream), request);
}

bool is_zip(std::string_view start) { return start.starts_with("PK\3\4") || start.starts_with("PK\5\6"); }

Volume read_npz(const std::filesystem::path& path, const VolumeRequest& request) {
  const std::unique_ptr<zip_t, void (*)(zip_t*)> archive(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard);
  if (!archive)
    throw InputError(path.string() + ": this archive is truncated or damaged; save it again with numpy.savez");
  const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(archive.get(), 0));
  const auto name_of = [&](zip_uint64_t index) {
    const char* name = zip_get_name(archive.get(), index, 0);
    return std::string(name != nullptr ? name : "?");
  };
  std::vector<zip_uint64_t> scans;
  std::vector<std::string> members;
  for (zip_uint64_t i = 0; i < count; ++i) {
    members.push_back(name_of(i));
    try {
      Member member(path, archive.get(), i, name_of(i));
      const NpyHeader header = read_npy_header(member);
      members.back() += ' ' + format_shape(header.shape);
      if (is_scan_shape(header)) scans.push_back(i);
    } catch (const InputError&) {
      if (count == 1) throw;
      members.back() += " (not numbers)";
    }
  }
  if (scans.size() != 1) {
    constexpr std::size_t most_listed = 20;
    if (count > most_listed) members.resize(most_listed), members.emplace_back("and more");
    if (count == 0) members.emplace_back("nothing");
    throw InputError(
        fmt::format("{}: the archive has {} 2D or 3D array, as it holds {}; save the scan alone with numpy.save, or "
                    "unpack its slices",
                    path.string(), scans.empty() ? "no" : "more than one", fmt::join(members, ", ")));
  }
  Member member(path, archive.get(), scans[0], name_of(scans[0]));
  return read_npy_volume(member, read_npy_header(member), request);
}

}  // namespace

Volume read_npy_volume(ByteStream& stream, const NpyHeader& header, const VolumeRequest& request) {
  if (!is_scan_shape(header))
    throw stream.error(
        fmt::format("the shape {} is not 2D or 3D; save an array [y, x] or [z, y, x]", format_shape(header.shape)));
  static_cast<void>(header.count(stream));
  Sizes sizes{1, 1, 1};
  std::ranges::reverse_copy(header.shape, sizes.begin());
  Volume volume = reserve_volume(stream.name(), sizes, {header.type}, request);
  if (header.fortran_order) {
    std::visit([&](auto& values) { read_fortran_order(stream, header, volume, values); }, volume.values);
  } else {
    read_c_order(stream, header, volume);
  }
  if (volume.after() == 0) finish_npy(stream);
  return volume;
}

const VolumeFormat npy_volume{begins_as_npy, read_npy_file, true}, npz_volume{is_zip, read_npz};

}  // namespace tailrace::io
