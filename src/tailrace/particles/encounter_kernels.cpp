// Molecules that are sought hang in linked lists, one for each bucket of a hash table over small bins. So nothing is
// sorted, and a dense cloud in a large box costs no more than a uniform one. What comes of it does not depend on the
// bins or on the order of the lists.
#include <string>

#include "tailrace/compute/launch.hpp"
#include "tailrace/particles/products.hpp"
#include "tailrace/particles/reactions.hpp"

namespace tailrace::particles {
namespace {

using Pair = Encounters::Pair;
using Role = Encounters::Role;

struct Bins {
  std::array<std::uint32_t, 3> scale{};
  std::uint32_t buckets;
  int* heads;

  /// A sphere of the radius `reach` spans two bins at most along each axis, even where the last one is short.
  /// The molecules fill that `share` of the space.
  Bins(const Space& space, std::int32_t reach, int molecules, double share, int* table)
      : buckets(molecules), heads(table) {
    double volume = share;
    for (int a = 0; a < space.dimensions; ++a) volume *= space.length[a];
    const double edge = std::clamp(std::pow(volume / molecules, 1.0 / space.dimensions), 3.0 * reach, 16.0 * reach);
    for (int a = 0; a < 3; ++a)
      scale[a] = static_cast<std::uint32_t>(std::floor(space.length[a] / edge) * 0x1p32 / space.length[a]);
  }

  [[nodiscard]] KERNEL std::int32_t along(int axis, std::int32_t x) const {
    return static_cast<std::int32_t>(random::high_word(std::uint64_t{static_cast<std::uint32_t>(x)} * scale[axis]));
  }
  [[nodiscard]] KERNEL Cell of(const Point& p) const { return {along(0, p[0]), along(1, p[1]), along(2, p[2])}; }
  [[nodiscard]] KERNEL int& head(Cell bin) const {
    const std::uint32_t hash = bin.x * 0xd1b54a33U + bin.y * 0xabc98389U + bin.z * 0x8cb92ba7U;
    return heads[random::high_word(std::uint64_t{hash} * buckets)];
  }
};

struct Clear {
  int* heads;
  KERNEL void operator()(Cell c) const { heads[c.x] = -1; }
};

struct Hang {
  Molecules m;
  Bins bins;
  const Role* roles;
  bool alone;  ///< one thread needs no lock

  KERNEL void operator()(Cell c) const {
    const int kind = m.kinds[c.x];
    if (kind >= vacant || !roles[kind].sought) return;
    int& head = bins.head(bins.of(m.spots[c.x].at));
    m.spots[c.x].link = alone ? std::exchange(head, c.x) : atomic_exchange(head, c.x);
  }
};

struct Seek {
  Space space;
  Molecules m;
  Bins bins;
  const Role* roles;
  const Rule* rules;
  int species;
  std::uint32_t step;
  Pair* pairs;
  Counter room;

  KERNEL void operator()(Cell c) const {
    const int kind = m.kinds[c.x];
    if (kind >= vacant || roles[kind].reach == 0) return;
    const std::int32_t reach = roles[kind].reach;
    const Point at = m.spots[c.x].at;
    Cell low, high;
    int spanned = 0;
    UNROLLED
    for (int a = 0; a < 3; ++a) {
      std::int32_t from = at[a] - reach, to = at[a] + reach;
      if (from < 0) from = space.periodic[a] ? from + space.length[a] : 0;
      if (to >= space.length[a]) to = space.periodic[a] ? to - space.length[a] : space.length[a] - 1;
      low[a] = bins.along(a, from), high[a] = bins.along(a, to);
      spanned |= low[a] != high[a] ? 1 << a : 0;
    }
    const float farthest = static_cast<float>(reach) * static_cast<float>(reach);
    for (int corner = spanned;; corner = (corner - 1) & spanned) {
      const Cell bin{(corner & 1) != 0 ? high.x : low.x, (corner & 2) != 0 ? high.y : low.y,
                     (corner & 4) != 0 ? high.z : low.z};
      for (int other = bins.head(bin); other >= 0;) {
        const Spot spot = m.spots[other];
        const std::array<float, 3> offset = space.offset(at, spot.at);
        const float squared = offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2];
        if (squared < farthest) consider(c.x, other, bin, squared);
        other = spot.link;
      }
      if (corner == 0) break;
    }
  }

  KERNEL void consider(int first, int second, Cell bin, float squared) const {
    if (first >= m.size && second >= m.size) return;
    const float radius = rules[m.kinds[first] * species + m.kinds[second]].radius;
    if (squared >= radius * radius || (m.kinds[first] == m.kinds[second] && m.ids[first] >= m.ids[second])) return;
    // Two bins may share a bucket, and a wall may stand between.
    const Cell own = bins.of(m.spots[second].at);
    Point path = m.spots[first].at;
    if (own.x != bin.x || own.y != bin.y || own.z != bin.z) return;
    if (space.cells.count() > 1 && space.shove(path, space.offset(path, m.spots[second].at), 1)) return;
    const Counter index = atomic_add(m.counters->events, 1);
    if (index < room)
      pairs[index] = {first, second, scrambled(scrambled(scrambled(m.seed + step) + m.ids[first]) + m.ids[second])};
  }
};

/// Counts the pairs whose molecules are both still free.
struct Reopen {
  const std::uint8_t* kinds;
  Pair* pairs;
  Counter* claims;

