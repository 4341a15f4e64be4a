#include "tailrace/simulation/drive.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numbers>
#include <span>

#include "tailrace/error.hpp"
#include "tailrace/geometry/regions.hpp"
#include "tailrace/report/summary.hpp"

namespace tailrace::simulation {
namespace {

using Type = Case::Boundary::Type;

struct Range {
  double low = infinity, high = -infinity;

  void include(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  [[nodiscard]] bool empty() const { return low > high; }
  [[nodiscard]] double size() const { return empty() ? 0 : high - low; }
};

/// The start, and if anything changes, moments scattered over the run so that no period hides between them.
std::vector<double> moments_of(const Case& c) {
  if (!c.varies()) return {0};
  if (c.time.end == Case::Time::End::steady) {
    throw InputError(
        at(c.time.place) +
        "the flow cannot become steady while a boundary or the acceleration depends on t; give end a time");
  }
  std::optional<double> span = c.time.duration ? c.time.duration : c.time.limit;
  if (!span && c.time.step && c.time.steps) span = *c.time.step * static_cast<double>(*c.time.steps);
  if (!span)
    throw InputError(at(c.time.place) +
                     "a case that depends on t must say how long it lasts; give end a time, or give step");
  std::vector<double> moments{0, *span};
  for (int i = 1; i < 64; ++i) moments.push_back(*span * std::fmod(i * std::numbers::phi, 1));
  return moments;
}

class Estimator {
 public:
  Estimator(const Case& c, const Domain& domain)
      : c_(c), domain_(domain), moments_(moments_of(c)), extent_(largest(c.grid.bounds().size())) {
    hydraulic_diameter_ = diameter_for(Walls::stepped);
  }

  Drive estimate() {
    for (const Opening& opening : domain_.openings) add_opening(opening);
    require_outlets();
    add_start();
    for (std::size_t body = 0; body < c_.solids.size(); ++body) {
      for (const geometry::WallPoint& wall : domain_.walls[body]) {
        impose(cross(c_.solids[body].angular_velocity, wall.sampler.point - c_.solids[body].pivot));
      }
    }
    drive_.speed = domain_.slabs.ranks().most(drive_.speed);
    if (drive_.speed > 0) drive_.stated_speed = drive_.speed;
    drive_.width = infinity;
    for (int a = 0; a < c_.grid.dimensions; ++a) drive_.width = std::min(drive_.width, c_.grid.bounds().size()[a]);
    if (!c_.solids.empty() && c_.obstacle() == nullptr)
      drive_.width = std::min(drive_.width, diameter_for(Walls::smooth) / (4 - c_.grid.dimensions));
    if (hydraulic_diameter_ < 2 * extent_) drive_.passage = hydraulic_diameter_ / (4 - c_.grid.dimensions);
    add_throughflow();
    add_pressures();
    add_force();
    drive_.speed = std::max(drive_.speed, c_.flow.reference.speed.value_or(0));
    return drive_;
  }

 private:
  enum class Walls : std::uint8_t { stepped, smooth };

  /// Four times the fluid's volume over the walls' area. That is summed in whole numbers, so that ranks agree.
  [[nodiscard]] double diameter_for(Walls walls) const {
    constexpr double parts = 1 << 16;
    std::int64_t sum = 0;
    for (const std::vector<geometry::WallPoint>& points : domain_.walls) {
      for (const geometry::WallPoint& point : points)
        sum += std::llround(parts * (walls == Walls::smooth ? point.area : 1));
    }
    double faces = static_cast<double>(domain_.slabs.ranks().total(sum)) / parts;
    for (std::size_t port = 0; port < domain_.port_boundaries.size(); ++port) {
      if (domain_.port_boundaries[port].type == Type::wall)
        faces += static_cast<double>(domain_.ports.all()[port].cells.size());
    }
    return std::min(4 * c_.grid.cell_size * static_cast<double>(domain_.voxels.fluid_cells()) / faces, 2 * extent_);
  }

  void impose(Vec3 velocity) { drive_.speed = std::max(drive_.speed, norm(velocity)); }

  void require_finite(double value, const std::string& place, Vec3 point, double time) const {
    if (std::isfinite(value)) return;
    throw InputError(fmt::format("{}a formula is not finite at ({}) m and t = {:g} s; check its divisions and roots",
                                 at(place), report::format_vector(point, c_.grid.dimensions), time));
  }

  static bool feeds(const Case::Boundary& b, double inflow, double inward_speed) {
    return b.type != Type::wall && !b.sets_pressure() && (inflow != 0 || inward_speed != 0);
  }

