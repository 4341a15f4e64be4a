#include "tailrace/simulation/choices.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tailrace/error.hpp"
#include "tailrace/flow/solver.hpp"

namespace tailrace::simulation {
namespace {

using End = Case::Time::End;

/// Rounds down to a step that round times are whole multiples of.
double round_step(double step) {
  const double exponent = std::floor(std::log10(step) + 1e-9);
  double leading = 1;
  for (const double next : {1.25, 1.6, 2.0, 2.5, 3.125, 4.0, 5.0, 6.25, 8.0}) {
    if (next * std::pow(10, exponent) <= step * (1 + 1e-8)) leading = next;
  }
  return exponent < 0 ? leading / std::pow(10, -exponent) : leading * std::pow(10, exponent);
}

/// How far the drive's phase moves on while sound crosses the box, for each second of the step.
double phase_lag(const Case& c, const Drive& drive) {
  return drive.frequency * largest(as_vector(c.grid.cells)) / std::sqrt(flow::sound_speed_squared);
}

/// The longest step that keeps the speed to 0.06 cells a step, τ to 1, the density within 0.5% and that lag to 0.15.
double natural_step(const Case& c, const Drive& drive) {
  const double cell = c.grid.cell_size;
  const double by_pressure =
      cell * std::sqrt(0.005 * flow::sound_speed_squared * c.fluid.density / drive.pressure_range);
  return round_step(std::min(
      {0.06 * cell / drive.speed, cell * cell / (6 * c.fluid.viscosity), by_pressure, 0.15 / phase_lag(c, drive)}));
}

void check_step(const Case& c, const Drive& drive, double step, std::vector<std::string>& warnings) {
  const double cell = c.grid.cell_size, tau = flow::relaxation_time(c.fluid.viscosity * step / (cell * cell));
  const std::string remedy =
      fmt::format("give a step near {:g} s in {}, or leave it out", natural_step(c, drive), c.time.step_table);
  if (drive.stated_speed.value_or(0) * step / cell > 0.5) {
    throw InputError(fmt::format("{}with a step of {:g} s the fluid would move {:.2g} cells a step; {}",
                                 at(c.time.place), step, drive.speed * step / cell, remedy));
  }
  if (step * phase_lag(c, drive) > 0.5) {
    warnings.push_back("the step makes sound too slow to follow the changes in t, so the flow lags or resonates; " +
                       remedy);
  }
  if (tau > 2.5)
    warnings.push_back(fmt::format("the step makes \u03c4 = {:.3g}, at which walls are inaccurate; {}", tau, remedy));
}

/// Half precision loses any change below about a 2,000th of a value. docs/method.md has the errors behind the bounds.
void check_half(const Case& c, const Drive& drive, const Choices& choices, std::vector<std::string>& warnings) {
  const double speed = drive.speed * choices.step / c.grid.cell_size;
  const double reynolds = choices.speed * choices.length / c.fluid.viscosity, onset = c.grid.dimensions == 2 ? 45 : 210;
  const auto crossing = [&](double width) { return width * width / c.fluid.viscosity / choices.step; };
  const auto unsuitable = [&](const std::string& reason) {
    warnings.push_back("half precision is unsuitable here, since " + reason + "; use --precision single");
  };
  if (speed > 0 && speed < 3e-4) {
    unsuitable(fmt::format("the fluid moves only {:.2g} cells a step, which rounding swamps", speed));
  } else if (!drive.fed && crossing(drive.width) > 1000) {
    unsuitable(
        fmt::format("no inlet holds the flow and viscosity takes {:.0f} steps to cross it, so rounding can stall it",
                    crossing(drive.width)));
  } else if (crossing(drive.passage) > 5000) {
    unsuitable(
        fmt::format("viscosity takes {:.0f} steps to cross between the walls, so rounding can falsify their "
                    "friction and the pressure drop",
                    crossing(drive.passage)));
  } else if (c.obstacle() != nullptr && reynolds > 0.9 * onset && reynolds < 1.8 * onset) {
    unsuitable(fmt::format("at Re {:.3g} a wake grows so slowly that rounding can keep it from shedding", reynolds));
  }
}

std::int64_t steps_in(double time, const Case& c, double step) {
  const double steps = std::round(time / step);
  if (steps < 1e12) return std::max<std::int64_t>(static_cast<std::int64_t>(steps), 1);
  throw InputError(
      fmt::format("{}{:g} s are {:.3g} steps; shorten the run or coarsen the grid", at(c.time.place), time, steps));
}

void choose_reference(Case& c, const Drive& drive, Choices& choices) {
  Case::Reference& reference = c.flow.reference;
  const Solid* obstacle = c.obstacle();
  const double height = obstacle != nullptr ? obstacle->shape->bounds().within(c.grid.bounds()).size().y : 0;
  choices.length = reference.length.value_or(height > c.grid.cell_size ? height : drive.width);
  reference.length = choices.area = choices.length;
  if (!reference.speed) reference.speed = drive.stated_speed;
  choices.speed = reference.speed.value_or(drive.speed > 0 ? drive.speed : c.fluid.viscosity / choices.length);
  if (c.grid.dimensions == 2 || c.solids.empty()) return;
  if (!reference.area) {
    Box3 window = c.grid.bounds();  // without the lids of a vessel
    window.low.x += c.grid.cell_size / 2;
    window.high.x -= c.grid.cell_size / 2;
    const double area = frontal_area(*(obstacle != nullptr ? obstacle : c.solids.data())->shape, window);
    reference.area = area > c.grid.cell_size * c.grid.cell_size ? area : choices.length * choices.length;
  }
  choices.area = *reference.area;
}

Schedule make_schedule(Case& c, const Drive& drive, const Choices& choices) {
  const auto steps = [&](double time) { return steps_in(time, c, choices.step); };
  Schedule s;
  if (c.time.end == End::fixed) {
    s.planned = s.limit = c.time.steps ? *c.time.steps : steps(c.time.duration.value_or(0));
  } else {
    // Long enough for many passages of the fluid and of sound, and for viscosity to cross the flow.
    const double extent = largest(c.grid.bounds().size()), passage = extent / choices.speed;
    const double diffusion =
        std::min(5 * drive.width * drive.width / c.fluid.viscosity, 500 * choices.length / choices.speed);
    const double steady = std::min(std::max({20 * passage, diffusion, 500 * extent / c.grid.cell_size * choices.step}),
                                   1e9 * choices.step);
    c.time.limit = c.time.limit.value_or(c.time.end == End::settled ? 8 * choices.settling : steady);
    s.limit = steps(*c.time.limit);
    // A creeping flow is steady long before its fluid has passed.
    const double viscous =
        std::max(drive.width * drive.width / c.fluid.viscosity, 50 * extent / c.grid.cell_size * choices.step);
    s.planned = steps(std::min({choices.settling, *c.time.limit, c.time.end == End::steady ? viscous : infinity}));
  }
  // Some ten samples or more while the stream passes the body.
  const double passage = choices.length / choices.speed / choices.step;
  c.output.sample_every =
      c.output.sample_every.value_or((passage < 40 * whole_passes ? 1 : 2) * whole_passes * choices.step);
  s.sample_every = steps(*c.output.sample_every);
  if (c.output.fields_every) s.fields_every = steps(*c.output.fields_every);
  if (c.output.average_from) s.average_from = steps(*c.output.average_from);
  const std::int64_t frames = c.time.end == End::steady ? 0 : std::min<std::int64_t>(100, s.planned / whole_passes);
  s.frames = static_cast<int>(std::min<std::int64_t>(c.output.frames.value_or(frames), s.planned));
  return s;
}

}  // namespace

std::string default_collision(double cell_reynolds, int dimensions) {
  if (cell_reynolds <= 5.001) return "trt";
  return dimensions == 2 ? "regularized" : "cumulant";
}

std::string default_lattice(const std::string& collision, int dimensions) {
  const std::vector<std::string_view> lattices = flow::lattice_names(dimensions);
  return std::string(flow::works_on(collision, lattices.front()) ? lattices.front() : lattices.back());
}

Choices choose(Case& c, const Domain& domain, const Drive& drive, std::vector<std::string>& warnings) {
  if (c.time.end == End::settled && domain.voxels.bodies() == 0) {
    throw InputError(at(c.time.place) +
                     R"("settled" waits for the forces on a body, and there is none; end at "steady" or at a time)");
  }
  if (drive.speed == 0 && drive.pressure_range == 0) warnings.emplace_back(nothing_moves);
  Choices choices;
  if (c.time.step) check_step(c, drive, *c.time.step, warnings);
  c.time.step = choices.step = c.time.step.value_or(natural_step(c, drive));

  // At a lattice viscosity near zero, rounding alone upsets `trt`.
  const double speed = std::max(drive.speed, 0.005 * c.grid.cell_size / choices.step);
  choices.collision =
      c.flow.collision.value_or(default_collision(speed * c.grid.cell_size / c.fluid.viscosity, c.grid.dimensions));
  choices.lattice = c.flow.lattice.value_or(default_lattice(choices.collision, c.grid.dimensions));
  if (!c.flow.collision && !flow::works_on(choices.collision, choices.lattice)) choices.collision = "regularized";
  c.flow.collision = choices.collision;
  c.flow.lattice = choices.lattice;

  choose_reference(c, drive, choices);
  if (c.flow.precision == Precision::float16) check_half(c, drive, choices, warnings);
  c.time.settling = choices.settling = c.time.settling.value_or(80 * choices.length / choices.speed);
  choices.schedule = make_schedule(c, drive, choices);
  return choices;
}

}  // namespace tailrace::simulation
