#include <algorithm>
#include <numeric>

#include "tailrace/compute/launch.hpp"
#include "tailrace/particles/borders.hpp"

namespace tailrace::particles {
namespace {

using Parcel = Borders::Parcel;

/// Counts the molecules within `reach` of each other rank's territory, and lists them if there are `slots`.
struct Choose {
  Molecules m;
  Territory territory;
  std::int32_t reach;
  const std::uint8_t* wanted;  ///< null for all
  Counter* cursors;
  int* slots;

  KERNEL void operator()(Cell c) const {
    const int kind = m.kinds[c.x];
    if (wanted == nullptr ? kind == vacant : kind >= vacant || wanted[kind] == 0) return;
    const Point at = m.spots[c.x].at;
    if (territory.holds(at, reach)) return;
    for (int rank = 0; rank < territory.ranks; ++rank) {
      if (rank == territory.own || territory.gap(at, rank) > reach) continue;
      const Counter place = atomic_add(cursors[rank], 1);
      if (slots != nullptr) slots[place] = c.x;
    }
  }
};

template <class T>
struct Gather {
  const int* slots;
  const T* values;
  T* out;

  KERNEL void operator()(Cell c) const { out[c.x] = values[slots[c.x]]; }
};

struct Wrap {
  const int* slots;
  Molecules m;
  Parcel* out;

  KERNEL void operator()(Cell c) const {
    const int slot = slots[c.x];
    out[c.x] = {m.spots[slot].at, m.origins[slot], m.ids[slot], m.births[slot], m.kinds[slot]};
  }
};

struct Lodgings {
  Molecules m;
  const int* slots;
  int reused;

  [[nodiscard]] KERNEL int slot(int arrival) const {
    return arrival < reused ? slots[arrival] : m.size + arrival - reused;
  }
};

struct Unwrap {
  Lodgings to;
  const Parcel* parcels;

  KERNEL void operator()(Cell c) const {
    const Parcel parcel = parcels[c.x];
    const int slot = to.slot(c.x);
    to.m.spots[slot] = {parcel.at}, to.m.origins[slot] = parcel.origin, to.m.ids[slot] = parcel.id;
    to.m.births[slot] = parcel.birth, to.m.kinds[slot] = parcel.kind;
  }
};

struct UnwrapTwisters {
  Lodgings to;
  const random::MT607* twisters;

  KERNEL void operator()(Cell c) const { to.m.twisters[to.slot(c.x)] = twisters[c.x]; }
};

struct Vacate {
  Molecules m;
  const int* slots;

  KERNEL void operator()(Cell c) const { m.remove(slots[c.x]); }
};

/// A buffer is kept from step to step, unless it is too small or far too large.
template <class T>
void fit(const Device& device, Buffer<T>& buffer, std::size_t count) {
  if (count <= buffer.size() && buffer.size() <= 16 * count + (std::size_t{16} << 20) / sizeof(T)) return;
  buffer = {};
  buffer = {device, count + count / 4 + 4096};
}

template <class T>
T* entries(Buffer<std::byte>& box) {
  return reinterpret_cast<T*>(box.data());
}

}  // namespace

Borders::Borders(const Device& device, const Territory& territory)
    : device_(device), territory_(territory), cursors_(device, territory.ranks > 1 ? territory.ranks : 0) {}

void Borders::plan(Store& store, std::int32_t reach, const std::uint8_t* wanted) {
  const auto choose = [&](const std::vector<Counter>& starts, int* slots) {
    copy(device_, cursors_.data(), starts.data(), starts.size());
    for_each(device_, {store.size()}, Choose{store.molecules(), territory_, reach, wanted, cursors_.data(), slots});
  };
  std::vector<Counter> starts(territory_.ranks);
  choose(starts, nullptr);
  const std::vector<Counter> counts = cursors_.download();
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), Counter{0});

  std::vector<std::vector<Counter>> told(territory_.ranks);
  for (int rank = 0; rank < territory_.ranks; ++rank) told[rank].assign(counts[rank] > 0 ? 1 : 0, counts[rank]);
  told = ranks(device_).deal(told);
  sent_.resize(told.size()), received_.resize(told.size());
  for (std::size_t rank = 0; rank < told.size(); ++rank) {
    sent_[rank] = static_cast<int>(counts[rank]);
    received_[rank] = told[rank].empty() ? 0 : static_cast<int>(told[rank][0]);
  }
  leaving_ = std::accumulate(sent_.begin(), sent_.end(), 0);
  arriving_ = std::accumulate(received_.begin(), received_.end(), 0);

  const std::size_t widest = store.molecules().set_count > 0 ? sizeof(random::MT607) : sizeof(Parcel);
  static_assert(sizeof(random::MT607) >= sizeof(Parcel));
  fit(device_, slots_, leaving_), fit(device_, outbox_, widest * leaving_), fit(device_, inbox_, widest * arriving_);
  if (leaving_ > 0) choose(starts, slots_.data());
}

template <class T>
void Borders::exchange(T* arrivals) {
  std::vector<Message> sent, received;
  const T* from = entries<T>(outbox_);
  for (int rank = 0; rank < territory_.ranks; ++rank) {
    if (sent_[rank] > 0) sent.push_back(Message::of(rank, from, sent_[rank]));
    if (received_[rank] > 0) received.push_back(Message::of(rank, arrivals, received_[rank]));
    from += sent_[rank], arrivals += received_[rank];
  }
  ranks(device_).start(device_, std::move(sent), std::move(received))->finish();
}

void Borders::ship(Store& store, int reused) {
  store.make_room(arriving_ - reused);
  const Molecules m = store.molecules();
  const Lodgings lodgings{m, slots_.data(), reused};
  for_each(device_, {leaving_}, Wrap{slots_.data(), m, entries<Parcel>(outbox_)});
  exchange(entries<Parcel>(inbox_));
  for_each(device_, {arriving_}, Unwrap{lodgings, entries<Parcel>(inbox_)});
  if (m.set_count == 0) return;
  using Twister = random::MT607;
  for_each(device_, {leaving_}, Gather<Twister>{slots_.data(), m.twisters, entries<Twister>(outbox_)});
  exchange(entries<Twister>(inbox_));
  for_each(device_, {arriving_}, UnwrapTwisters{lodgings, entries<Twister>(inbox_)});
}

void Borders::migrate(Store& store) {
  if (territory_.ranks == 1) return;
  plan(store, 0, nullptr);
  const int reused = std::min(leaving_, arriving_);
  ship(store, reused);
  for_each(device_, {leaving_ - reused}, Vacate{store.molecules(), slots_.data() + reused});
  store.extend(arriving_ - reused);
}

void Borders::fetch_ghosts(Store& store, std::int32_t reach, const std::uint8_t* wanted) {
  if (territory_.ranks == 1) return;
  plan(store, reach, wanted);
  ship(store, 0);
  store.admit_ghosts(arriving_);
}

template <class T>
void Borders::refresh(const Store& store, T* values) {
  if (leaving_ == 0 && arriving_ == 0) return;
  for_each(device_, {leaving_}, Gather<T>{slots_.data(), values, entries<T>(outbox_)});
  exchange(values + store.size());
}

template void Borders::refresh(const Store&, std::uint8_t*);
template void Borders::refresh(const Store&, Counter*);

}  // namespace tailrace::particles
