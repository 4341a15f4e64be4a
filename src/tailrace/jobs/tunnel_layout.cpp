#include "tailrace/jobs/tunnel_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tailrace/base/error.hpp"
#include "tailrace/report/ticks.hpp"

namespace tailrace::jobs {
namespace {

using Type = flow::Boundary::Type;

double longer(Vec2 size) { return std::max(size.x, size.y); }

/// The length that sets the size and the pace of a wake: the body's height, unless it is slender.
double wake_scale(Vec2 body_size) { return std::max(body_size.y, body_size.x / 5); }

void set_stream(Case& c, const TunnelOptions& options, std::vector<std::string>& warnings) {
  c.reference = {options.length.value_or(1), options.speed.value_or(1)};
  if (options.reynolds) {
    c.fluid = {1, c.reference.length * c.reference.speed / *options.reynolds};
    return;
  }
  const NamedFluid& named = *std::ranges::find(named_fluids, options.fluid.value_or("air"), &NamedFluid::name);
  c.fluid = named.fluid;
  if (const double mach = c.reference.speed / named.sound_speed; mach > 0.3) {
    warnings.push_back(
        fmt::format("the speed is Mach {:.2g} in {}, but the solver is incompressible", mach, named.name));
  }
}

/// Three cells to a boundary layer L/√Re, within what a laptop can run. A body drawn long and thin gets up to three
/// times as many, unless it is turned across the stream, where its tunnel is large enough already.
double default_resolution(Vec2 drawn_size, double wake_share, double reynolds) {
  const double factor = std::clamp(std::min(0.4 * drawn_size.x / drawn_size.y, 1.5 / wake_share), 1.0, 3.0);
  return 2 * std::round(std::clamp(3 * std::sqrt(reynolds), 20 * factor, 48 * factor) / 2);
}

/// The stream's speed in cells a step. It is slow enough to keep the sound that rings between the sides above the
/// frequency of shedding, and at low Reynolds numbers to keep τ ≤ 1, where walls are accurate.
double lattice_speed(double reynolds, double resolution, double blockage) {
  return std::min(0.05, reynolds / (6 * resolution)) * std::min(1.0, (1 - blockage) / 0.9);
}

/// Fills in all that the two tunnels have in common. The run lasts at least `usual_time`.
void complete(Tunnel& tunnel, const Body& body, const TunnelOptions& options, double usual_time) {
  Case& c = tunnel.description;
  c.name = body.name;
  c.precision = options.precision;
  c.probes = options.probes;
  tunnel.notes = body.notes;
  tunnel.warnings.insert(tunnel.warnings.end(), body.warnings.begin(), body.warnings.end());

  const double steps = std::max(1.0, std::round(options.time.value_or(usual_time) / c.time.step));
  if (!options.steps && !(steps < 1e12)) {
    throw InputError(
        fmt::format("the run would take {:.3g} steps; shorten --time or raise the Reynolds number", steps));
  }
  c.time.steps = options.steps ? *options.steps : static_cast<std::int64_t>(steps);
  c.time.settling = usual_time;
  c.time.most_steps = options.steps || options.time ? c.time.steps : 8 * c.time.steps;
  const double share = static_cast<double>(c.time.steps) * c.time.step / usual_time;
  c.pictures.frames = static_cast<int>(options.frames.value_or(std::lround(std::clamp(200 * share, 10.0, 200.0))));

  // The vortices of a wake spin at a few U over its width, and faster as the Reynolds number rises.
  const double scale = wake_scale(geometry::bounds(c.solids.front().outline).size());
  const double wake_reynolds = c.reynolds() * scale / c.reference.length;
  const double spin = std::clamp(2.2 * std::cbrt(wake_reynolds / 100), 0.6, 6.0) * c.reference.speed / scale;
  c.pictures.vorticity_range = 2 * report::round_down(0.75 * spin);
}

void warn_of_doubts(Tunnel& tunnel) {
  const Case& c = tunnel.description;
  const Vec2 size = geometry::bounds(c.solids.front().outline).size();
  const double wake_reynolds = c.reynolds() * wake_scale(size) / c.reference.length;
  const double resolution = c.reference.length / c.grid.cell_size,
               wanted = std::max(16.0, 1.5 * std::sqrt(c.reynolds()));
  const auto remedy = [&](const std::string& text) {
    return "; " + (tunnel.classic ? "drop --classic to change that" : text);
  };
  // The stream is displaced by the body and by a Blasius layer on each side of it.
  const double layers = 2 * 1.72 * c.reference.length / std::sqrt(c.reynolds());
  if (tunnel.blockage > 0.08) {
    tunnel.warnings.push_back(
        fmt::format("the body blocks {:.0f}% of the tunnel, which raises the forces and the "
                    "frequency above those in open flow{}",
                    100 * tunnel.blockage, remedy("lower --blockage")));
  } else if (tunnel.blockage + layers / c.grid.bounds().size().y > 0.1) {
    tunnel.warnings.push_back(
        fmt::format("so viscous a flow feels the sides even at {:.2g}% blockage, which raises the "
                    "drag above that in open flow{}",
                    100 * tunnel.blockage, remedy("lower --blockage")));
  }
  if (resolution < wanted - 0.5) {
    tunnel.warnings.push_back(
        fmt::format("a resolution of {:.0f} cells is too coarse for this body's boundary layer, so the "
                    "forces are doubtful{}",
                    resolution,
                    remedy(wanted > 500 ? "a higher --resolution helps, but no practical grid resolves it"
                                        : fmt::format("it needs --resolution {:.0f} or more", std::ceil(wanted)))));
  }
  if (wake_reynolds > 200.5) {
    tunnel.warnings.emplace_back(
        "a real wake is three-dimensional at this Reynolds number, so these 2D results are qualitative");
  }
}

/// The part of the tunnel that frames show: the body and its near wake, in the proportions of a frame.
Box wake_view(const Box& body, const Box& tunnel) {
  const double scale = wake_scale(body.size()), width = std::max(17 * scale, 2.5 * body.size().x);
  const double left = std::max(body.low.x - 0.12 * width, tunnel.low.x), half_height = width * 312 / 1280;
  return {{left, std::max(-half_height, tunnel.low.y)},
          {std::min(left + width, tunnel.high.x), std::min(half_height, tunnel.high.y)}};
}

}  // namespace

Tunnel lay_out_tunnel(const Body& body, const TunnelOptions& options, const Device& device, std::optional<int> length) {
  Tunnel tunnel;
  Case& c = tunnel.description;
  set_stream(c, options, tunnel.warnings);
  const double speed = c.reference.speed;

  // The stream comes from the left, so nose up is clockwise. The body ends up centred on the origin.
  const Vec2 drawn = geometry::bounds(body.outline).size();
  geometry::Outline outline = geometry::placed(
      body.outline, {c.reference.length / longer(drawn), -options.angle.value_or(0) * std::numbers::pi / 180, {}});
  outline = geometry::placed(outline, {.shift = -1 * geometry::bounds(outline).center()});
  const Box box = geometry::bounds(outline);
  c.solids = {{std::move(outline)}};

  const double scale = wake_scale(box.size());
  const double resolution =
      options.resolution.value_or(default_resolution(drawn, scale / c.reference.length, c.reynolds()));
  const double cell = c.reference.length / resolution;
  const Vec2 size = box.size() / cell;
  const double height = options.blockage ? size.y / *options.blockage : std::max(size.y / 0.05, 3 * size.x);
  const double reach = std::max(height, 20 * scale / cell);
  const double upstream = std::round(0.6 * reach), downstream = std::max(20 * scale / cell, 0.5 * reach);
  // Rows are as many as the body is high, plus an equal number on each side, so that its top and bottom meet cell
  // faces.
  const Vec2 cells{length ? *length : upstream + std::round(size.x + downstream),
                   std::round(size.y) + 2 * std::max(2.0, std::round((height - std::round(size.y)) / 2))};
  simulation::require_memory(device, cells, options.precision, "lower --resolution or raise --blockage");
  c.grid = {
      {static_cast<int>(cells.x), static_cast<int>(cells.y)}, cell, {box.low.x - upstream * cell, -cells.y * cell / 2}};
  tunnel.blockage = size.y / cells.y;

  c.time.step = lattice_speed(c.reynolds(), resolution, tunnel.blockage) * cell / speed;
  c.collision = options.collision.value_or("regularized");
  c.sides = {{{Type::velocity, {speed, 0}}, {Type::outflow, {speed, 0}}, {Type::slip, {}}, {Type::slip, {}}}};
  // The sponge brings the wake down to a Reynolds number near 5 over its last few widths.
  c.sponge = {.viscosity = std::min(speed * scale / 5, 0.5 * cell * cell / c.time.step),
              .middle = c.grid.bounds().high.x - 2 * scale,
              .width = 0.7 * scale,
              .begin = c.grid.bounds().high.x - 4 * scale};
  c.start = {.velocity = {speed, 0},
             .eddy_center = {box.high.x + 1.2 * scale, 0},
             .eddy_radius = std::min(0.5 * scale, cells.y * cell / 8),
             .eddy_speed = 0.4 * speed};
  c.pictures.view = wake_view(box, c.grid.bounds());
  complete(tunnel, body, options, 80 * scale / speed);
  warn_of_doubts(tunnel);
  return tunnel;
}

Tunnel lay_out_classic(const Body& body, const TunnelOptions& options, const Device& device) {
  constexpr double cell = 0.01, step = 0.001, tau = 0.65;
  constexpr double viscosity_unit = flow::sound_speed_squared * cell * cell / step;
  const Vec2 cells{3.0 * body.picture.x, 2.0 * body.picture.y};
  simulation::require_memory(device, cells, options.precision, "scale the picture down");

  Tunnel tunnel;
  tunnel.classic = true;
  Case& c = tunnel.description;
  c.grid = {{static_cast<int>(cells.x), static_cast<int>(cells.y)}, cell, {}};
  const Vec2 corner = cell * Vec2{std::floor(body.picture.x / 4.0), std::floor(body.picture.y / 2.0)};
  const Vec2 far = c.grid.bounds().high;
  c.solids = {{geometry::placed(body.outline, {.scale = cell, .shift = corner}), geometry::Walls::staircase},
              {geometry::rectangle({{0, 0}, {far.x, cell}}), geometry::Walls::staircase},
              {geometry::rectangle({{0, far.y - cell}, far}), geometry::Walls::staircase}};
  const Vec2 size = geometry::bounds(c.solids.front().outline).size();
  tunnel.blockage = size.y / std::max(far.y - 2 * cell, size.y);

  c.reference = {longer(size), 1};
  c.fluid = {1, (tau - 0.5) * viscosity_unit};
  c.time.step = step;
  c.collision = options.collision.value_or("filtered");
  c.sides = {{{Type::equilibrium, {1, 0}}, {Type::equilibrium, {1, 0}}, {Type::wall, {}}, {Type::wall, {}}}};
  // τ(n) = τ0 [1 + 4 (1 + tanh(20 (n/N − 0.95)))], where column n, counted from 1, has its centre at (n − ½) cells.
  c.sponge = {.viscosity = 8 * tau * viscosity_unit, .middle = 0.95 * far.x - cell / 2, .width = far.x / 20};
  c.pictures.view = c.grid.bounds();
  complete(tunnel, body, options, std::max(5 * far.x, 40 * wake_scale(size)));
  c.pictures.vorticity_range = std::max(c.pictures.vorticity_range, 4.0);
  warn_of_doubts(tunnel);
  return tunnel;
}

}  // namespace tailrace::jobs
