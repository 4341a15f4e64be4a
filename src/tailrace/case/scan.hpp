// A scan as `tailrace pores` takes it: read, cropped, smoothed, and split into solid, pore and other phases.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tailrace/compute/slabs.hpp"
#include "tailrace/io/held.hpp"

namespace tailrace {

/// Some of the values that a scan stores.
struct ValueSet {
  /// Both ends belong to it, and either may be infinite.
  struct Range {
    double low, high;
  };
  std::vector<Range> ranges;
};

/// "255", "85,170", "0:89", ":89" or "128:". Throws InputError, like the rest.
[[nodiscard]] ValueSet parse_value_set(std::string_view text, const std::string& place);
/// What `parse_value_set` reads back.
[[nodiscard]] std::string to_text(const ValueSet& values);

/// Along x, y and z: the first voxel that is kept, and the first that is not. An empty end is the scan's own.
using Crop = std::array<std::array<std::optional<int>, 2>, 3>;

/// "0:100,50:,:" or, for a picture, the first two.
[[nodiscard]] Crop parse_crop(std::string_view text, const std::string& place);
[[nodiscard]] std::string to_text(const Crop& crop);

struct ScanOptions {
  std::vector<std::int64_t> shape;  ///< of a raw file, x first
  std::optional<ValueSet> pore;
  std::vector<ValueSet> phases;  ///< that conduct beside the pore
  std::optional<Crop> crop;
  std::optional<double> smooth;  ///< the deviation of a Gaussian, in voxels
  io::Held held = {};
};

struct Scan {
  static constexpr std::uint8_t solid = 0, pore = 1, first_phase = 2;
  static constexpr int most_phases = 14;

  Extent size;                       ///< a picture has one layer
  Cell origin;                       ///< of the crop, in the file
  std::vector<std::uint8_t> phases;  ///< for each voxel of this rank's slab, x fastest
  std::string choice;                ///< what was taken for pore and why: "values up to 89, by Otsu's threshold"
  std::vector<std::string> warnings;
  Slabs slabs = size;  ///< at least two layers thick, and balanced by what is not solid
};

/// Names a setting ("pore", "phase", "shape", "crop" or "smooth") in a message: "--pore", or "case.toml: pore".
using PlaceOf = std::function<std::string(const std::string& key)>;

/// All ranks of `device` call it. Each reads a part of the file, and an InputError is thrown on all alike.
[[nodiscard]] Scan read_scan(const std::filesystem::path& path, const ScanOptions& options, const PlaceOf& place,
                             const Device& device);

}  // namespace tailrace
