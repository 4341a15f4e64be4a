#include "tailrace/particles/terrain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <stdexcept>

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
  const Slabs& slabs = vessel.voxels.slabs();
  std::vector<Walls> all(slabs.size().count());
  std::map<std::pair<std::array<int, 6>, std::array<float, 6>>, std::uint32_t> known;
  for (std::int64_t i = 0; i < std::ssize(all); ++i) {
    const Cell c = slabs.origin() + slabs.size().cell(i);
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

/// The linings of all ranks, in which `walls` then find theirs.
std::vector<Lining> pool_linings(const Communicator& all, std::vector<Lining> linings, std::vector<Walls>& walls) {
  const std::vector<std::size_t> counts = all.each(linings.size());
  const auto before = static_cast<std::uint32_t>(std::reduce(counts.begin(), counts.begin() + all.rank()));
  for (Walls& each : walls) each.bits += each.bits == 0 || each.solid() ? 0 : before << Walls::lining_shift;
  return all.joined(std::move(linings));
}

/// `tops` gains the highest speed along each axis.
std::vector<CellFlow> cell_flows(const FaceVelocities& flow, double cell_size, std::span<const Walls> walls,
                                 double step, PerAxis<float>& tops) {
  std::vector<CellFlow> all(walls.size());
  for (std::int64_t i = 0; i < std::ssize(all); ++i) {
    const Cell c = flow.cells.cell(i);
    all[i].walls = walls[i];
    for (int side = 0; side < side::count; ++side) {
      all[i].velocity[side] = static_cast<float>(flow.at(c, side) * step / cell_size);
      tops[side / 2] = std::max(tops[side / 2], std::abs(all[i].velocity[side]));
    }
  }
  return all;
}

}  // namespace

template <class T>
void Terrain::hold(std::vector<T> own, Buffer<T>& to) const {
  if (margin_ > 0) own = slabs_.fetch<T>(own, first_, last_);
  if (to.size() != own.size()) to = {}, to = {device_, own.size()};
  copy(device_, to.data(), own.data(), own.size());
}

Terrain::Terrain(const Device& device, const Vessel& vessel, double step)
    : device_(device),
      slabs_(vessel.voxels.slabs()),
      step_(step),
      corner_(vessel.bounds().low),
      first_(slabs_.begin()),
      last_(slabs_.end()) {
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
  space_.cell_count = static_cast<int>(n.count());
  space_.first_cell = static_cast<int>(slabs_.layers(first_).count());
  divide();

  std::vector<Lining> linings;
  std::vector<Walls> walls = find_walls(vessel, linings);
  linings = pool_linings(slabs_.ranks(), std::move(linings), walls);
  hold(std::move(walls), walls_);
  linings_ = {device, std::span<const Lining>(linings)};
  space_.walls = walls_.data(), space_.linings = linings_.data();
}

// The one cell of a plain box is held by every rank, and cut into equal parts along its longest side.
void Terrain::divide() {
  const Communicator& all = ranks(device_);
  const bool by_slabs = slabs_.ranks().several();
  const int axis =
      by_slabs ? slabs_.axis() : static_cast<int>(std::ranges::max_element(space_.length) - space_.length.begin());
  const std::int32_t length = space_.length[axis];
  std::vector<std::int32_t> cuts(all.size() + 1, length);
  for (int rank = 0; rank < all.size(); ++rank) {
    cuts[rank] = by_slabs ? slabs_.begin(rank) << space_.shift
                          : static_cast<std::int32_t>(std::int64_t{length} * rank / all.size());
  }
  if (all.several()) cuts_ = {device_, std::span<const std::int32_t>(cuts)};
  territory_ = {
      axis,        all.size(), all.rank(), cuts[all.rank()], cuts[all.rank() + 1], space_.periodic[axis] ? length : 0,
      cuts_.data()};
}

std::vector<Walls> Terrain::own_walls() const {
  std::vector<Walls> own(slabs_.size().count());
  copy(device_, own.data(), walls_.data() + slabs_.layers(slabs_.begin() - first_).count(), own.size());
  return own;
}

// The margin allows one step at least, and more where that adds little to a slab.
void Terrain::fit_margin(double drift) {
  if (!slabs_.ranks().several()) return;
  const int layers = slabs_.whole()[slabs_.axis()], cheap = layers / slabs_.ranks().size() / 8;
  // A molecule that flows in drifts before its first step. The spare cell and hundredth cover all rounding.
  const double once = 1 + 1.01 * (std::ldexp(reach_.once, -space_.shift) + drift),
               each_step = 1.01 * (std::ldexp(reach_.each_step, -space_.shift) + drift);
  const int wanted = static_cast<int>(std::clamp<double>(std::ceil(once + each_step), cheap, layers));
  if (wanted > margin_) {
    std::vector<Walls> own = own_walls();
    margin_ = wanted, first_ = slabs_.begin() - margin_, last_ = slabs_.end() + margin_;
    if (!space_.periodic[slabs_.axis()]) first_ = std::max(first_, 0), last_ = std::min(last_, layers);
    if (last_ - first_ >= layers) first_ = 0, last_ = layers;
    hold(std::move(own), walls_);
    space_.walls = walls_.data();
    space_.first_cell = static_cast<int>(slabs_.layers((first_ + layers) % layers).count());
  }
  constexpr double plenty = 1e6;
  const bool unbounded = margin_ == layers || each_step == 0;
  safe_steps_ = static_cast<int>(unbounded ? plenty : std::clamp((margin_ - once) / each_step, 1.0, plenty));
}

void Terrain::set_reach(Reach reach) {
  reach_ = reach;
  fit_margin(0);
}

void Terrain::set_flow(const FaceVelocities& flow) {
  if (flow.cells != slabs_.size()) throw std::invalid_argument("the flow is not that of this rank's slab");
  constexpr float most_cells = 1000;
  PerAxis<float> tops{};
  std::vector<CellFlow> cells = cell_flows(flow, std::ldexp(quantum_, space_.shift), own_walls(), step_, tops);
  if (const float top = slabs_.ranks().most(std::ranges::max(tops)); top > most_cells) {
    throw InputError(
        fmt::format("the flow carries molecules {:.3g} cells in a step; set step = {:.2g} or less in [time]", top,
                    0.9 * step_ * most_cells / top));
  }
  fit_margin(slabs_.ranks().most(tops[slabs_.axis()]));
  hold(std::move(cells), flow_);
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
