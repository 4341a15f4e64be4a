// What a flow solver is made from. Values are in lattice units, and times in steps; positions are those of the grid.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tailrace/compute/device.hpp"
#include "tailrace/flow/state.hpp"
#include "tailrace/geometry/ports.hpp"

namespace tailrace::flow {

/// What a side or a port does. It lies half a cell outside the last centres.
/// Its functions take a position and a time, and are called from several threads.
struct Boundary {
  enum class Type : std::uint8_t {
    wall,         ///< no slip; it may slide at `velocity`
    slip,         ///< a plane of symmetry
    periodic,     ///< a whole side, joined to the opposite one, which must be periodic too
    velocity,     ///< imposes `velocity` at the density of rest
    flow_rate,    ///< the same, with `velocity` scaled so that exactly `inflow` enters
    pressure,     ///< imposes `excess_density`
    outflow,      ///< lets sound leave, and holds `excess_density` where the fluid moves at `velocity`
    equilibrium,  ///< sends in the equilibrium populations of `velocity`, whatever arrives
  };
  static constexpr std::int64_t forever = std::numeric_limits<std::int64_t>::max();

  Type type = Type::wall;
  std::function<Vec3(Vec3, double)> velocity = {};  ///< none is zero
  std::function<double(Vec3, double)> excess_density = [](Vec3, double) { return 0.0; };
  std::function<double(double)> inflow = {};
  bool varies = false;  ///< in time
  /// An outflow of uniform pressure may take `velocity` as a first guess, and adapt until it acts as a pressure does.
  /// After this many steps it becomes one.
  std::int64_t adapts_for = 0;

  [[nodiscard]] bool cuts_links() const { return type != Type::slip && type != Type::periodic; }
  [[nodiscard]] bool adapts_at(std::int64_t step) const { return step < adapts_for; }
};

struct Settings {
  std::string lattice = "D2Q9", collision = "trt";
  Precision precision = Precision::float32;
  PerSide<Boundary> sides{};
  std::map<std::string, Boundary> ports = {};  ///< those that differ from their side
  /// The velocity of each body's surface, which slides along itself. A body without one is at rest.
  std::map<int, std::function<Vec3(Vec3)>> sliding = {};
  /// The kinematic viscosity as a function of x, which makes room for a sponge.
  std::function<double(double)> viscosity = [](double) { return 1.0 / 6; };
  std::function<Vec3(double)> force = [](double) { return Vec3{}; };
  bool force_varies = false;
  /// The fluid starts in equilibrium with this. It is called from several threads.
  std::function<State(Vec3)> initial = [](Vec3) { return State{}; };

  /// Whether the ports have already acted at half strength. A full jump leaves a ripple from cell to cell that changes
  /// sign at every step, and that walls hardly damp.
  bool eased_start = false;

  /// Overrides the size of the slabs in which a pass works through a 3D lattice. It changes no result.
  std::optional<double> slab_cells = {};

  [[nodiscard]] PerAxis<bool> periodic() const {
    const auto joined = [&](int side) { return sides[side].type == Boundary::Type::periodic; };
    return {joined(side::left), joined(side::bottom), joined(side::back)};
  }
  [[nodiscard]] const Boundary& boundary(const geometry::Port& port) const {
    const auto own = ports.find(port.name);
    return own == ports.end() ? sides[port.side] : own->second;
  }
};

}  // namespace tailrace::flow
