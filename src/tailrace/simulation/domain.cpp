#include "tailrace/simulation/domain.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "tailrace/error.hpp"

namespace tailrace::simulation {
namespace {

using Type = Case::Boundary::Type;

geometry::Voxels voxelize(const Case& c, const Slabs& slabs, int threads) {
  geometry::Voxels voxels(c.grid, slabs, threads);
  for (const Solid& solid : c.solids) voxels.add(solid.shape, solid.walls);
  if (voxels.fluid_cells() > 0) return voxels;
  throw InputError(at(c.solids.back().place) +
                   "every cell is solid; check the sizes, the units and which side the fluid is on");
}

PerSide<Case::Boundary> sides_of(const Case& c) {
  PerSide<Case::Boundary> sides;
  for (int s = 0; s < side::count; ++s) {
    const auto given = std::ranges::find(c.boundaries, side::names[s], &Case::Boundary::where);
    if (given != c.boundaries.end()) sides[s] = *given;
  }
  return sides;
}

void require_ports(const Case& c, const geometry::Ports& ports) {
  std::vector<std::string_view> names;
  for (const geometry::Port& port : ports.all()) names.emplace_back(port.name);
  for (const Case::Boundary& b : c.boundaries) {
    const bool whole_side = std::ranges::count(side::names, b.where) > 0;
    if (whole_side && (b.type == Type::wall || b.type == Type::slip || b.type == Type::periodic)) continue;
    if (std::ranges::count(names, whole_side ? b.where + '1' : b.where) > 0) continue;
    if (whole_side && std::ranges::count(c.boundaries, b.place, &Case::Boundary::place) > 1) continue;  // from `all`
    throw InputError(
        fmt::format("{}{}; {}", at(b.place),
                    whole_side ? "no fluid touches the " + b.where + " side" : "there is no port " + b.where,
                    names.empty() ? "check the geometry" : fmt::format("the ports are {}", fmt::join(names, ", "))));
  }
}

/// The walls stay where they are, so a surface can only slide along itself.
void require_revolution(const Solid& solid, const std::vector<geometry::WallPoint>& points, const Communicator& ranks) {
  double across = 0, all = 0;
  for (const auto& [sampler, normal, area] : points) {
    const Vec3 velocity = cross(solid.angular_velocity, sampler.point - solid.pivot);
    all += dot(velocity, velocity);
    if (norm(normal) > 0) across += std::pow(dot(velocity, normal) / norm(normal), 2);
  }
  if (ranks.total(across - 0.02 * all) <= 0) return;
  throw InputError(
      fmt::format("{}{} is not round about the axis of its angular_velocity; only bodies of revolution can turn",
                  at(solid.place), solid.name));
}

PerAxis<std::vector<std::int64_t>> count_sections(const geometry::Voxels& voxels) {
  const Extent n = voxels.grid().cells;
  PerAxis<std::vector<std::int64_t>> sections;
  for (int a = 0; a < 3; ++a) sections[a].resize(n[a]);
  const Extent own = voxels.slabs().size();
  for (std::int64_t first = 0; first < own.count(); first += n.x) {
    Cell c = voxels.slabs().origin() + own.cell(first);
    std::int64_t row = 0;
    for (; c.x < n.x; ++c.x) {
      const int fluid = voxels.solid(c) ? 0 : 1;
      sections[0][c.x] += fluid;
      row += fluid;
    }
    sections[1][c.y] += row;
    sections[2][c.z] += row;
  }
  for (std::vector<std::int64_t>& counts : sections) voxels.slabs().ranks().add_up(std::span(counts));
  return sections;
}

/// The fluid is counted on equal slabs first. A solid cell costs little, but for a flow on a GPU half as much as fluid.
Slabs balanced_slabs(const Case& c, const Device& device) {
  const Communicator& all = ranks(device);
  const int least = c.flows() || c.solutes ? 2 : 1;
  Slabs equal(all, c.grid.cells, {.thinnest = least, .multiple = least});
  if (!all.several() || c.solids.empty()) return equal;
  const std::int64_t solid_cost = all.any(device.is_gpu()) && c.flows() ? 16 : 1, fluid_cost = 32;
  std::vector<std::int64_t> costs = count_sections(voxelize(c, equal, device.threads))[equal.axis()];
  for (std::int64_t& cost : costs) cost = fluid_cost * cost + solid_cost * (equal.layers(1).count() - cost);
  return {all, c.grid.cells, {.weights = costs, .thinnest = least, .multiple = least}};
}

Vec3 on_side(const Grid& grid, int side, Cell c) {
  return grid.center(c) + 0.5 * grid.cell_size * as_vector(side::outward(side));
}

/// What is allowed, but seldom meant.
std::vector<std::string> doubts(const Case& c, const Domain& domain) {
  std::vector<std::string> warnings;
  const Box3 box = c.grid.bounds().grown(1e-3 * c.grid.cell_size),
             inner = c.grid.bounds().grown(-1e-3 * c.grid.cell_size);
  for (int body = 0; body < domain.voxels.bodies(); ++body) {
    const Solid& solid = c.solids[body];
    const Box3 own = solid.shape->bounds();
    const auto cut_off = [&](int a) {
      const bool spans = own.low[a] < inner.low[a] && own.high[a] > inner.high[a];
      return domain.periodic[a] && !spans && (own.low[a] < box.low[a] || own.high[a] > box.high[a]);
    };
    const bool has_walls = domain.slabs.ranks().any(!domain.walls[body].empty());
    if (!has_walls && domain.voxels.solid_cells(body) == 0 && !solid.holds_fluid) {
      warnings.push_back(fmt::format("{}{} does not touch the fluid; check its place, its units and the size of a cell",
                                     at(solid.place), solid.name));
    } else if (cut_off(0) || cut_off(1) || cut_off(2)) {
      warnings.push_back(
          fmt::format("{}{} is cut off at a periodic side; the rest appears only if a copy stands one period away",
                      at(solid.place), solid.name));
    }
  }
  for (const Opening& opening : domain.openings) {
    const Case::Boundary& b = opening.boundary;
    if (b.type == Type::flow_rate && opening.name == b.where + '2') {
      warnings.push_back(
          fmt::format("{}the {} side has several ports, and each gets the whole flow_rate; name them to share it",
                      at(b.place), b.where));
    }
    Vec3 along = c.flow.acceleration({}, 0);
    along[opening.side / 2] = 0;
    if (b.sets_pressure() && !b.pressure.uses_position() && along != Vec3{}) {
      warnings.push_back(fmt::format(
          "{}the pressure of {} is uniform, so the acceleration drives fluid along it; for still fluid outside, "
          "make it hydrostatic, as in \"-9810*y\"",
          at(b.place), opening.name));
    }
  }
  return warnings;
}

}  // namespace

Domain::Domain(const Case& c, const Device& device)
    : slabs(balanced_slabs(c, device)),
      voxels(voxelize(c, slabs, device.threads)),
      sides(sides_of(c)),
      periodic{sides[side::left].type == Type::periodic, sides[side::bottom].type == Type::periodic,
               sides[side::back].type == Type::periodic},
      ports(voxels, periodic),
      walls(geometry::wall_points(voxels)),
      sections(count_sections(voxels)) {
  require_ports(c, ports);
  for (const geometry::Port& port : ports.all()) {
    const auto own = std::ranges::find(c.boundaries, port.name, &Case::Boundary::where);
    const Case::Boundary& b = port_boundaries.emplace_back(own != c.boundaries.end() ? *own : sides[port.side]);
    if (b.type == Type::slip || (b.type == Type::wall && !b.velocity)) continue;
    const auto cells = static_cast<double>(port.cells.size());

    openings.push_back({static_cast<int>(port_boundaries.size()) - 1, port.name, port.side, b,
                        cells * std::pow(c.grid.cell_size, c.grid.dimensions - 1), center_of(port)});
  }
  for (int body = 0; body < voxels.bodies(); ++body) require_revolution(c.solids[body], walls[body], slabs.ranks());
  warnings = doubts(c, *this);
}

Vec3 Domain::center_of(const geometry::Port& port) const {
  const Grid& grid = voxels.grid();
  Vec3 sum;
  for (const Cell cell : port.cells) sum += as_vector(cell);
  const Vec3 center = on_side(grid, port.side, {}) + grid.cell_size / static_cast<double>(port.cells.size()) * sum;
  const auto tidy = [&](double value) { return std::abs(value) < 1e-6 * grid.cell_size ? 0 : value; };
  return {tidy(center.x), tidy(center.y), tidy(center.z)};
}

std::vector<Vec3> Domain::points_on(const Opening& opening) const {
  const std::vector<Cell>& cells = ports.all()[opening.number].cells;
  std::vector<Vec3> points;
  for (std::size_t i = 0; i < cells.size(); i += cells.size() / 20000 + 1) {
    points.push_back(on_side(voxels.grid(), opening.side, cells[i]));
  }
  return points;
}

// Roberts's sequence, the golden ratio's kin in three dimensions.
std::vector<Cell> Domain::scattered_cells(int count) const {
  constexpr Vec3 strides{0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
  const Extent n = voxels.grid().cells;
  const auto wanted = static_cast<std::size_t>(std::min<std::int64_t>(count, voxels.fluid_cells()));
  std::vector<Cell> cells;
  for (std::int64_t tries = 1; cells.size() < wanted; ++tries) {
    const auto i = static_cast<double>(tries);
    Cell c;
    for (int a = 0; a < 3; ++a) c[a] = static_cast<int>(n[a] * (i * strides[a] - std::floor(i * strides[a])));
    if (!voxels.solid(c)) cells.push_back(c);
  }
  return cells;
}

Vec3 Domain::middle() const {
  const Grid& grid = voxels.grid();
  Vec3 point;
  for (int a = 0; a < grid.dimensions; ++a) {
    double left = 0.5 * static_cast<double>(voxels.fluid_cells());
    int layer = 0;
    for (; static_cast<double>(sections[a][layer]) < left; ++layer) left -= static_cast<double>(sections[a][layer]);
    point[a] = grid.origin[a] + grid.cell_size * (layer + left / static_cast<double>(sections[a][layer]));
  }
  return point;
}

}  // namespace tailrace::simulation
