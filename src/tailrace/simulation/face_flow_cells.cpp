#include "tailrace/simulation/face_flow_cells.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <set>

namespace tailrace::simulation {
namespace {

/// Two fluid cells with a thin wall between, by their places in the whole grid.
struct Parting {
  std::int64_t nearer, farther;
};

/// Those of this rank's cells, in their order.
std::vector<Parting> find_partings(const Domain& domain) {
  const geometry::Voxels& voxels = domain.voxels;
  const Extent n = voxels.grid().cells, own = domain.slabs.size();
  std::vector<Parting> partings;
  for (std::int64_t i = 0; i < own.count(); ++i) {
    const Cell c = domain.slabs.origin() + own.cell(i);
    if (voxels.solid(c) || !voxels.near_wall(c)) continue;
    for (int side = 0; side < 2 * voxels.grid().dimensions; ++side) {
      const int axis = side / 2;
      Cell other = c + side::outward(side);
      if (domain.periodic[axis]) other[axis] = (other[axis] + n[axis]) % n[axis];
      if (!n.contains(other) || voxels.solid(other)) continue;
      if (const std::optional<geometry::WallHit> hit = voxels.wall(c, side::outward(side)))
        partings.push_back(hit->distance <= 0.5 ? Parting{n.index(c), n.index(other)}
                                                : Parting{n.index(other), n.index(c)});
    }
  }
  return partings;
}

}  // namespace

FlowCells::FlowCells(const Domain& domain)
    : domain_(domain),
      slabs_(domain.slabs),
      size_(slabs_.size()),
      layer_(slabs_.layers(1).count()),
      regions_(size_.count() + 2 * layer_, still) {
  find_still_cells();
  join_regions(fill_regions());
}

std::int64_t FlowCells::neighbor(Cell c, int side) const {
  const int axis = side / 2, n = size_[axis];
  c = c + side::outward(side);
  if (axis != slabs_.axis()) {
    if (domain_.periodic[axis]) c[axis] = (c[axis] + n) % n;
    if (!size_.contains(c)) return still;
  }
  return regions_[index(c)] != still ? index(c) : still;
}

// The Poisson solver masks cells, not faces. So where a thin wall runs between two fluid cells, the nearer one rests,
// unless the other already does. Every rank goes through all such walls, so that their order is that of the grid.
void FlowCells::find_still_cells() {
  const std::span<int> own = own_regions();
  for (std::int64_t i = 0; i < size_.count(); ++i)
    own[i] = domain_.voxels.solid(slabs_.origin() + size_.cell(i)) ? still : 0;
  std::set<std::int64_t> resting;
  for (const auto& [nearer, farther] : slabs_.ranks().joined(find_partings(domain_))) {
    if (!resting.contains(farther)) resting.insert(nearer);
  }
  const std::int64_t first = slabs_.begin() * layer_;
  for (const std::int64_t cell : resting) {
    if (cell >= first && cell < first + size_.count()) own[cell - first] = still;
  }
}

// The layers at the ends are still as yet.
int FlowCells::fill_regions() {
  int count = 0;
  std::vector<std::int64_t> open;
  for (std::int64_t first = layer_; first < layer_ + size_.count(); ++first) {
    if (regions_[first] != 0) continue;
    regions_[first] = ++count;
    for (open = {first}; !open.empty();) {
      const Cell c = size_.cell(open.back() - layer_);
      open.pop_back();
      for (int side = 0; side < 2 * domain_.voxels.grid().dimensions; ++side) {
        const std::int64_t next = neighbor(c, side);
        if (next == still || regions_[next] != 0) continue;
        regions_[next] = count;
        open.push_back(next);
      }
    }
  }
  return count;
}

void FlowCells::share_regions() {
  regions_ = with_ends<int>(own_regions());
  if (domain_.periodic[slabs_.axis()]) return;
  if (slabs_.begin() == 0) std::fill_n(regions_.begin(), layer_, still);
  if (slabs_.end() == slabs_.whole()[slabs_.axis()]) std::fill_n(regions_.rbegin(), layer_, still);
}

// The ranks' regions are numbered in turn, and those that touch then take the lowest of their numbers.
void FlowCells::join_regions(int own_count) {
  const Communicator& all = slabs_.ranks();
  const std::vector<int> counts = all.each(own_count);
  const int before = std::reduce(counts.begin(), counts.begin() + all.rank());
  region_count_ = std::reduce(counts.begin(), counts.end());
  for (int& region : own_regions()) region = region == still ? still : before + region - 1;
  share_regions();

  std::set<std::array<int, 2>> touching;
  for (std::int64_t i = 0; i < layer_; ++i) {
    if (regions_[i] != still && regions_[i + layer_] != still) touching.insert({regions_[i], regions_[i + layer_]});
  }
  std::vector<int> parents(region_count_);
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](int region) {
    while (parents[region] != region) region = parents[region] = parents[parents[region]];
    return region;
  };
  for (const auto& [below, above] : all.joined(std::vector<std::array<int, 2>>(touching.begin(), touching.end()))) {
    const int a = root(below), b = root(above);
    parents[std::max(a, b)] = std::min(a, b);
  }
  for (int& region : regions_) region = region == still ? still : root(region);
}

}  // namespace tailrace::simulation