  void add_opening(const Opening& opening) {
    const Case::Boundary& b = opening.boundary;
    const std::vector<Vec3> points = domain_.points_on(opening);
    const Vec3 inward = -1 * as_vector(side::outward(opening.side));
    std::vector<double>& inflows = inflows_.emplace_back();
    for (const double time : moments_) {
      if (!b.uses_time() && !inflows.empty()) {
        inflows.push_back(inflows[0]);
        continue;
      }
      double inflow = b.rate({}, time);
      impose((c_.grid.dimensions == 2 ? 1.5 : 2) * inflow / opening.area * inward);
      for (const Vec3 point : points) {
        const Vec3 velocity = b.velocity ? (*b.velocity)(point, time) : Vec3{};
        require_finite(norm(velocity) + b.pressure(point, time) + inflow, b.place, point, time);
        if (b.type == Type::wall && dot(velocity, inward) != 0) {
          throw InputError(
              fmt::format("{}a wall can only slide, but the velocity of {} crosses it; set that component to 0, or use "
                          "the type \"velocity\"",
                          at(b.place), b.where));
        }
        impose(velocity);
        drive_.fed |= feeds(b, inflow, dot(velocity, inward));
        if (b.sets_pressure()) pressures_.include(b.pressure(point, time));
        if (b.sets_pressure() && time == 0) first_pressures_.include(b.pressure(point, time));
        if (b.type == Type::velocity)
          inflow += dot(velocity, inward) * opening.area / static_cast<double>(points.size());
      }
      inflows.push_back(inflow);
    }
    drive_.inflow += inflows[0];
    const Vec3 point = points[points.size() * 3 / 8];
    const VectorExpression velocity = b.velocity.value_or(VectorExpression{});
    for (const Expression& value : velocity.components) add_pace(value, point);
    add_pace(b.pressure, point);
    add_pace(b.rate, point);
  }

  /// The steepest slope in time over the amplitude.
  void add_pace(const Expression& value, Vec3 point) {
    if (!value.uses_time()) return;
    const double instant = 1e-7 * moments_[1];
    Range range;
    double slope = 0;
    for (const double time : std::span(moments_).subspan(2)) {
      range.include(value(point, time));
      slope = std::max(slope, std::abs(value(point, time + instant) - value(point, time)) / instant);
    }
    range.include(value(point, 0));
    if (range.size() > 0) drive_.frequency = std::max(drive_.frequency, 2 * slope / range.size());
  }

  /// The fluid is incompressible, so what enters a region must be able to leave it.
  void require_outlets() const {
    if (std::ranges::all_of(inflows_, [](const std::vector<double>& rates) {
          return std::ranges::count(rates, 0) == std::ssize(rates);
        }))
      return;
    geometry::Regions regions(domain_.voxels, domain_.periodic);
    std::map<std::size_t, std::vector<std::size_t>> members;
    for (std::size_t i = 0; i < inflows_.size(); ++i) {
      members[regions.at(domain_.ports.all()[domain_.openings[i].number].cells[0])].push_back(i);
    }
    for (const auto& [region, openings] : members) {
      const auto is_open = [&](std::size_t i) {
        return domain_.openings[i].boundary.sets_pressure() || domain_.openings[i].boundary.type == Type::equilibrium;
      };
      for (std::size_t moment = 0; moment < moments_.size() && std::ranges::none_of(openings, is_open); ++moment) {
        double net = 0;
        for (const std::size_t i : openings) net += inflows_[i][moment];
        const std::size_t main =
            std::ranges::max(openings, {}, [&](std::size_t i) { return std::abs(inflows_[i][moment]); });
        if (std::abs(net) <= 2e-3 * std::abs(inflows_[main][moment])) continue;
        throw InputError(fmt::format(
            "{}what flows through {} has no way {}; give a port that its fluid reaches the type \"pressure\"",
            at(domain_.openings[main].boundary.place), domain_.openings[main].name, net > 0 ? "out" : "in"));
      }
    }
  }

  void add_start() {
    Range range;
    for (const Cell cell : domain_.scattered_cells(20000)) {
      const Vec3 point = c_.grid.center(cell), velocity = c_.initial.velocity(point, 0);
      if (c_.initial.pressure) range.include((*c_.initial.pressure)(point, 0));
      require_finite(norm(velocity) + c_.initial.pressure.value_or(0)(point, 0), c_.initial.place, point, 0);
      impose(velocity);
    }
    if (!pressures_.empty()) {
      drive_.base_pressure = (first_pressures_.low + first_pressures_.high) / 2;
      range.include(drive_.base_pressure);
    } else if (!range.empty() && (range.low > 0 || range.high < 0)) {
      drive_.base_pressure = (range.low + range.high) / 2;
    }
    drive_.pressure_range = range.size();
  }

