#include "tailrace/simulation/pictures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <optional>
#include <utility>

#include "tailrace/grid/slab_fields.hpp"
#include "tailrace/report/scene.hpp"
#include "tailrace/report/ticks.hpp"

namespace tailrace::simulation {
namespace {

using report::append;
using report::covering;
using Style = report::FramePainter::Style;

const Field& named(const std::vector<Field>& fields, std::string_view name) {
  return *std::ranges::find(fields, name, &Field::name);
}

/// The value that a `share` of those outside solids lie below.
double quantile(const std::vector<float>& values, const std::vector<float>& solid, double share) {
  std::vector<float> fluid;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (solid[i] == 0 && std::isfinite(values[i])) fluid.push_back(values[i]);
  }
  if (fluid.empty()) return 0;
  const auto place = fluid.begin() + std::lround(share * static_cast<double>(fluid.size() - 1));
  std::ranges::nth_element(fluid, place);
  return *place;
}

Style signed_style(double range, std::string quantity) {
  return {.view = {}, .title = {}, .quantity = std::move(quantity), .range = range};
}

std::string vorticity_label(const Case& c, int axis) {
  return c.grid.dimensions == 2 ? "vorticity (1/s)" : fmt::format("vorticity about {} (1/s)", "xyz"[axis]);
}

std::vector<float> lengths(const Field& field, const std::function<std::vector<float>(const Scalars&)>& read) {
  std::vector<float> sum = read(field.components[0]);
  for (std::size_t axis = 1; axis < field.components.size(); ++axis) {
    std::ranges::transform(sum, read(field.components[axis]), sum.begin(),
                           [](float a, float b) { return std::sqrt(a * a + b * b); });
  }
  return sum;
}

/// The point a quarter of the way through the walls of all ranks, if there are any.
std::optional<Vec3> quarter_point(const Communicator& all, const std::vector<geometry::WallPoint>& own) {
  const std::vector<std::size_t> counts = all.each(own.size());
  std::size_t index = std::reduce(counts.begin(), counts.end()) / 4;
  for (int rank = 0; rank < all.size(); index -= counts[rank++]) {
    if (index < counts[rank]) return all.each(rank == all.rank() ? own[index].sampler.point : Vec3{})[rank];
  }
  return std::nullopt;
}

/// The cell that the middle of a pixel lies in, which may be outside the grid.
Cell cell_under(const Grid& grid, const Grid& pixels, std::int64_t pixel) {
  const Vec3 p = grid.locate(pixels.center(pixels.cells.cell(pixel)));
  Cell cell;
  for (int a = 0; a < 3; ++a) cell[a] = static_cast<int>(std::floor(p[a] + 0.5));
  return cell;
}

/// For the first rank, 1 for each pixel in a solid cell.
std::vector<std::uint8_t> solid_pixels(const geometry::Voxels& voxels, const Grid& pixels) {
  std::vector<std::uint8_t> solid(pixels.cells.count());
  for (std::int64_t i = 0; i < std::ssize(solid); ++i) {
    const Cell cell = cell_under(voxels.grid(), pixels, i);
    solid[i] = voxels.grid().cells.contains(cell) && voxels.slabs().owns(cell) && voxels.solid(cell) ? 1 : 0;
  }
  return voxels.slabs().ranks().merged(std::move(solid));
}

Vec3 focus_of(const Simulation& simulation, const Box3& view) {
  const Solid* obstacle = simulation.description().obstacle();
  if (obstacle == nullptr || !obstacle->shape->bounds().overlaps(view))
    return lower(upper(simulation.domain().middle(), view.low), view.high);
  // The middle of a body in several parts may lie between them.
  const Case& c = simulation.description();
  const std::vector<geometry::WallPoint>& walls = simulation.domain().walls[obstacle - c.solids.data()];
  Vec3 middle = obstacle->shape->bounds().within(view).center();
  const Communicator& all = ranks(simulation.device());
  const std::optional<Vec3> on_wall = quarter_point(all, walls);
  for (int a = 0; a < c.grid.dimensions && on_wall; ++a) {
    double gap = infinity;
    for (const geometry::WallPoint& wall : walls) gap = std::min(gap, std::abs(wall.sampler.point[a] - middle[a]));
    if (all.least(gap) > c.grid.cell_size) middle[a] = (*on_wall)[a];
  }
  return lower(upper(middle, view.low), view.high);
}

report::Scene scene_of(const Case& c, const Box3& view) {
  report::Scene scene{.view = view, .bodies = {}, .vessels = {}};
  for (const Solid& solid : c.solids) (solid.holds_fluid ? scene.vessels : scene.bodies).push_back(solid.shape);
  return scene;
}

}  // namespace

