// Turns the reactants of one event into its products.
#pragma once

#include "tailrace/particles/chemistry.hpp"
#include "tailrace/particles/molecules.hpp"
#include "tailrace/random/variates.hpp"

namespace tailrace::particles {

struct Outcomes {
  Space space;
  Molecules m;
  const Channel* channels;
  std::uint32_t step;

  /// The channel of `rule` that this chance falls to, or −1.
  [[nodiscard]] KERNEL int choose(const Rule& rule, const random::Block& words) const {
    const double chance = random::uniform(words[0], words[1]);
    for (int i = rule.first; i < rule.first + rule.count; ++i) {
      if (chance < channels[i].threshold) return i;
    }
    return -1;
  }

  /// Products take over the slots, ids and noise of the reactants, and then reserved slots. `second` may be −1.
  /// The last two of `words` are still unused. Both ranks call it for a pair across their border.
  KERNEL void react(const Channel& channel, int first, int second, const random::Block& words) const {
    Point site = m.spots[first].at;
    if (second >= 0) space.shove(site, space.offset(site, m.spots[second].at), channel.site);
    const std::array<float, 2> around = random::on_circle(words[2]);
    const float up = space.dimensions == 3 ? 2 * random::uniform(words[3]) - 1 : 0, across = ::sqrtf(1 - up * up);
    const auto place = [&](int product, int slot) {
      Point at = site;
      space.shove(at, {across * around[0], across * around[1], up}, channel.offsets[product]);
      m.settle(slot, channel.products[product] | busy, at, 2 * (step + 1));
    };

    int product = 0;
    for (int i = 0; i < (second < 0 ? 1 : 2); ++i) {
      const int slot = i == 0 ? first : second;
      if (channel.keeps[i]) {
        m.kinds[slot] |= busy;
      } else if (product < channel.made) {
        place(product++, slot);
      } else if (slot < m.size) {
        m.remove(slot);
      }
    }
    if (first >= m.size) return;
    // The ids of releases have the top bit clear.
    Noise names = m.noise(first, step, Purpose::naming);
    names.twister = nullptr;
    for (; product < channel.made; ++product) {
      const int slot = m.size + m.ghosts + static_cast<int>(atomic_add(m.counters->births, 1));
      const random::Block name = names.next();
      m.name(slot, random::joined(name[0], name[1] | 1U << 31));
      place(product, slot);
    }
  }
};

}  // namespace tailrace::particles
