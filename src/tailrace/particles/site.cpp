#include "tailrace/particles/site.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

namespace tailrace::particles {
namespace {

/// What flows in at each cell of a port, of which `flow` knows those in this rank's slab.
std::vector<double> inflows(const geometry::Port& port, const Slabs& slabs, const FaceVelocities& flow) {
  std::vector<double> own;
  for (const Cell c : port.cells) {
    if (slabs.owns(c)) own.push_back(-flow.outward(c + -slabs.origin(), port.side));
  }
  std::vector<std::size_t> cursors = slabs.ranks().each(own.size());
  std::exclusive_scan(cursors.begin(), cursors.end(), cursors.begin(), std::size_t{0});
  const std::vector<double> by_rank = slabs.ranks().joined(std::move(own));
  std::vector<double> all(port.cells.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = by_rank[cursors[slabs.owner(port.cells[i][slabs.axis()])]++];
  return all;
}

/// The outermost positions of each cell, weighted by what flows in, or without a flow alike.
std::vector<Patch> inlet_patches(const Release& release, const std::string& name, const Vessel& vessel,
                                 const Space& space, const FaceVelocities* flow, double& total) {
  std::vector<Patch> patches;
  std::vector<std::string_view> names;
  bool known = false;
  for (const geometry::Port& port : vessel.ports.all()) {
    names.emplace_back(port.name);
    if (port.name != name && side::names[port.side] != name) continue;
    known = true;
    const std::vector<double> weights =
        flow != nullptr ? inflows(port, vessel.voxels.slabs(), *flow) : std::vector<double>(port.cells.size(), 1);
    for (std::size_t i = 0; i < weights.size(); ++i) {
      if (weights[i] <= 0) continue;
      const Cell c = port.cells[i];
      total += weights[i];
      Patch& patch = patches.emplace_back(Patch{total});
      for (int a = 0; a < 3; ++a) {
        patch.low[a] = space.edge(c[a] << space.shift, a, port.side == 2 * a + 1);
        patch.high[a] = space.edge(c[a] << space.shift, a, port.side != 2 * a);
      }
    }
  }
  if (!known) {
    throw fault(release.place,
                fmt::format("there is no port {}; {}", name,
                            names.empty() ? "no fluid touches a side that is not periodic, so release elsewhere"
                                          : fmt::format("the ports are {}", fmt::join(names, ", "))));
  }
  for (Patch& patch : patches) patch.threshold /= total;
  return patches;
}

/// So that the search for a place, which tries again and again, will end.
bool meets_fluid(const Patch& patch, const Sphere& sphere, const Vessel& vessel, int shift) {
  for (std::uint32_t attempt = 0; attempt < 1U << 20; ++attempt) {
    const Point p = patch.pick(random::philox(0, 0, 0, attempt));
    if (sphere.holds(p) && !vessel.voxels.solid({p[0] >> shift, p[1] >> shift, p[2] >> shift})) return true;
  }
  return false;
}

}  // namespace

Site::Site(const Release& release, const Vessel& vessel, const Terrain& terrain) {
  const Grid& grid = vessel.voxels.grid();
  if (const auto* inlet = std::get_if<Release::Inlet>(&release.site)) {
    double total = 0;
    patches = inlet_patches(release, inlet->name, vessel, terrain.space(), vessel.flow, total);
    if (vessel.flow != nullptr) inflow = total * std::pow(grid.cell_size, grid.dimensions - 1);
    if (!patches.empty()) return;
    if (!vessel.unsteady)
      throw fault(release.place, fmt::format("nothing flows in through {}; name an inlet", inlet->name));
    patches = inlet_patches(release, inlet->name, vessel, terrain.space(), nullptr, total);
    return;
  }
  all_fluid = vessel.voxels.fluid_cells() == grid.cells.count();
  Box3 box = vessel.bounds();
  if (const auto* point = std::get_if<Vec3>(&release.site)) box = {*point, *point};
  if (const auto* region = std::get_if<Box3>(&release.site)) box = *region;
  if (const auto* ball = std::get_if<Release::Ball>(&release.site)) {
    box = Box3{ball->center, ball->center}.grown(ball->radius);
    sphere = {(ball->center - terrain.corner()) / terrain.quantum(), std::max(ball->radius / terrain.quantum(), 2.0)};
  }
  if (!box.overlaps(vessel.bounds().grown(terrain.quantum())))
    throw fault(release.place, "this release lies outside the box; check its place and its units");
  patches = {{1, terrain.locate(box.low), terrain.locate(box.high)}};
  if (!meets_fluid(patches[0], sphere, vessel, terrain.space().shift))
    throw fault(release.place, "this release meets no fluid, as its cells are solid; move it into the fluid");
}

}  // namespace tailrace::particles