Pictures::Pictures(const Simulation& simulation)
    : simulation_(simulation),
      c_(simulation.description()),
      view_(c_.output.view.value_or(c_.grid.bounds())),
      focus_(focus_of(simulation, view_)),
      main_(simulation, view_, 2, focus_),
      movie_painter_(main_.painter(
          signed_style(c_.output.vorticity_range.value_or(
                           2 * report::round_down(3 * simulation.choices().speed / simulation.choices().length)),
                       vorticity_label(c_, 2)))) {}

std::vector<Picture> Pictures::stills() const {
  std::vector<Picture> all{{"vorticity.png", "Vorticity", [this](const auto& f) { return draw_vorticity(2, f); }},
                           {"speed.png", "Speed", [this](const auto& f) { return draw_speed(f); }},
                           {"pressure.png", "Pressure", [this](const auto& f) { return draw_pressure(f); }}};
  if (c_.grid.dimensions == 2) return all;
  all.insert(
      all.begin() + 1,
      {{"vorticity_y.png", "Vorticity in a slice across y", [this](const auto& f) { return draw_vorticity(1, f); }},
       {"vorticity_x.png", "Vorticity in a slice across x", [this](const auto& f) { return draw_vorticity(0, f); }}});
  all.insert(all.begin(), {"vortices.png", "Vortices: a surface of the Q criterion",
                           [this](const auto& f) { return draw_vortices(f); }});
  return all;
}

std::vector<float> Pictures::movie_values(const std::vector<Field>& fields) const {
  return main_.values(named(fields, "vorticity").components.back());
}

std::string Pictures::moment() const {
  // A fixed number of decimals keeps the text still from frame to frame.
  const Choices& choices = simulation_.choices();
  const double span = c_.time.end == Case::Time::End::steady && choices.schedule.frames == 0
                          ? std::max(simulation_.time(), choices.step)
                          : static_cast<double>(choices.schedule.planned) * choices.step;
  std::string text =
      fmt::format("t = {:.{}f} s", simulation_.time(), std::max(0, 2 - static_cast<int>(std::floor(std::log10(span)))));
  if (!c_.flow.reference.speed) return text;
  return fmt::format("Re = {}     {}", report::format_number(choices.speed * choices.length / c_.fluid.viscosity),
                     text);
}

std::string Pictures::caption(const Slice& slice) const { return moment() + "     " + slice.position(); }

io::Image Pictures::draw_vorticity(int axis, const std::vector<Field>& fields) const {
  // Across the stream, the wake says more than the body.
  Vec3 through = focus_;
  if (const Solid* obstacle = c_.obstacle()) {
    through.x =
        std::min(obstacle->shape->bounds().high.x + simulation_.choices().length / 2, (focus_.x + view_.high.x) / 2);
  }
  const Slice slice = axis == 2 ? main_ : Slice(simulation_, view_, axis, through);
  const std::vector<float> values =
      slice.values(named(fields, "vorticity").components[c_.grid.dimensions == 2 ? 0 : axis]);
  if (!paints()) return {};
  const double usual = std::max({quantile(values, slice.solid(), 0.98), -quantile(values, slice.solid(), 0.02),
                                 1e-3 * simulation_.choices().speed / simulation_.choices().length});
  const double range =
      c_.output.vorticity_range && axis != 0 ? *c_.output.vorticity_range : 2 * report::round_down(0.8 * usual);
  return slice.painter(signed_style(range, vorticity_label(c_, axis))).paint(values, caption(slice));
}

io::Image Pictures::draw_speed(const std::vector<Field>& fields) const {
  const std::vector<float> values =
      lengths(named(fields, "velocity"), [&](const Scalars& v) { return main_.values(v); });
  if (!paints()) return {};
  return main_.painter(covering(0, quantile(values, main_.solid(), 0.999), "speed (m/s)", report::sequential))
      .paint(values, caption());
}

io::Image Pictures::draw_pressure(const std::vector<Field>& fields) const {
  // Solid cells hold the base pressure, which must not bleed into the fluid beside them.
  std::vector<float> values = main_.values(named(fields, "pressure").components[0]);
  std::vector<float> solid = main_.values(named(fields, "solid").components[0]);
  if (!paints()) return {};
  const auto base = static_cast<float>(simulation_.base_pressure());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = base + (values[i] - base) / std::max(1 - solid[i], 1e-3F);
  const Style style =
      covering(quantile(values, solid, 0.002), quantile(values, solid, 0.998), "pressure (Pa)", report::sequential);
  return main_.painter(style).paint(values, caption());
}