  KERNEL int operator()(Cell c) const {
    Pair& pair = pairs[c.x];
    if (pair.first >= 0 && (kinds[pair.first] >= vacant || kinds[pair.second] >= vacant)) pair.first = -1;
    if (pair.first < 0) return 0;
    claims[pair.first] = claims[pair.second] = ~Counter{0};
    return 1;
  }
};

struct Claim {
  const Pair* pairs;
  Counter* claims;

  KERNEL void operator()(Cell c) const {
    const Pair& pair = pairs[c.x];
    if (pair.first < 0) return;
    atomic_min(claims[pair.first], pair.rank);
    atomic_min(claims[pair.second], pair.rank);
  }
};

/// A pair reacts if it ranks first among those of both its molecules.
struct Settle {
  Outcomes outcomes;
  const Rule* rules;
  int species;
  const Pair* pairs;
  const Counter* claims;

  KERNEL void operator()(Cell c) const {
    const Pair& pair = pairs[c.x];
    if (pair.first < 0 || claims[pair.first] != pair.rank || claims[pair.second] != pair.rank) return;
    const Molecules& m = outcomes.m;
    const random::Block words = m.noise(pair.first, outcomes.step, Purpose::reaction).next();
    const int channel = outcomes.choose(rules[m.kinds[pair.first] * species + m.kinds[pair.second]], words);
    outcomes.react(outcomes.channels[channel], pair.first, pair.second, words);
  }
};

}  // namespace

Encounters::Encounters(const Device& device, const Chemistry& chemistry)
    : species_(static_cast<int>(chemistry.singles.size())),
      channels_(device, chemistry.channels),
      rules_(device, chemistry.pairs) {
  std::vector<Role> roles(species_);
  for (int i = 0; i < species_ * species_; ++i) {
    const Rule& rule = chemistry.pairs[i];
    if (rule.count == 0) continue;
    Role& seeker = roles[i / species_];
    seeker.reach = std::max(seeker.reach, static_cast<std::int32_t>(std::ceil(rule.radius)));
    roles[i % species_].sought = true;
    reach_ = std::max(reach_, seeker.reach);
    for (int k = 0; k < rule.count; ++k)
      most_births_ = std::max(most_births_, chemistry.channels[rule.first + k].births);
  }
  roles_ = {device, std::span<const Role>(roles)};
  std::vector<std::uint8_t> reactive(species_);
  for (int i = 0; i < species_; ++i) reactive[i] = roles[i].reach > 0 || roles[i].sought ? 1 : 0;
  reactive_ = {device, std::span<const std::uint8_t>(reactive)};
}

int Encounters::find_pairs(const Space& space, Store& store, std::uint32_t step) {
  const Device& device = store.device();
  const Molecules m = store.molecules();
  const Extent slots{m.size + m.ghosts};
  if (heads_.size() < store.capacity()) {
    heads_ = {}, claims_ = {};
    heads_ = {device, store.capacity()}, claims_ = {device, store.capacity()};
  }
  if (slots.x < 2) return 0;
  const Bins bins(space, reach_, slots.x, 1.0 / ranks(device).size(), heads_.data());
  for_each(device, slots, Clear{bins.heads});
  for_each(device, slots, Hang{m, bins, roles_.data(), !device.is_gpu() && device.threads == 1});
  for (;;) {
    for_each(device, slots,
             Seek{space, m, bins, roles_.data(), rules_.data(), species_, step, pairs_.data(), pairs_.size()});
    const Counter found = store.take_counters().events;
    if (found <= pairs_.size()) return static_cast<int>(found);
    pairs_ = {};
    const Counter wanted = found + found / 4 + 256;
    if (wanted > most_molecules || wanted * sizeof(Pair) > free_memory(device))
      throw Overcrowded(std::to_string(found) + " pairs lie within their binding radius, and memory cannot hold them");
    pairs_ = {device, wanted};
  }
}

// A rank knows all pairs of its own molecules, so its claims and kinds hold for their ghosts too.
void Encounters::run(const Space& space, Store& store, Borders& borders, std::uint32_t step) {
  const Device& device = store.device();
  borders.fetch_ghosts(store, reach_, reactive_.data());
  Extent found;
  crowd_together(device, [&] { found.x = find_pairs(space, store, step); });
  if (most_births_ > 0)
    store.make_room(std::int64_t{most_births_} * std::min(found.x, (store.size() + store.molecules().ghosts) / 2));
  const Molecules m = store.molecules();
  while (ranks(device).any(reduce(device, found, Reopen{m.kinds, pairs_.data(), claims_.data()}) > 0)) {
    for_each(device, found, Claim{pairs_.data(), claims_.data()});
    borders.refresh(store, claims_.data());
    for_each(device, found,
             Settle{{space, m, channels_.data(), step}, rules_.data(), species_, pairs_.data(), claims_.data()});
    borders.refresh(store, m.kinds);
  }
  const int births = most_births_ > 0 ? static_cast<int>(store.take_counters().births) : 0;
  store.dismiss_ghosts(births);
  if (most_births_ == 0) return;
  store.reserve(births);
  store.extend(births);
}

}  // namespace tailrace::particles
