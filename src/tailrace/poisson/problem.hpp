// −∇·(k∇u) = f on a box of cells.
#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "tailrace/compute/slabs.hpp"
#include "tailrace/grid/grid.hpp"

namespace tailrace::poisson {

/// What holds on a side's face, half a cell outside the last centre. n is the outward normal.
struct Side {
  enum class Kind : std::uint8_t {
    flux,   ///< k ∂u/∂n = c, which flows in
    robin,  ///< a u + b ∂u/∂n = c, where a and b are not negative and not both zero
    periodic
  };
  Kind kind = Kind::flux;
  double a = 0, b = 0, c = 0;

  static Side fixed(double value) { return {Kind::robin, 1, 0, value}; }
  static Side flux(double inflow) { return {Kind::flux, 0, 0, inflow}; }
  friend bool operator==(const Side&, const Side&) = default;
};

/// A number for each cell: an array on the solver's device, or without one the same everywhere.
struct Values {
  double everywhere = 0;
  const double* array = nullptr;

  KERNEL double operator[](std::int64_t cell) const { return array != nullptr ? array[cell] : everywhere; }
};

inline constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

/// As equal as they can be, since a masked cell costs as much as any. Throws InputError if the ranks are too many.
[[nodiscard]] Slabs slabs_for(const Communicator& all, Extent cells);

struct Problem {
  Extent cells;  ///< 2D is one layer
  Vec3 spacing{1, 1, 1};
  Values source{0};
  Values conductivity{1};  ///< 0 masks a cell
  Values fixed{no_value};  ///< NaN leaves a cell free
  PerSide<Side> sides{};   ///< a periodic side faces another
  /// What messages call the three arrays.
  std::string source_name = "source", conductivity_name = "conductivity", fixed_name = "fixed";
  int dimensions = 3;  ///< how many indices those messages give a cell
  /// On several ranks the arrays hold this rank's slab. Slabs lie across the slowest axis, and start at even layers.
  std::optional<Slabs> slabs = {};

  [[nodiscard]] Slabs parts() const { return slabs.value_or(Slabs(cells)); }
};

}  // namespace tailrace::poisson
