#include "tailrace/simulation/lattice_units.hpp"

#include <cmath>

namespace tailrace::simulation {
namespace {

using Type = Case::Boundary::Type;

double sponge_viscosity(const Case::Sponge& sponge, double x) {
  const auto ramp = [&](double at) { return std::tanh((at - sponge.middle) / sponge.width); };
  return x > sponge.begin ? 0.5 * sponge.viscosity * (ramp(x) - ramp(sponge.begin)) : 0;
}

class Converter {
 public:
  Converter(const Case& c, const Domain& domain, const Drive& drive, const Choices& choices)
      : c_(c), domain_(domain), inflow_(drive.inflow), scales_(scales_of(c, drive, choices)), step_(choices.step) {}

  [[nodiscard]] std::function<Vec3(Vec3, double)> velocity(const VectorExpression& given) const {
    return
        [given, step = step_, speed = scales_.speed](Vec3 p, double steps) { return given(p, steps * step) / speed; };
  }

  [[nodiscard]] std::function<double(Vec3, double)> excess_density(const Expression& pressure) const {
    return [pressure, step = step_, s = scales_](Vec3 p, double steps) {
      return (pressure(p, steps * step) - s.base_pressure) / (s.pressure * flow::sound_speed_squared);
    };
  }

  [[nodiscard]] flow::Boundary boundary(const geometry::Port& port, const Case::Boundary& given) const {
    flow::Boundary b{.type = given.type, .varies = given.uses_time()};
    if (given.velocity) b.velocity = velocity(*given.velocity);
    if (given.sets_pressure()) b.excess_density = excess_density(given.pressure);
    if (given.type == Type::flow_rate) set_flow_rate(b, port, given.rate);
    if (given.type == Type::outflow && !given.velocity) let_adapt(b, port, flow::Boundary::forever);
    // An inlet that starts at once rings the box like an organ pipe, unless the outlet first lets that sound leave.
    if (given.type == Type::pressure && given.pressure.is_constant() && inflow_ != 0 && !c_.varies()) {
      const double crossing = largest(as_vector(c_.grid.cells)) / std::sqrt(flow::sound_speed_squared);
      let_adapt(b, port, std::llround(std::ceil(24 * crossing / whole_passes)) * whole_passes);
    }
    return b;
  }

 private:
  void set_flow_rate(flow::Boundary& b, const geometry::Port& port, const Expression& rate) const {
    PerSide<bool> walls{};
    for (int s = 0; s < side::count; ++s) walls[s] = domain_.sides[s].type == Type::wall;
    b.velocity = [profile = developed_profile(domain_.voxels, port, walls, domain_.periodic),
                  inward = as_vector(-side::outward(port.side))](Vec3 p, double) { return profile(p) * inward; };
    const double unit = scales_.speed * std::pow(scales_.length, c_.grid.dimensions - 1);
    b.inflow = [rate, unit, step = step_](double steps) { return rate({}, steps * step) / unit; };
  }

  /// Its first guess is an even share of what enters, or else the velocity of the start.
  void let_adapt(flow::Boundary& b, const geometry::Port& port, std::int64_t steps) const {
    double area = 0;
    for (const Opening& opening : domain_.openings) area += opening.boundary.sets_pressure() ? opening.area : 0;
    b.type = Type::outflow;
    b.adapts_for = steps;
    b.velocity = velocity(inflow_ == 0 ? c_.initial.velocity
                                       : VectorExpression::of(inflow_ / area * as_vector(side::outward(port.side))));
  }

  const Case& c_;
  const Domain& domain_;
  double inflow_;
  flow::Scales scales_;
  double step_;
};

}  // namespace

flow::Scales scales_of(const Case& c, const Drive& drive, const Choices& choices) {
  const double speed = c.grid.cell_size / choices.step;
  return {c.grid.cell_size, speed, c.fluid.density * speed * speed, drive.base_pressure};
}

flow::Settings in_lattice_units(const Case& c, const Domain& domain, const Drive& drive, const Choices& choices) {
  const Converter convert(c, domain, drive, choices);
  const flow::Scales scales = scales_of(c, drive, choices);
  flow::Settings settings{.lattice = choices.lattice, .collision = choices.collision, .precision = c.flow.precision};
  for (int s = 0; s < side::count; ++s) settings.sides[s].type = domain.sides[s].type;
  for (std::size_t i = 0; i < domain.port_boundaries.size(); ++i) {
    settings.ports[domain.ports.all()[i].name] = convert.boundary(domain.ports.all()[i], domain.port_boundaries[i]);
  }
  for (int body = 0; body < std::ssize(c.solids); ++body) {
    const Vec3 spin = c.solids[body].angular_velocity / scales.speed, pivot = c.solids[body].pivot;
    if (spin != Vec3{}) settings.sliding[body] = [=](Vec3 p) { return cross(spin, p - pivot); };
  }
  settings.viscosity = [fluid = c.fluid, sponge = c.flow.sponge, scales](double x) {
    return (fluid.viscosity + sponge_viscosity(sponge, x)) / (scales.speed * scales.length);
  };
  settings.force = [gain = convert.velocity(c.flow.acceleration), step = choices.step](double steps) {
    return step * gain({}, steps);
  };
  settings.force_varies = c.flow.acceleration.uses_time();
  Vec3 weight;  // what the pressure bears at the start, unless the case says otherwise
  for (int a = 0; a < 3 && drive.level && !c.initial.pressure; ++a) {
    weight[a] = domain.periodic[a] ? 0 : settings.force(0)[a] / (flow::sound_speed_squared * scales.length);
  }
  settings.initial = [velocity = convert.velocity(c.initial.velocity), weight, level = drive.level.value_or(Vec3{}),
                      excess = convert.excess_density(c.initial.pressure.value_or(scales.base_pressure))](Vec3 p) {
    return flow::State{excess(p, 0) + dot(weight, p - level), velocity(p, 0)};
  };
  settings.eased_start = true;
  return settings;
}

}  // namespace tailrace::simulation
