// Passes over the values of a scan: counting them, finding them, and turning them into phases.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tailrace/case/scan.hpp"
#include "tailrace/case/scan_part.hpp"
#include "tailrace/io/volume/volume.hpp"

namespace tailrace {

/// How often each finite value occurs.
struct Histogram {
  static constexpr int most_labels = 16;
  struct Bin {
    double value, count;
  };
  /// Rising, and none empty. A grey scan of over 16 bits has 65536 bins at most, each named by its greatest value.
  std::vector<Bin> bins;
  double least = 0;
  bool grey = false;  ///< it has more values than `most_labels`

  /// Of all that was counted.
  [[nodiscard]] double share(double low, double high) const;
  /// The greatest value of the lower of two classes with the most variance between them (Otsu 1979).
  [[nodiscard]] double otsu_threshold() const;
};

/// Of the parts of all ranks, which all call it.
[[nodiscard]] Histogram count_values(const io::Volume& volume, const ScanPart& part, const Device& host);

[[nodiscard]] bool holds_any(const io::Volume& volume, const ValueSet& values);

/// The voxel is counted in the file.
[[nodiscard]] std::optional<Cell> find_not_finite(const io::Volume& volume, const ScanPart& part);

/// For each voxel of `part`, 1 + the index of the set that has its value, or 0. The volume's memory is given back on
/// the way.
[[nodiscard]] std::vector<std::uint8_t> split_values(io::Volume volume, const ScanPart& part,
                                                     std::span<const ValueSet> sets, int threads);

}  // namespace tailrace
