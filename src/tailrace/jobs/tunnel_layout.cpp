#include "tailrace/jobs/tunnel_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tailrace/error.hpp"
#include "tailrace/jobs/tunnel_doubts.hpp"
#include "tailrace/report/ticks.hpp"

namespace tailrace::jobs {
namespace {

using Type = Case::Boundary::Type;

double longer(Vec2 size) { return std::max(size.x, size.y); }

/// The length that sets the size and the pace of a wake: the body's height, unless it is slender.
double wake_scale(double length, double height) { return std::max(height, length / 5); }

Stream set_stream(Job& tunnel, const TunnelOptions& options) {
  const double length = options.length.value_or(1), speed = options.speed.value_or(1);
  Fluid& fluid = tunnel.description.fluid;
  if (options.reynolds) {
    fluid = {1, length * speed / *options.reynolds};
    return {length, speed, fluid.viscosity};
  }
  const NamedFluid& named = *std::ranges::find(named_fluids, options.fluid.value_or("air"), &NamedFluid::name);
  fluid = named.fluid;
  if (const double mach = speed / named.sound_speed; mach > 0.3) {
    tunnel.remarks.warnings.push_back(
        fmt::format("the speed is Mach {:.2g} in {}, but the solver is incompressible", mach, named.name));
  }
  return {length, speed, fluid.viscosity};
}

void add_outline(Job& tunnel, std::string name, const geometry::Outline& outline, geometry::Walls walls) {
  tunnel.description.solids.push_back(
      {.name = std::move(name), .form = Solid::Polygon{geometry::chained(outline)}, .walls = walls});
  tunnel.description.solids.back().build(2, tunnel.remarks);
}

/// Three cells to a boundary layer L/√Re, within what a laptop can run. A body drawn long and thin gets up to three
/// times as many, unless it is turned across the stream, where its tunnel is large enough already.
double default_resolution(Vec2 drawn_size, double wake_share, double reynolds) {
  const double factor = std::clamp(std::min(0.4 * drawn_size.x / drawn_size.y, 1.5 / wake_share), 1.0, 3.0);
  return 2 * std::round(std::clamp(3 * std::sqrt(reynolds), 20 * factor, 48 * factor) / 2);
}

/// As many cells as the body is wide, plus an equal number on each side, so that its ends meet cell faces.
double cells_across(double body, double tunnel) {
  return std::round(body) + 2 * std::max(2.0, std::round((tunnel - std::round(body)) / 2));
}

/// An eddy about z, whose stream function is a Gaussian, so that it has no divergence and dies out within a few radii.
VectorExpression stream_with_eddy(double speed, Vec3 center, double radius, double eddy_speed, int dimensions) {
  std::string squared = fmt::format("(x-({}))^2+y^2", center.x);
  if (dimensions == 3) squared += fmt::format("+(z-({}))^2", center.z);
  const auto component = [&](double stream, const std::string& lever) {
    return Expression(fmt::format("{0} > {1} ? {2} : {2}+{3}*({4})*exp(0.5-({0})/{5})", squared, 50 * radius * radius,
                                  stream, eddy_speed / radius, lever, 2 * radius * radius),
                      "");
  };
  return {{component(speed, "-y"), component(0, fmt::format("x-({})", center.x)), 0}};
}

/// The step, the sides, the sponge, the start and the view of a tunnel whose grid is set.
void open_tunnel(Job& tunnel, const Stream& stream, const Box3& body, double wake) {
  Case& c = tunnel.description;
  const bool plane = c.grid.dimensions == 2;
  const Box3 box = c.grid.bounds();
  const double cell = c.grid.cell_size, speed = stream.speed;
  // The stream's speed in cells a step is slow enough to keep the sound that rings between the sides above the
  // frequency of shedding, and at low Reynolds numbers to keep τ ≤ 1, where walls are accurate.
  const double pace = std::min(plane ? 0.05 : 0.08, speed * cell / (6 * stream.viscosity)) *
                      std::min(1.0, (1 - tunnel.blockage.value_or(0)) / 0.9);
  const double step = pace * cell / speed;
  c.time.step = step;

  const VectorExpression velocity = VectorExpression::of({speed});
  c.boundaries = {{"left", Type::velocity, velocity}, {"right", Type::outflow, velocity}};
  for (int s = side::bottom; s < 2 * c.grid.dimensions; ++s)
    c.boundaries.push_back({std::string(side::names[s]), Type::slip});
  // The sponge brings the wake down to a Reynolds number near 5 over its last few widths.
  const double reach = plane ? wake : 0.6 * wake;
  c.flow.sponge = {.viscosity = std::min(speed * wake / 5, 0.5 * cell * cell / step),
                   .middle = box.high.x - 2 * reach,
                   .width = 0.7 * reach,
                   .begin = box.high.x - 4 * reach};
  c.initial.velocity = stream_with_eddy(speed, {body.high.x + 1.2 * wake, 0, plane ? 0 : 0.1 * wake},
                                        std::min(0.5 * wake, box.size().y / 8), 0.4 * speed, c.grid.dimensions);

  // Frames show the body and its near wake, in the proportions of a frame.
  const double width = std::max((plane ? 17 : 9) * wake, (plane ? 2.5 : 2) * body.size().x);
  const double left = std::max(body.low.x - 0.12 * width, box.low.x);
  const Vec3 half = upper(0.6 * body.size(), Vec3::all(width / report::FramePainter::aspect / 2));
  c.output.view = Box3{{left, -half.y, -half.z}, {left + width, half.y, half.z}}.within(box);
}

/// Fills in all that the tunnels have in common. The run lasts at least `usual_time`.
void complete(Job& tunnel, const Body& body, const TunnelOptions& options, const Stream& stream, double wake,
              double usual_time) {
  Case& c = tunnel.description;
  c.name = body.name;
  c.flow.reference.length = stream.length;
  c.flow.reference.speed = stream.speed;
  for (const std::vector<double>& at : options.probes) {
    if (std::ssize(at) != c.grid.dimensions) {
      throw InputError(fmt::format("--probe: the tunnel is {}D, and decimals take a point; give {}", c.grid.dimensions,
                                   c.grid.dimensions == 2 ? "X,Y, such as 2,0.5" : "X,Y,Z, such as 2,0.5,0"));
    }
    c.probes.push_back({{at[0], at[1], at.size() == 3 ? at[2] : 0}});
  }
  Remarks& remarks = tunnel.remarks;
  remarks.notes.insert(remarks.notes.end(), body.remarks.notes.begin(), body.remarks.notes.end());
  remarks.warnings.insert(remarks.warnings.end(), body.remarks.warnings.begin(), body.remarks.warnings.end());
  tunnel.sturdier = "use --collision";
  tunnel.finer = options.classic ? "drop --classic" : "raise --resolution or lower the Reynolds number";

  c.time.end = Case::Time::End::settled;
  c.time.settling = usual_time;
  const double time =
      options.steps ? static_cast<double>(*options.steps) * c.time.step.value_or(0) : options.time.value_or(usual_time);
  c.output.frames = static_cast<int>(std::lround(std::clamp(200 * time / usual_time, 10.0, 200.0)));
  c.output.kinetic_energy = false;
  // The vortices of a wake spin at a few U over its width, and faster as the Reynolds number rises.
  const double spin =
      std::clamp(2.2 * std::cbrt(stream.reynolds() * wake / stream.length / 100), 0.6, 6.0) * stream.speed / wake;
  c.output.vorticity_range = std::max(2 * report::round_down(0.75 * spin), options.classic ? 4.0 : 0.0);
  options.apply(c);
  warn_of_doubts(tunnel, stream, wake, options.classic);
}

Extent require_room(const Device& device, Vec3 cells, std::string_view lattice, const TunnelOptions& options) {
  simulation::require_memory(device, cells, lattice, options.precision.value_or(Precision::float32),
                             options.classic ? "scale the picture down" : "lower --resolution or raise --blockage");
  return {static_cast<int>(cells.x), static_cast<int>(cells.y), static_cast<int>(cells.z)};
}

}  // namespace

Job lay_out_tunnel(const Body& body, const TunnelOptions& options, const Device& device, std::optional<int> length) {
  Job tunnel;
  Case& c = tunnel.description;
  const Stream stream = set_stream(tunnel, options);

  // The stream comes from the left, so nose up is clockwise. The body ends up centred on the origin.
  const Vec2 drawn = geometry::bounds(body.outline).size();
  geometry::Outline outline = geometry::placed(
      body.outline, {stream.length / longer(drawn), -options.angle.value_or(0) * std::numbers::pi / 180, {}});
  outline = geometry::placed(outline, {.shift = -1 * geometry::bounds(outline).center()});
  const Box2 box = geometry::bounds(outline);
  add_outline(tunnel, "body", outline, geometry::Walls::exact);

  const double wake = wake_scale(box.size().x, box.size().y);
  const double cell =
      stream.length / options.resolution.value_or(default_resolution(drawn, wake / stream.length, stream.reynolds()));
  const Vec2 size = box.size() / cell;
  const double height = options.blockage ? size.y / *options.blockage : std::max(size.y / 0.05, 3 * size.x);
  const double reach = std::max(height, 20 * wake / cell);
  const double upstream = std::round(0.6 * reach), downstream = std::max(20 * wake / cell, 0.5 * reach);
  const Vec3 cells{length ? *length : upstream + std::round(size.x + downstream), cells_across(size.y, height), 1};
  c.grid = {
      require_room(device, cells, flow::D2Q9::name, options), cell, {box.low.x - upstream * cell, -cells.y * cell / 2}};
  tunnel.blockage = size.y / cells.y;
  c.flow.collision = "regularized";
  open_tunnel(tunnel, stream, {{box.low.x, box.low.y}, {box.high.x, box.high.y}}, wake);
  complete(tunnel, body, options, stream, wake, 80 * wake / stream.speed);
  return tunnel;
}

Job lay_out_tunnel3d(const Body& body, const TunnelOptions& options, const Device& device, std::optional<int> length) {
  Job tunnel;
  Case& c = tunnel.description;
  const Stream stream = set_stream(tunnel, options);
  Solid& solid = c.solids.emplace_back(body.solid.value_or(Solid{}));
  if (auto* file = std::get_if<Solid::File>(&solid.form)) file->unit = stream.length / body.length;
  solid.center = Vec3{};
  solid.rotate = options.rotate.value_or(Vec3{}) - Vec3{0, 0, options.angle.value_or(0)};
  solid.build(3, tunnel.remarks);
  const Box3 box = solid.shape->bounds();
  const double area = frontal_area(*solid.shape, box.grown(stream.length));
  if (area < 1e-6 * stream.length * stream.length) {
    throw InputError(
        body.name +
        ": the body shows the stream no area, so it has no drag coefficient; turn it with --angle or --rotate");
  }
  c.flow.reference.area = area;

  // The same gap lies between the body and each side: (height + 2 gap)(depth + 2 gap) is the section.
  const Vec3 size = box.size();
  const double wake = wake_scale(size.x, std::sqrt(4 * area / std::numbers::pi)),
               section = area / options.blockage.value_or(0.01);
  const double gaps = std::max(std::sqrt(std::pow((size.y - size.z) / 2, 2) + section) - (size.y + size.z) / 2,
                               options.blockage ? 0 : 2 * stream.length);
  const Vec3 outer{0, size.y + gaps, size.z + gaps};
  const double reach = std::max(std::sqrt(outer.y * outer.z), 8 * wake), upstream = 0.55 * reach,
               downstream = std::max(10 * wake, reach);

  constexpr double most_cells = 4e7;
  const double affordable =
      stream.length / std::cbrt((upstream + size.x + downstream) * outer.y * outer.z / most_cells);
  const double wanted = std::clamp(2 * std::sqrt(stream.reynolds()), 20 * std::min(stream.length / wake, 3.0), 144.0);
  const double cell =
      stream.length / options.resolution.value_or(2 * std::round(std::max(std::min(wanted, affordable), 16.0) / 2));
  Vec3 cells{length ? *length : std::round(upstream / cell) + std::round((size.x + downstream) / cell),
             cells_across(size.y / cell, outer.y / cell), cells_across(size.z / cell, outer.z / cell)};
  if (!options.blockage && cells.y * cells.z * cell * cell < section) cells = cells + Vec3{0, 2, 2};
  const std::string collision =
      options.collision.value_or(simulation::default_collision(stream.speed * cell / stream.viscosity, 3));
  c.grid = {require_room(device, cells, simulation::default_lattice(collision, 3), options),
            cell,
            {box.low.x - std::round((length ? *length * cell / 3 : upstream) / cell) * cell, -cells.y * cell / 2,
             -cells.z * cell / 2},
            3};
  tunnel.blockage = area / (cells.y * cells.z * cell * cell);
  c.flow.collision = collision;
  open_tunnel(tunnel, stream, box, wake);
  complete(tunnel, body, options, stream, wake, 40 * wake / stream.speed);
  return tunnel;
}

Job lay_out_classic(const Body& body, const TunnelOptions& options, const Device& device) {
  constexpr double cell = 0.01, step = 0.001, tau = 0.65;
  constexpr double viscosity_unit = flow::sound_speed_squared * cell * cell / step;
  Job tunnel;
  Case& c = tunnel.description;
  c.grid = {require_room(device, {3.0 * body.picture.x, 2.0 * body.picture.y, 1}, flow::D2Q9::name, options), cell, {}};
  const Vec2 corner = cell * Vec2{std::floor(body.picture.x / 4.0), std::floor(body.picture.y / 2.0)};
  const Vec3 far = c.grid.bounds().high;
  const geometry::Outline outline = geometry::placed(body.outline, {.scale = cell, .shift = corner});
  add_outline(tunnel, "body", outline, geometry::Walls::staircase);
  add_outline(tunnel, "floor", geometry::rectangle({{0, 0}, {far.x, cell}}), geometry::Walls::staircase);
  add_outline(tunnel, "ceiling", geometry::rectangle({{0, far.y - cell}, {far.x, far.y}}), geometry::Walls::staircase);
  const Vec2 size = geometry::bounds(outline).size();
  tunnel.blockage = size.y / std::max(far.y - 2 * cell, size.y);

  c.fluid = {1, (tau - 0.5) * viscosity_unit};
  c.time.step = step;
  c.flow.collision = "filtered";
  c.boundaries = {{"left", Type::equilibrium, VectorExpression::of({1})},
                  {"right", Type::equilibrium, VectorExpression::of({1})}};
  // τ(n) = τ0 [1 + 4 (1 + tanh(20 (n/N − 0.95)))], where column n, counted from 1, has its centre at (n − ½) cells.
  c.flow.sponge = {.viscosity = 8 * tau * viscosity_unit, .middle = 0.95 * far.x - cell / 2, .width = far.x / 20};
  const double wake = wake_scale(size.x, size.y);
  complete(tunnel, body, options, {longer(size), 1, c.fluid.viscosity}, wake, std::max(5 * far.x, 40 * wake));
  return tunnel;
}

}  // namespace tailrace::jobs
