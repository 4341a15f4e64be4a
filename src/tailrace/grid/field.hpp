#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "tailrace/compute/device.hpp"
#include "tailrace/compute/view.hpp"
#include "tailrace/grid/grid.hpp"

namespace tailrace {

/// A value in each cell, on a device. There may be room for only a few layers of them at a time.
struct Scalars {
  /// The layers from `begin` to `end`. They last until the same source is asked for any others.
  using Source = std::function<const float*(int begin, int end)>;

  Extent size;
  int most_layers;  ///< two or more, unless the box has one
  Source layers;

  Scalars(Extent cells, int most, Source source) : size(cells), most_layers(most), layers(std::move(source)) {}
  Scalars(View<const float> all)
      : Scalars(all.size, all.size.z, [all](int begin, int) { return all.data + all.size.index({0, 0, begin}); }) {}
};

/// A named scalar or vector in each cell. This is all that output knows of a solver.
struct Field {
  std::string name;
  std::vector<Scalars> components;
};

/// A host array with a value for each cell of `target`. Where the target is coarser than `source` the values are
/// averaged, and where it is finer they are interpolated. A target of one layer is a slice, which has no thickness.
/// The work is done on `device`.
[[nodiscard]] std::vector<float> resample(const Device& device, const Scalars& values, const Grid& source,
                                          const Grid& target);

/// The values in `cells`, on the host.
[[nodiscard]] std::vector<float> gather(const Device& device, const Scalars& values, std::span<const Cell> cells);

/// Fills `to`, on the host or on `device`, with the values of the cells from `first` on.
void copy(const Device& device, std::span<float> to, const Scalars& values, std::int64_t first = 0);

}  // namespace tailrace
