#include <vector>

#include "tailrace/channels/handover.hpp"
#include "tailrace/compute/launch.hpp"

namespace tailrace::channels {
namespace {

using Parcel = Handover::Parcel;

struct Collect {
  pores::PoreView pores;
  int cells;
  Walker* walkers;
  Parcel* parcels;
  Counter* leaving;

  KERNEL void operator()(Cell each) const {
    Walker& w = walkers[each.x];
    if (w.cell < cells) return;
    parcels[atomic_add(*leaving, 1)] = {each.x, pores.cell(w.cell), w};
    w.cell = Walker::elsewhere;
  }
};

struct Receive {
  pores::PoreView pores;
  Travel travel;
  const Parcel* parcels;

  KERNEL void operator()(Cell each) const {
    const Parcel& parcel = parcels[each.x];
    Walker w = parcel.walker;
    w.cell = pores.find(parcel.cell);
    travel.resume(w, parcel.number);
    travel.walkers[parcel.number] = w;
  }
};

}  // namespace

Handover::Handover(const Passages& passages, int count)
    : passages_(passages),
      parcels_(passages.device(), passages.held() > passages.cells() ? count : 0),
      leaving_(passages.device(), 1) {}

int Handover::exchange(const Travel& travel) {
  const Device& device = passages_.device();
  const Slabs& slabs = passages_.slabs();
  const pores::PoreView pores = passages_.space().view();
  Counter count = 0;
  if (parcels_.size() > 0) {
    copy(device, leaving_.data(), &count, 1);
    for_each(device, {static_cast<int>(parcels_.size())},
             Collect{pores, passages_.cells(), travel.walkers, parcels_.data(), leaving_.data()});
    copy(device, &count, leaving_.data(), 1);
  }
  std::vector<Parcel> leaving(count);
  copy(device, leaving.data(), parcels_.data(), leaving.size());
  std::vector<std::vector<Parcel>> lists(slabs.ranks().size());
  for (const Parcel& parcel : leaving) lists[slabs.owner(parcel.cell[slabs.axis()])].push_back(parcel);

  int arrived = 0;
  for (const std::vector<Parcel>& list : slabs.ranks().deal(lists)) {
    copy(device, parcels_.data() + arrived, list.data(), list.size());
    arrived += static_cast<int>(list.size());
  }
  for_each(device, {arrived}, Receive{pores, travel, parcels_.data()});
  return static_cast<int>(count);
}

}  // namespace tailrace::channels
