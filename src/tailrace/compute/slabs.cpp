#include "tailrace/compute/slabs.hpp"

#include <fmt/format.h>

#include <array>

#include "tailrace/error.hpp"

namespace tailrace {
namespace {

/// Cuts layers whose weights add up to `before`, a slab at a time.
struct Cutter {
  std::vector<std::int64_t> before;
  int slabs, thinnest, multiple;

  [[nodiscard]] int layers() const { return static_cast<int>(before.size()) - 1; }
  /// The latest start of a slab that leaves room for those after it.
  [[nodiscard]] int latest(int slab) const {
    return (layers() - thinnest) / multiple * multiple - (slabs - 1 - slab) * least();
  }
  [[nodiscard]] int least() const { return (thinnest + multiple - 1) / multiple * multiple; }

  /// Each slab takes as much as `limit` allows. Returns nothing if one must take more.
  [[nodiscard]] std::vector<int> cut(std::int64_t limit) const {
    std::vector<int> cuts{0};
    for (int slab = 1; slab <= slabs; ++slab) {
      const auto fits = [&](int end) { return before[end] - before[cuts.back()] <= limit; };
      int end = slab == slabs ? layers() : cuts.back() + least();
      if (!fits(end)) return {};
      while (slab < slabs && end + multiple <= latest(slab) && fits(end + multiple)) end += multiple;
      cuts.push_back(end);
    }
    return cuts;
  }
};

}  // namespace

Slabs::Slabs(const Communicator& all, Extent whole, const Rules& rules)
    : ranks_(&all), whole_(whole), axis_(rules.axis.value_or(slowest_axis(whole))), cuts_{0, whole[axis_]} {
  if (!all.several()) return;
  Cutter cutter{{0}, all.size(), rules.thinnest, rules.multiple};
  for (int layer = 0; layer < whole[axis_]; ++layer)
    cutter.before.push_back(cutter.before.back() + (rules.weights.empty() ? 1 : rules.weights[layer]));

  const int room = std::max(whole[axis_] - rules.thinnest, 0) / cutter.least() + 1;
  if (room < all.size()) {
    throw InputError(fmt::format("the grid has {} layers along {}, and each of {} ranks needs {}; run it on {}",
                                 whole[axis_], "xyz"[axis_], all.size(), cutter.least(),
                                 room == 1 ? "one rank" : fmt::format("{} ranks or fewer", room)));
  }
  std::int64_t too_light = -1, enough = cutter.before.back();
  while (enough > too_light + 1) {
    const std::int64_t limit = std::midpoint(too_light, enough);
    (cutter.cut(limit).empty() ? too_light : enough) = limit;
  }
  cuts_ = cutter.cut(enough);
}

int Slabs::owner(int layer) const {
  return static_cast<int>(std::ranges::upper_bound(cuts_, layer) - cuts_.begin()) - 1;
}

std::optional<int> Slabs::neighbor(int face, bool periodic) const {
  const int count = ranks_->size(), other = ranks_->rank() + (face == 0 ? -1 : 1);
  if (count == 1 || (!periodic && (other < 0 || other == count))) return std::nullopt;
  return (other + count) % count;
}

// Two ranks in a ring are each other's neighbour twice, so the order of the messages tells them apart.
std::unique_ptr<Transfer> Slabs::exchange(const Device& device, bool periodic, Face low, Face high) const {
  const std::array faces{low, high};
  std::vector<Message> sent, received;
  for (int face = 0; face < 2; ++face) {
    if (const std::optional<int> to = neighbor(face, periodic))
      sent.push_back(Message::of(*to, faces[face].sent.data(), faces[face].sent.size()));
    if (const std::optional<int> from = neighbor(1 - face, periodic))
      received.push_back(Message::of(*from, faces[1 - face].received.data(), faces[1 - face].received.size()));
  }
  return ranks_->start(device, std::move(sent), std::move(received));
}

void Slabs::fetch_bytes(const std::byte* own, std::byte* to, std::size_t cell_bytes, int first, int last) const {
  // Across y, a layer is a row in each plane.
  const std::size_t planes = axis_ == 1 ? whole_.z : 1, row = cell_bytes * layers(1).count() / planes;
  const int count = whole_[axis_], self = ranks_->rank();
  const std::vector<std::array<int, 2>> wanted = ranks_->each(std::array{first, last});
  std::vector<Message> sent, received;
  for (int taker = 0; taker < ranks_->size(); ++taker) {
    for (int at = wanted[taker][0]; at < wanted[taker][1];) {
      const int layer = (at % count + count) % count, giver = owner(layer);
      const int length = std::min(end(giver) - layer, wanted[taker][1] - at);
      for (std::size_t plane = 0; plane < planes; ++plane) {
        if (giver == self)
          sent.push_back(Message::of(taker, own + (plane * (end() - begin()) + (layer - begin())) * row, length * row));
        if (taker == self)
          received.push_back(Message::of(giver, to + (plane * (last - first) + (at - first)) * row, length * row));
      }
      at += length;
    }
  }
  ranks_->start({}, std::move(sent), std::move(received))->finish();
}

}  // namespace tailrace
