// The readers behind read_volume, and what they share. All throw InputError.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "tailrace/io/byte_stream.hpp"
#include "tailrace/io/npy_header.hpp"
#include "tailrace/io/volume/volume.hpp"

namespace tailrace::io {

/// A format that a file's start gives away.
struct VolumeFormat {
  bool (*matches)(std::string_view start);
  Volume (*read)(const std::filesystem::path& path, const VolumeRequest& request);
  bool may_be_gzipped = false;
};

/// The first that matches is taken. The last reads every picture format.
extern const VolumeFormat npy_volume, npz_volume, tiff_volume, picture_volume;
inline constexpr std::array volume_formats{&npy_volume, &npz_volume, &tiff_volume, &picture_volume};

/// Null if the file has none of them. Throws if it is gzipped, and may not be.
[[nodiscard]] const VolumeFormat* find_volume_format(const std::filesystem::path& path);

/// Along x, y and z, as a header gives them: not yet known to be sensible.
using Sizes = std::array<std::int64_t, 3>;

/// Checks the sizes against the request and the memory. The values of the layers that it asks for are reserved but
/// not yet there, so that a false header costs nothing.
[[nodiscard]] Volume reserve_volume(const std::string& name, Sizes sizes, const Encoding& encoding,
                                    const VolumeRequest& request);

/// The bytes that a value of this type takes in a Volume.
[[nodiscard]] std::size_t width_of(SampleType type);

/// Appends values, and returns their bytes to be filled in.
[[nodiscard]] char* append_values(Volume& volume, std::size_t count);

/// Whether any of the layer `z` of its file belongs to the volume.
[[nodiscard]] inline bool has_layer(const Volume& volume, std::int64_t z) {
  return z >= volume.origin.z && z < volume.origin.z + volume.size.z;
}

/// Reverses each run of `width` bytes.
void swap_bytes(char* bytes, std::size_t count, std::size_t width);

/// "16-bit unsigned values".
[[nodiscard]] std::string describe(const Encoding& encoding);

/// The file's name, in lower case.
[[nodiscard]] std::string lower_name(const std::filesystem::path& path);

/// Whether `start` begins as a TIFF does.
[[nodiscard]] bool is_tiff(std::string_view start);

/// What the request or else the file's name says of a raw file.
struct RawLayout {
  std::vector<std::int64_t> shape;  ///< empty if neither says
  std::string source;               ///< of the shape
  SampleType type;
  bool big_endian = false;

  RawLayout(const std::filesystem::path& path, const VolumeRequest& request);
  [[nodiscard]] double bytes() const;
};

/// A warning, if the first bytes of the file fit another byte order or another shape far better.
[[nodiscard]] std::optional<std::string> doubt_layout(const RawLayout& layout, std::string start);

[[nodiscard]] Volume read_raw(const std::filesystem::path& path, const VolumeRequest& request);
/// What follows the header.
[[nodiscard]] Volume read_npy_volume(ByteStream& stream, const NpyHeader& header, const VolumeRequest& request);
[[nodiscard]] Volume read_slices(const std::filesystem::path& folder, const VolumeRequest& request);

}  // namespace tailrace::io