  /// What the inlets bring must pass the narrowest section, against the friction of the walls.
  void add_throughflow() {
    double flow = 0, inlet_area = 0, outlet_area = 0, widest = 0;
    std::vector<int> sides;
    for (std::size_t i = 0; i < inflows_.size(); ++i) {
      const Opening& opening = domain_.openings[i];
      const double most = std::abs(std::ranges::max(inflows_[i], {}, [](double rate) { return std::abs(rate); }));
      if (most > 0 || opening.boundary.sets_pressure()) sides.push_back(opening.side);
      if (opening.boundary.sets_pressure()) outlet_area += opening.area;
      if (most == 0 || (std::ranges::max(inflows_[i]) <= 0 && drive_.inflow >= 0)) continue;
      flow += most;
      inlet_area += opening.area;
      widest = std::max(widest, opening.area);
    }
    if (flow == 0) return;
    drive_.stated_speed = flow / inlet_area;
    drive_.width = c_.grid.dimensions == 2 ? widest : std::min(std::sqrt(4 * widest / std::numbers::pi), drive_.width);
    double throat = outlet_area > 0 ? outlet_area : inlet_area;
    const auto [first, last] = std::ranges::minmax(sides);
    if (first != last && first / 2 == last / 2) {
      const auto cells = static_cast<double>(std::max<std::int64_t>(std::ranges::min(domain_.sections[first / 2]), 1));
      throat = std::min(throat, cells * std::pow(c_.grid.cell_size, c_.grid.dimensions - 1));
    }
    drive_.speed = std::max(drive_.speed, flow / throat);
    const double section =
        static_cast<double>(domain_.voxels.fluid_cells()) * std::pow(c_.grid.cell_size, c_.grid.dimensions) / extent_;
    const double friction =
        40 * c_.fluid.density * c_.fluid.viscosity * flow / section * extent_ / std::pow(hydraulic_diameter_, 2);
    drive_.pressure_range = std::max(drive_.pressure_range, friction);
  }

  /// The speed on the axis of a pipe under this acceleration, if it is laminar.
  [[nodiscard]] double laminar_speed(double acceleration) const {
    return acceleration * hydraulic_diameter_ * hydraulic_diameter_ / (16 * c_.fluid.viscosity);
  }

  void add_pressures() {
    if (pressures_.size() == 0) return;
    double distance = hydraulic_diameter_ / 2;
    for (const Opening& a : domain_.openings) {
      for (const Opening& b : domain_.openings) distance = std::max(distance, norm(a.center - b.center));
    }
    const double head = pressures_.size() / c_.fluid.density;
    drive_.speed = std::max(drive_.speed, std::min(std::sqrt(2 * head), laminar_speed(head / distance)));
    drive_.pressure_range = std::max(
        {drive_.pressure_range, pressures_.high - drive_.base_pressure, drive_.base_pressure - pressures_.low});
  }

  /// Along an axis that is closed, the pressure bears the force, unless a port lets the fluid fall. Along any other the
  /// walls do.
  void add_force() {
    std::vector<const Opening*> open;
    for (const Opening& opening : domain_.openings) {
      if (opening.boundary.sets_pressure()) open.push_back(&opening);
    }
    if (open.size() <= 1) drive_.level = open.empty() ? c_.grid.bounds().center() : open[0]->center;
    for (int a = 0; a < c_.grid.dimensions; ++a) {
      add_pace(c_.flow.acceleration.components[a], {});
      double g = 0;
      for (const double time : moments_) {
        require_finite(norm(c_.flow.acceleration({}, time)), c_.time.place, {}, time);
        g = std::max(g, std::abs(c_.flow.acceleration({}, time)[a]));
      }
      const double length = c_.grid.bounds().size()[a];
      const double free_fall =
          domain_.periodic[a] ? 12 * std::sqrt(g * hydraulic_diameter_) : std::sqrt(2 * g * length);
      const bool falls = domain_.periodic[a] || open.size() > 1 || (open.size() == 1 && open[0]->side / 2 != a);
      if (falls) drive_.speed = std::max(drive_.speed, std::min(laminar_speed(g), free_fall));
      if (!domain_.periodic[a])
        drive_.pressure_range = std::max(drive_.pressure_range, c_.fluid.density * g * length / 2);
    }
  }

  const Case& c_;
  const Domain& domain_;
  std::vector<double> moments_;
  double extent_, hydraulic_diameter_;
  std::vector<std::vector<double>> inflows_;  ///< for each opening and moment
  Range pressures_, first_pressures_;         ///< of the ports, throughout and at the start
  Drive drive_;
};

}  // namespace

Drive estimate_drive(const Case& c, const Domain& domain) { return Estimator(c, domain).estimate(); }

}  // namespace tailrace::simulation
