#include "tailrace/flow/cut_finder.hpp"

#include <stdexcept>
#include <utility>

namespace tailrace::flow {
namespace {

using Type = Boundary::Type;

bool is_resting_wall(const Boundary& boundary) { return boundary.type == Type::wall && !boundary.velocity; }

/// Where a link leaves by two sides, the higher rank takes it. An inlet must have all its links, or it would bring the
/// wrong mass.
int rank(const Boundary& boundary) {
  if (!boundary.cuts_links()) return 0;
  if (boundary.type == Type::pressure || boundary.type == Type::outflow) return 1;
  return is_resting_wall(boundary) ? 3 : boundary.type == Type::wall ? 2 : 4;
}

}  // namespace

CutFinder::CutFinder(const geometry::Voxels& voxels, const Settings& settings, std::vector<Direction> directions)
    : voxels_(voxels),
      ports_(voxels, settings.periodic()),
      topology_{.cells = voxels.grid().cells},
      maker_{std::move(directions), {}, settings.force_varies ? Vec3{} : settings.force(0)} {
  for (int s = 0; s < 2 * voxels.grid().dimensions; ++s) {
    topology_.periodic[s / 2] = settings.periodic()[s / 2];
    if (topology_.periodic[s / 2] != (settings.sides[s].type == Type::periodic)) {
      throw std::invalid_argument("a periodic side needs a periodic side opposite");
    }
  }
  for (const geometry::Port& port : ports()) {
    maker_.surfaces.push_back({settings.boundary(port), as_vector(side::outward(port.side))});
    if (settings.boundary(port).type == Type::slip) topology_.slip[port.side] = true;
  }
  maker_.surfaces.resize(ports().size() + voxels.bodies());
  for (const auto& [body, velocity] : settings.sliding) {
    maker_.surfaces[ports().size() + body].boundary.velocity = [at = velocity](Vec3 p, double) { return at(p); };
  }
  for (int port = 0; port < std::ssize(ports()); ++port) {
    if (maker_.surfaces[port].boundary.type == Type::flow_rate) scale_to_inflow(port);
  }
}

void CutFinder::find(Cell c, std::vector<Cut>& cuts) const {
  for (int i = 1; i < std::ssize(maker_.directions); ++i) {
    if (const std::optional<Cut> found = cut(c, i)) cuts.push_back(*found);
  }
}

std::optional<Cut> CutFinder::cut(Cell c, int direction) const {
  const Grid& grid = voxels_.grid();
  const Cell step = maker_.directions[direction].step;
  const auto ending = [&](int surface, double distance) {
    return Cut{direction, surface, distance, grid.center(c) + distance * grid.cell_size * as_vector(step)};
  };
  const int first_body = static_cast<int>(ports().size());
  if (grid.cells.contains(c + step)) {
    const std::optional<geometry::WallHit> hit = voxels_.wall(c, step);
    return hit ? std::optional(ending(first_body + hit->body, hit->distance)) : std::nullopt;
  }

  const std::optional<int> port = cutting_port(c, c + step);
  std::optional<geometry::WallHit> hit = wall_along_sides(c, step);
  if (port && is_resting_wall(maker_.surfaces[*port].boundary) && (!hit || hit->distance >= 0.5)) {
    // A flat surface that lines the side, up to half a cell inside it, is that side's wall.
    hit = voxels_.wall(c, step);
    if (!hit || hit->distance > 0.4999) return ending(*port, 0.5);
    bool lines_side = false;
    for (int a = 0; a < 3; ++a) {
      const bool leaves = c[a] + step[a] < 0 || c[a] + step[a] >= grid.cells[a];
      lines_side = lines_side || (leaves && std::abs(hit->normal[a]) > (1 - 1e-9) * norm(hit->normal));
    }
    return ending(lines_side ? *port : first_body + hit->body, hit->distance);
  }
  if (hit) return ending(first_body + hit->body, hit->distance);
  if (!port) return std::nullopt;
  Cut found = ending(*port, 0.5);
  found.at_rest = maker_.surfaces[*port].boundary.type == Type::wall && walls_left_by(c, c + step) > 1;
  return found;
}

int CutFinder::walls_left_by(Cell c, Cell end) const {
  int walls = 0;
  for (int a = 0; a < 3; ++a) {
    if (const std::optional<int> port = port_left_by(c, end, a))
      walls += maker_.surfaces[*port].boundary.type == Type::wall ? 1 : 0;
  }
  return walls;
}

std::optional<int> CutFinder::port_left_by(Cell c, Cell end, int axis) const {
  if (topology_.periodic[axis] || (end[axis] >= 0 && end[axis] < topology_.cells[axis])) return std::nullopt;
  return ports_.at(2 * axis + (end[axis] < 0 ? 0 : 1), c);
}

std::optional<int> CutFinder::cutting_port(Cell c, Cell end) const {
  std::optional<int> found;
  int highest = 0;
  for (int a = 0; a < 3; ++a) {
    const std::optional<int> port = port_left_by(c, end, a);
    if (!port || rank(maker_.surfaces[*port].boundary) <= highest) continue;
    highest = rank(maker_.surfaces[*port].boundary);
    found = port;
  }
  return found;
}

// Only the part of the step that stays in the box can meet a wall. Across a periodic side the link is also looked at
// from its other end, so that both ends agree.
std::optional<geometry::WallHit> CutFinder::wall_along_sides(Cell c, Cell step) const {
  Cell end = c + step;
  for (int a = 0; a < 3; ++a) {
    const int size = topology_.cells[a];
    if (end[a] >= 0 && end[a] < size) continue;
    step[a] = 0;
    end[a] = topology_.periodic[a] ? (end[a] + size) % size : c[a];
  }
  if (const std::optional<geometry::WallHit> hit = voxels_.wall(c, step); hit || end == c + step) return hit;
  if (voxels_.solid(end)) return geometry::WallHit{voxels_.body_at(end)};
  const std::optional<geometry::WallHit> beyond = voxels_.wall(end, -step);
  return beyond ? std::optional(geometry::WallHit{beyond->body}) : std::nullopt;
}

void CutFinder::scale_to_inflow(int port) {
  Boundary& boundary = maker_.surfaces[port].boundary;
  std::vector<Cut> cuts;
  for (const Cell c : ports()[port].cells) find(c, cuts);
  double entering = 0;
  for (const Cut& cut : cuts) {
    if (cut.surface == port) entering -= 2 * maker_.directions[cut.direction].share(boundary.velocity(cut.point, 0));
  }
  boundary.velocity = [shape = boundary.velocity, inflow = boundary.inflow, entering](Vec3 point, double time) {
    return inflow(time) / entering * shape(point, 0);
  };
}

}  // namespace tailrace::flow