io::Image Pictures::draw_vortices(const std::vector<Field>& fields) const {
  constexpr double most_cells = 2e7;
  report::Scene scene = scene_of(c_, view_);
  const Vec3 size = view_.size();
  const double cell = std::max(c_.grid.cell_size, std::cbrt(size.x * size.y * size.z / most_cells));
  scene.grid = {{}, cell, view_.low, 3};
  for (int a = 0; a < 3; ++a) scene.grid.cells[a] = static_cast<int>(std::ceil(size[a] / cell - 1e-6));
  const auto read = [&](const Scalars& field) {
    return resample(simulation_.device(), field, simulation_.domain().slabs, c_.grid, scene.grid);
  };
  scene.values = read(named(fields, "q_criterion").components[0]);
  scene.tints = lengths(named(fields, "velocity"), read);
  const std::vector<float> solid = read(named(fields, "solid").components[0]);
  if (!paints()) return {};
  for (std::size_t i = 0; i < solid.size(); ++i) scene.values[i] *= solid[i] > 0 ? 0.0F : 1.0F;

  // Faint enough for a laminar wake, but never so faint that the surface holds more than a twentieth of the view.
  const double pace = simulation_.choices().speed / simulation_.choices().length;
  scene.level = report::round_down(1.5 * std::max(0.02 * pace * pace, quantile(scene.values, solid, 0.95)));
  Style style = covering(0, quantile(scene.tints, solid, 0.999), "speed (m/s)", report::sequential);
  style.title = c_.name;
  return render(scene, style, fmt::format("{}     Q = {:g} /s\u00b2", moment(), scene.level),
                simulation_.device().threads);
}

/// Solid cells in blue, the rest of the exact shape in orange, and a chequerboard where cells are large enough to see.
io::Image Pictures::draw_cells(const Box3& view, int axis, std::string_view caption) const {
  const Slice slice(simulation_, view, axis, focus_);
  const Grid& pixels = slice.pixels();
  const std::vector<std::uint8_t> solid = solid_pixels(simulation_.domain().voxels, pixels);
  if (!paints()) return {};
  const bool chequered = c_.grid.cell_size > 3 * pixels.cell_size;
  std::vector<float> shade = slice.solid();
  for (std::int64_t i = 0; i < std::ssize(shade); ++i) {
    const Cell cell = cell_under(c_.grid, pixels, i);
    const float square = chequered && (cell.x + cell.y + cell.z - cell[axis]) % 2 != 0 ? 0.06F : 0;
    shade[i] = solid[i] != 0 ? 2 * square - 1 : 0.5F * shade[i] - square;
  }
  const report::FramePainter painter = slice.painter({}, false);
  io::Image image = painter.paint(shade, fmt::format("{}     {}", caption, slice.position()));
  for (std::size_t p = 0; p < c_.probes.size(); ++p)
    painter.mark(image, slice.flatten(c_.probes[p].at), fmt::format("probe{}", p + 1));
  const Domain& domain = simulation_.domain();
  for (std::size_t i = 0; i < domain.port_boundaries.size(); ++i) {
    const geometry::Port& port = domain.ports.all()[i];
    if (port.side / 2 == axis) continue;
    painter.mark(image,
                 slice.flatten(domain.center_of(port) - c_.grid.cell_size / 2 * as_vector(side::outward(port.side))),
                 fmt::format("{}: {}", port.name, domain.port_boundaries[i].type_name()));
  }
  return image;
}

io::Image Pictures::draw_geometry() const {
  const int d = c_.grid.dimensions;
  io::Image whole;
  append(whole, draw_cells(c_.grid.bounds(), 2, report::format_cells(as_vector(c_.grid.cells), d) + " cells"));
  if (d == 3) append(whole, draw_cells(c_.grid.bounds(), 1, "x to the right, z up"));
  Box3 near = c_.grid.bounds();
  if (const Solid* obstacle = c_.obstacle(); obstacle != nullptr && obstacle->shape->bounds().overlaps(near)) {
    const Box3 body = obstacle->shape->bounds().within(near);
    near = body.grown(0.1 * largest(body.size()) + c_.grid.cell_size).within(near);
    append(whole, draw_cells(near, 2, "solid cells (blue), shape (orange)"));
  }
  if (d == 3 && !c_.solids.empty() && paints()) {
    append(whole, render(scene_of(c_, near), {.view = {}, .title = c_.name, .quantity = {}}, "x to the right, y up",
                         simulation_.device().threads));
  }
  return whole;
}

}  // namespace tailrace::simulation
