#include "tailrace/stencil/seams.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <utility>

#include "tailrace/error.hpp"

namespace tailrace::stencil {

Seams::Seams(Slabs slabs) : slabs_(std::move(slabs)) {
  if (slabs_.axis() != slowest_axis(slabs_.whole()))
    throw std::invalid_argument("a stencil's slabs must lie across the slowest axis");
}

int Seams::depth(int wanted, Offset reach) const {
  const Communicator& all = slabs_.ranks();
  const int needed = 2 * reach[slabs_.axis()];
  if (!all.several() || needed == 0) return wanted;
  const int thinnest = all.least(slabs_.end() - slabs_.begin());
  if (thinnest >= needed) return std::min(all.least(wanted), thinnest / needed);
  throw InputError(
      fmt::format("stencil: a rank has {} layers along {}, and the stencil needs {}; run it on fewer ranks", thinnest,
                  "xyz"[slabs_.axis()], needed));
}

void Seams::step(const Device& device, const Domain& domain, const Arrays& slab, std::size_t value_bytes, int halo,
                 const std::function<void(const Domain&, const Arrays&)>& run) {
  const Domain own{domain.shape, domain.edges};
  if (!slabs_.ranks().several() || halo == 0) return run(own, slab);
  const bool periodic = domain.edges[slabs_.axis()] == Edge::wrap;
  const std::size_t third = value_bytes * slabs_.layers(halo).count(), whole = value_bytes * slabs_.size().count();
  // Each array of a rim starts where a GPU reads it fastest. The inputs come first.
  const std::size_t pitch = (3 * third + 255) / 256 * 256, inputs = slab.in.size(), arrays = inputs + slab.out.size();
  if (rims_.size() < 2 * arrays * pitch) rims_ = Buffer<std::byte>(device, 2 * arrays * pitch);
  const auto rim = [&](int face, std::size_t array) { return rims_.data() + (face * arrays + array) * pitch; };

  std::vector<std::unique_ptr<Transfer>> transfers;
  for (std::size_t k = 0; k < inputs; ++k) {
    std::byte *low = rim(0, k), *high = rim(1, k);
    if (slabs_.neighbor(0, periodic)) copy(device, low + third, slab.in[k], 2 * third);
    if (slabs_.neighbor(1, periodic)) copy(device, high, slab.in[k] + whole - 2 * third, 2 * third);
    transfers.push_back(slabs_.exchange(device, periodic, {{low + third, third}, {low, third}},
                                        {{high + third, third}, {high + 2 * third, third}}));
  }
  run(own, slab);
  for (const std::unique_ptr<Transfer>& transfer : transfers) transfer->finish();

  for (int face = 0; face < 2; ++face) {
    if (!slabs_.neighbor(face, periodic)) continue;
    Arrays part = slab;
    for (std::size_t k = 0; k < inputs; ++k) part.in[k] = rim(face, k);
    for (std::size_t k = inputs; k < arrays; ++k) part.out[k - inputs] = rim(face, k);
    run({Shape::of(slabs_.layers(3 * halo)), domain.edges}, part);
    for (std::size_t k = 0; k < slab.out.size(); ++k)
      copy(device, slab.out[k] + (face == 0 ? 0 : whole - third), part.out[k] + third, third);
  }
}

}  // namespace tailrace::stencil
