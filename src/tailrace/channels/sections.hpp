// Cross-sections of a whole network, on the host. They are levels of a potential that falls along the flow, so each
// carries all of it, however the channels bend and branch. All ranks call each function, with their own cells and
// rims, and all get the same figures.
#pragma once

#include <utility>

#include "tailrace/channels/passages.hpp"

namespace tailrace::channels {

/// Of a value over a section.
struct Spread {
  double mean = 0, deviation = 0;  ///< weighted by the flow
  double area_deviation = 0;       ///< weighted by area, about the area's own mean
};

/// A plane across the flow, with one of the rank's cells or a negative number for each point. Points are one cell
/// apart.
struct Cut {
  Extent size;
  std::vector<int> cells;
  double distance;
};

class Sections {
 public:
  /// The first section is where fluid enters, and the last is where it leaves.
  static constexpr int stretches = 200;

  /// `passages` and the host's `fluxes` must outlive it.
  Sections(const Passages& passages, const double* fluxes, std::span<const double> potential);

  /// The mean length of the fluid's paths. The sections divide it evenly.
  [[nodiscard]] double length() const { return length_; }

  /// For each section. `given` is what flows in through each rim.
  [[nodiscard]] std::vector<Spread> spreads(std::span<const double> cells, std::span<const double> given) const;

  /// Through the fastest stream at this share of the length, for channels of about this `width`.
  [[nodiscard]] Cut cut(double share, double width) const;

 private:
  /// The fastest cell of a stretch, or else one of the nearest that has cells.
  struct Stream {
    Cell at;
    int stretch;
    Vec3 velocity;
  };
  [[nodiscard]] Stream fastest(int wanted) const;

  const Passages& passages_;
  Voxels faces_;
  std::vector<std::int16_t> stretch_of_;  ///< of the cells and the ghosts
  double length_ = 0;
};

/// The least and the most.
[[nodiscard]] std::pair<double, double> value_range(const Communicator& all, std::span<const double> values);

/// Over the rims through which fluid enters or leaves. Each rim has its outflow and its value.
[[nodiscard]] Spread spread_at_ends(std::span<const double> outflows, std::span<const double> values, bool leaving,
                                    const Communicator& all);

}  // namespace tailrace::channels
