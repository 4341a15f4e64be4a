// Scans as their files store them: TIFF, folders of slices, raw files, .npy, .npz, PNG and JPEG.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "tailrace/compute/device.hpp"
#include "tailrace/compute/view.hpp"
#include "tailrace/io/held.hpp"
#include "tailrace/io/sample_type.hpp"

namespace tailrace::io {

/// What the stored values are, and how a viewer shows them.
struct Encoding {
  SampleType type;
  bool white_is_zero = false;
  std::vector<float> palette = {};  ///< the lightness of each index, if there is one

  /// Greater is lighter, and 0 is black.
  [[nodiscard]] double lightness(double value) const;
  friend bool operator==(const Encoding&, const Encoding&) = default;
};

struct Volume {
  template <class... T>
  using VectorOfOne = std::variant<std::vector<T>...>;
  using Values = VectorOfOne<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, std::int8_t, std::int16_t,
                             std::int32_t, std::int64_t, float, double>;

  Extent size;  ///< a picture has one layer
  Encoding encoding;
  Values values;  ///< x fastest, in the narrowest type that holds the file's; of colours, the red
  std::vector<std::string> warnings;
  /// Where only some layers were read: the size of the file, and the first voxel of those.
  Extent whole = size;
  Cell origin = {};

  /// The values of the file that come before these, and after them.
  [[nodiscard]] std::int64_t before() const { return whole.index(origin); }
  [[nodiscard]] std::int64_t after() const { return whole.count() - before() - size.count(); }
};

/// Across the slowest axis of a file. There may be none.
struct Layers {
  int begin, end;
};

struct VolumeRequest {
  std::vector<std::int64_t> shape = {};  ///< x first: that of a raw file, and a check on any other
  std::string shape_place = "shape";     ///< names it in a message
  /// Is told the size before the values are read, and may throw.
  std::function<void(Extent)> admit = {};
  Held held = {};
  /// Chooses what is read; without it, all is. Damage to the rest goes unseen, and a checksum is tested only by a
  /// request that has the last layer.
  std::function<Layers(Extent)> layers = {};
  Device host = {};  ///< whose memory takes the values
};

/// Goes by the file's content. Throws InputError.
[[nodiscard]] Volume read_volume(const std::filesystem::path& path, const VolumeRequest& request = {});

/// "20x30x40", or "20x30" for one layer.
[[nodiscard]] std::string format_size(Extent size);

/// Throws InputError, beginning with `name`, unless `host` has that many bytes free.
void require_memory(double bytes, const std::string& name, const Device& host = {});

}  // namespace tailrace::io
