#include "tailrace/compute/launch.hpp"
#include "tailrace/particles/products.hpp"
#include "tailrace/particles/reactions.hpp"

namespace tailrace::particles {
namespace {

/// Only marks, as the products may need more room.
struct Fire {
  Outcomes outcomes;
  const Rule* rules;

  KERNEL void operator()(Cell c) const {
    const Molecules& m = outcomes.m;
    const int kind = m.kinds[c.x];
    if (kind == vacant || rules[kind].count == 0) return;
    const int channel = outcomes.choose(rules[kind], m.noise(c.x, outcomes.step, Purpose::decay).next());
    if (channel < 0) return;
    m.kinds[c.x] |= busy, m.spots[c.x].link = channel;
    atomic_add(m.counters->events, 1);
    if (outcomes.channels[channel].births > 0) atomic_add(m.counters->births, outcomes.channels[channel].births);
  }
};

struct Split {
  Outcomes outcomes;

  KERNEL void operator()(Cell c) const {
    const Molecules& m = outcomes.m;
    if (m.kinds[c.x] < busy) return;
    outcomes.react(outcomes.channels[m.spots[c.x].link], c.x, -1,
                   m.noise(c.x, outcomes.step, Purpose::reaction).next());
  }
};

}  // namespace

Decays::Decays(const Device& device, const Chemistry& chemistry)
    : channels_(device, chemistry.channels), rules_(device, chemistry.singles) {}

void Decays::run(const Space& space, Store& store, std::uint32_t step) {
  for_each(store.device(), {store.size()}, Fire{{space, store.molecules(), channels_.data(), step}, rules_.data()});
  const Counters fired = store.take_counters();
  store.reserve(static_cast<std::int64_t>(fired.births));
  if (fired.events == 0) return;
  for_each(store.device(), {store.size()}, Split{{space, store.molecules(), channels_.data(), step}});
  if (fired.births > 0) store.extend(static_cast<std::int64_t>(store.take_counters().births));
}

}  // namespace tailrace::particles
