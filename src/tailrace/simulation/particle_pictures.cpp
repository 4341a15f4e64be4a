#include "tailrace/simulation/particle_pictures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tailrace::simulation {
namespace {

Box3 window_of(const ParticleSimulation& simulation) {
  const Box3 all = simulation.vessel().bounds(), asked = simulation.description().output.view.value_or(all).within(all);
  return asked.size().x > 0 && asked.size().y > 0 ? asked : all;
}

/// How many cells are dark in each column of this rank's slab. A thin wall darkens the nearer of the cells beside it.
std::vector<float> dark_cells(const geometry::Voxels& voxels) {
  const Extent n = voxels.grid().cells;
  const Extent own = voxels.slabs().size();
  std::vector<float> sums(Extent{own.x, own.y}.count());
  for (std::int64_t i = 0; i < own.count(); ++i) {
    const Cell c = voxels.slabs().origin() + own.cell(i);
    const auto plate = [&](int side) {
      const Cell step = side::outward(side);
      if (!n.contains(c + step) || voxels.solid(c + step)) return false;
      const std::optional<geometry::WallHit> hit = voxels.wall(c, step);
      return hit && hit->distance <= 0.5;
    };
    const bool dark = voxels.solid(c) || (voxels.near_wall(c) && std::ranges::any_of(std::array{0, 1, 2, 3}, plate));
    sums[i % std::ssize(sums)] += dark ? 1 : 0;
  }
  return sums;
}

/// From 0 down to −1, for each pixel; only on the first rank.
std::vector<float> background_of(const geometry::Voxels& voxels, const Grid& pixels) {
  const Grid& grid = voxels.grid();
  const Slabs& slabs = voxels.slabs();
  const std::vector<float> columns = dark_cells(voxels);
  std::vector<float> sums(pixels.cells.count());
  for (std::int64_t i = 0; i < pixels.cells.count(); ++i) {
    const Vec3 p = grid.locate(pixels.center(pixels.cells.cell(i)));
    Cell column;
    for (int a = 0; a < 2; ++a)
      column[a] = std::clamp(static_cast<int>(std::lround(p[a])), 0, grid.cells[a] - 1) - slabs.origin()[a];
    if (slabs.size().contains(column)) sums[i] = columns[slabs.size().index(column)];
  }
  sums = slabs.ranks().merged(std::move(sums));
  const auto depth = static_cast<float>(grid.cells.z);
  for (float& sum : sums) sum = -(sum == depth ? 1 : 0.4F * sum / depth);
  return sums;
}

}  // namespace

ParticlePictures::ParticlePictures(ParticleSimulation& simulation)
    : simulation_(simulation),
      window_(window_of(simulation)),
      painter_({.view = {{window_.low.x, window_.low.y}, {window_.high.x, window_.high.y}},
                .title = simulation.description().name,
                .quantity = {},
                .colors = report::categorical,
                .legend = simulation.cloud().settings().names()}),
      background_(background_of(simulation.domain().voxels, painter_.pixels())) {}

std::pair<std::vector<float>, std::string> ParticlePictures::view() const {
  particles::Cloud& cloud = simulation_.cloud();
  const Grid& pixels = painter_.pixels();
  // Halving, so that the same molecules stay in the picture from frame to frame.
  const auto area = static_cast<double>(pixels.cells.count());
  const Vec3 whole = simulation_.vessel().bounds().size();
  const double seen = window_.size().x * window_.size().y / (whole.x * whole.y);
  double count = 0, share = 1;
  for (int i = 0; i < std::ssize(cloud.settings().species); ++i) count += static_cast<double>(cloud.census(i).count);
  while (share * count * seen > std::max(area / 12, 2e4)) share /= 2;
  const double room = area / std::max(share * count * seen, 1.0), radius = std::clamp(0.15 * std::sqrt(room), 0.8, 3.2);

  std::vector<particles::Molecule> molecules = cloud.molecules(share);
  std::erase_if(molecules, [&](const particles::Molecule& m) { return !window_.contains(m.position); });
  molecules = ranks(simulation_.device()).collected(std::move(molecules));
  // Of overlapping dots the one of the highest scrambled id shows, so that no species covers another.
  std::ranges::sort(molecules, {}, [](const particles::Molecule& m) { return particles::scrambled(m.id); });
  std::vector<float> values = background_;
  const int reach = static_cast<int>(std::ceil(radius));
  for (const particles::Molecule& molecule : molecules) {
    const Vec3 p = pixels.locate(molecule.position);
    const Cell middle{static_cast<int>(std::lround(p.x)), static_cast<int>(std::lround(p.y))};
    for (Cell c{0, middle.y - reach}; c.y <= middle.y + reach; ++c.y) {
      for (c.x = middle.x - reach; c.x <= middle.x + reach; ++c.x) {
        if (pixels.cells.contains(c) && std::pow(c.x - p.x, 2) + std::pow(c.y - p.y, 2) <= radius * radius)
          values[pixels.cells.index(c)] = static_cast<float>(molecule.species + 1);
      }
    }
  }
  return {std::move(values), fmt::format("t = {:.4g} s, {:.0f} molecules{}", cloud.time(), count,
                                         share < 1 ? fmt::format(", one in {:.0f} drawn", 1 / share) : "")};
}

io::Image ParticlePictures::draw() const {
  const auto [values, caption] = view();
  return ranks(simulation_.device()).first() ? painter_.paint(values, caption) : io::Image{};
}

}  // namespace tailrace::simulation
