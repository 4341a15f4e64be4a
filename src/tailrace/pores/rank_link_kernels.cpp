#include <algorithm>
#include <numeric>
#include <tuple>

#include "tailrace/compute/launch.hpp"
#include "tailrace/pores/lattice.hpp"
#include "tailrace/pores/rank_links.hpp"

namespace tailrace::pores {
namespace {

struct Deliver {
  const std::uint32_t* slots;
  const double* arrived;
  double* populations;
  KERNEL void operator()(Cell c) const { populations[slots[c.x]] = arrived[c.x]; }
};

/// The number that each ghost has on its own rank.
std::vector<int> numbers_at_home(const PoreSpace& space) {
  std::vector<int> numbers(space.count());
  std::iota(numbers.begin(), numbers.end(), 0);
  Buffer<int> ghosts(space.device(), space.halo().ghosts());
  space.halo().start(Buffer<int>(space.device(), numbers).data(), ghosts.data())->finish();
  return ghosts.download();
}

}  // namespace

RankLinks::RankLinks(const PoreSpace& space, int padded, std::vector<Link> links)
    : device_(space.device()), inner_end_(padded), arrived_(device_, links.size()) {
  if (!space.ranks().several()) return;
  constexpr int group = LatticeView::group;
  const std::vector<int> owners = space.halo().owners(), numbers = numbers_at_home(space);
  std::ranges::sort(links, {}, [](const Link& link) { return std::tuple(link.ghost, link.far_direction); });
  std::vector<Halo::Ghost> far_slots(links.size());
  std::vector<std::uint32_t> slots(links.size());
  const int middle = padded / group / 2 * group;
  for (std::size_t i = 0; i < links.size(); ++i) {
    const Link& link = links[i];
    slots[i] = LatticeView::slot(link.pore, link.direction);
    far_slots[i] = {owners[link.ghost], LatticeView::slot(numbers[link.ghost], link.far_direction)};
    if (link.pore < middle) inner_begin_ = std::max(inner_begin_, (link.pore / group + 1) * group);
    if (link.pore >= middle) inner_end_ = std::min(inner_end_, link.pore / group * group);
  }
  halo_ = Halo(device_, far_slots);
  slots_ = Buffer<std::uint32_t>(device_, slots);
}

void RankLinks::finish(Transfer& transfer, double* populations) const {
  transfer.finish();
  for_each(device_, {static_cast<int>(slots_.size())}, Deliver{slots_.data(), arrived_.data(), populations});
}

}  // namespace tailrace::pores
