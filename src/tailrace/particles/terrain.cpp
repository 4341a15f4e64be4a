#include "tailrace/particles/terrain.hpp"

#include <fmt/format.h>

#include <bit>
#include <map>

namespace tailrace::particles {
namespace {

struct Face {
  int surface;
  float share = 1;
};

/// What closes one side of the fluid cell `c`, if anything.
std::optional<Face> closure(const Vessel& vessel, Cell c, int side) {
  const geometry::Voxels& voxels = vessel.voxels;
  const Extent n = voxels.grid().cells;
  const Cell step = side::outward(side);
  const int axis = side / 2, first_body = static_cast<int>(vessel.ports.all().size());
  std::optional<geometry::WallHit> hit = voxels.wall(c, step);
  if (Cell next = c + step; !n.contains(next)) {
    if (!vessel.periodic[axis]) return Face{vessel.ports.at(side, c)};
    next[axis] = (next[axis] + n[axis]) % n[axis];
    if (!hit) hit = voxels.solid(next) ? geometry::WallHit{voxels.body_at(next)} : voxels.wall(next, -step);
  }
  if (!hit) return std::nullopt;
  // Steps that follow a plane with the unit normal v have |x| + |y| + |z| of v times its area.
  const Vec3 v = hit->normal;
  const double sum = std::abs(v.x) + std::abs(v.y) + std::abs(v.z), share = sum > 0 ? norm(v) / sum : 1;
  return Face{first_body + hit->body, static_cast<float>(std::round(128 * share) / 128)};
}

std::vector<Walls> find_walls(const Vessel& vessel, std::vector<Lining>& linings) {
  const Grid& grid = vessel.voxels.grid();
  std::vector<Walls> all(grid.cells.count());
  std::map<std::pair<std::array<int, 6>, std::array<float, 6>>, std::uint32_t> known;
  for (std::int64_t i = 0; i < grid.cells.count(); ++i) {
    const Cell c = grid.cells.cell(i);
    if (vessel.voxels.solid(c)) {
      all[i].bits = Walls::solid_bit;
      continue;
    }
    Lining lining;
    for (int side = 0; side < 2 * grid.dimensions; ++side) {
      const std::optional<Face> face = closure(vessel, c, side);
      if (!face) continue;
      all[i].bits |= 1U << side;
      lining.surfaces[side] = face->surface, lining.shares[side] = face->share;
    }
    if (all[i].bits == 0) continue;
    const auto [entry, fresh] = known.try_emplace({lining.surfaces, lining.shares}, linings.size());
    if (fresh) linings.push_back(lining);
    all[i].bits |= entry->second << Walls::lining_shift;
  }
  return all;
}

std::vector<CellFlow> cell_flows(const FaceVelocities& flow, double cell_size, std::span<const Walls> walls,
                                 double step) {
  constexpr float most_cells = 1000;
  std::vector<CellFlow> all(walls.size());
  float top = 0;
  for (std::int64_t i = 0; i < std::ssize(all); ++i) {
    const Cell c = flow.cells.cell(i);
    all[i].walls = walls[i];
    for (int side = 0; side < side::count; ++side) {
      all[i].velocity[side] = static_cast<float>(flow.at(c, side) * step / cell_size);
      top = std::max(top, std::abs(all[i].velocity[side]));
    }
  }
  if (top <= most_cells) return all;
  throw InputError(fmt::format("the flow carries molecules {:.3g} cells in a step; set step = {:.2g} or less in [time]",
                               top, 0.9 * step * most_cells / top));
}

}  // namespace

Terrain::Terrain(const Device& device, const Vessel& vessel, double step)
    : device_(device), step_(step), corner_(vessel.bounds().low) {
  const Grid& grid = vessel.voxels.grid();
  const Extent n = grid.cells;
  space_ = {.dimensions = grid.dimensions,
            .shift = 30 - static_cast<int>(std::bit_width(std::max({n.x, n.y, n.z}) - 1U)),
            .length = {1, 1, 1},
            .cells = n,
            .periodic = vessel.periodic};
  if (n.count() > most_molecules || space_.shift < 8)
    throw InputError(
        "molecules can have two billion cells at most, and four million along a side; choose a larger cell");
  quantum_ = std::ldexp(grid.cell_size, -space_.shift);
  for (int axis = 0; axis < grid.dimensions; ++axis)
    space_.length[axis] = std::max(1, static_cast<int>(std::lround(vessel.bounds().size()[axis] / quantum_)));

  std::vector<Lining> linings;
  const std::vector<Walls> walls = find_walls(vessel, linings);
  walls_ = {device, std::span(walls)};
  linings_ = {device, std::span<const Lining>(linings)};
  space_.walls = walls_.data(), space_.linings = linings_.data();
  if (vessel.flow != nullptr) set_flow(*vessel.flow);
}

void Terrain::set_flow(const FaceVelocities& flow) {
  const std::vector<CellFlow> cells = cell_flows(flow, std::ldexp(quantum_, space_.shift), walls_.download(), step_);
  if (flow_.size() == 0) flow_ = {device_, cells.size()};
  copy(device_, flow_.data(), cells.data(), cells.size());
  space_.flow = flow_.data();
}

Point Terrain::locate(Vec3 point) const {
  Point p{};
  for (int axis = 0; axis < 3; ++axis)
    p[axis] =
        static_cast<std::int32_t>(std::clamp<double>((point - corner_)[axis] / quantum_, 0, space_.length[axis] - 1));
  return p;
}

}  // namespace tailrace::particles
