#include "tailrace/case/scan_slabs.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace tailrace {
namespace {

constexpr int thinnest = 2;
/// What a voxel that is not solid costs beyond one that is.
constexpr std::int64_t open_cost = 32;

/// Voxels in storage order.
struct Stretch {
  std::int64_t begin, end;
};

/// The work in each layer, from the phases of those that start at the voxel `start`.
std::vector<std::int64_t> weigh_layers(const Communicator& all, const Scan& scan, std::int64_t start) {
  std::vector<std::int64_t> weights(scan.size[slowest_axis(scan.size)]);
  const std::int64_t layer = scan.size.count() / std::ssize(weights);
  for (std::int64_t at = 0; at < std::ssize(scan.phases); at += layer) {
    const std::int64_t solid = std::ranges::count(std::span(scan.phases).subspan(at, layer), Scan::solid);
    weights[(start + at) / layer] = layer + open_cost * (layer - solid);
  }
  all.add_up(std::span(weights));
  return weights;
}

/// Rank r has the phases from `starts[r]` to the next start.
std::vector<std::uint8_t> own_slab(const Slabs& slabs, const std::vector<std::uint8_t>& phases,
                                   const std::vector<std::int64_t>& starts) {
  const Communicator& all = slabs.ranks();
  const std::int64_t layer = slabs.layers(1).count();
  const auto passed = [&](int giver, int taker) {
    return Stretch{std::max(starts[giver], slabs.begin(taker) * layer),
                   std::min(starts[giver + 1], slabs.end(taker) * layer)};
  };
  std::vector<std::uint8_t> slab(slabs.size().count());
  std::vector<Message> sent, received;
  for (int peer = 0; peer < all.size(); ++peer) {
    if (const auto [begin, end] = passed(all.rank(), peer); begin < end)
      sent.push_back(Message::of(peer, &phases[begin - starts[all.rank()]], end - begin));
    if (const auto [begin, end] = passed(peer, all.rank()); begin < end)
      received.push_back(Message::of(peer, &slab[begin - slabs.begin() * layer], end - begin));
  }
  all.start({}, std::move(sent), std::move(received))->finish();
  return slab;
}

}  // namespace

ScanPart share_of(const Communicator& all, Extent file) {
  const int axis = slowest_axis(file);
  const auto start = [&](std::int64_t rank) { return static_cast<int>(rank * file[axis] / all.size()); };
  ScanPart part{{}, file};
  part.origin[axis] = start(all.rank()), part.size[axis] = start(all.rank() + 1) - start(all.rank());
  return part;
}

Slabs equal_slabs(const Communicator& all, Extent size) { return {all, size, {.thinnest = thinnest}}; }

std::int64_t held_voxels(const Slabs& slabs) {
  int thickest = 0;
  for (int rank = 0; rank < slabs.ranks().size(); ++rank)
    thickest = std::max(thickest, slabs.end(rank) - slabs.begin(rank));
  return slabs.layers(thickest + (slabs.ranks().several() ? 2 : 0)).count();
}

void balance(const Communicator& all, Scan& scan) {
  scan.slabs = equal_slabs(all, scan.size);
  if (!all.several()) return;
  std::vector<std::int64_t> starts = all.each<std::int64_t>(std::ssize(scan.phases));
  starts.push_back(0);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::int64_t{0});
  const std::vector<std::int64_t> weights = weigh_layers(all, scan, starts[all.rank()]);
  // A slab that is nearly all solid may grow too large.
  if (Slabs balanced(all, scan.size, {.weights = weights, .thinnest = thinnest});
      held_voxels(balanced) <= most_held_voxels)
    scan.slabs = std::move(balanced);
  scan.phases = own_slab(scan.slabs, scan.phases, starts);
}

}  // namespace tailrace
