#include <algorithm>
#include <vector>

#include "tailrace/compute/launch.hpp"
#include "tailrace/particles/site.hpp"

namespace tailrace::particles {
namespace {

/// The places that a new molecule tries.
struct Tries {
  Noise noise;
  random::Block words;  ///< the last two are unused
  Patch patch;
  Sphere sphere;

  /// Names the molecule.
  KERNEL static Tries of(const Sowing& s, int number) {
    const int slot = s.molecules.size + number;
    s.molecules.name(slot, s.first_id + number);
    Noise noise = s.molecules.noise(slot, s.step, Purpose::release);
    const random::Block words = noise.next();
    const double chance = random::uniform(words[0], words[1]);
    int low = 0;
    for (int high = s.patch_count - 1; low < high;) {
      const int middle = (low + high) / 2;
      chance < s.patches[middle].threshold ? high = middle : low = middle + 1;
    }
    return {noise, words, s.patches[low], s.sphere};
  }

  KERNEL Point next() {
    Point at = patch.pick(noise.next());
    while (!sphere.holds(at)) at = patch.pick(noise.next());
    return at;
  }
};

/// For each molecule whose last try is not known yet, the first of `most` that finds fluid of this rank.
struct Scout : Sowing {
  std::uint32_t most;
  std::uint32_t* found;

  KERNEL void operator()(Cell c) const {
    if (found[c.x] != 0) return;
    Tries tries = Tries::of(*this, c.x);
    for (std::uint32_t i = 0; i < most; ++i) {
      const Point at = tries.next();
      if (!territory.holds(at) || space.walls[space.cell_of(at)].solid()) continue;
      found[c.x] = ~i;
      return;
    }
  }
};

struct Sow : Sowing {
  KERNEL void operator()(Cell c) const {
    const int slot = molecules.size + c.x;
    Tries tries = Tries::of(*this, c.x);
    Point at = tries.next();
    for (std::uint32_t left = last_tries != nullptr ? ~last_tries[c.x] : 0; left > 0; --left) at = tries.next();
    while (territory.holds(at) && space.walls[space.cell_of(at)].solid()) at = tries.next();
    if (!territory.holds(at)) return molecules.remove(slot);
    molecules.settle(slot, species, at, 2 * step - (flowed_in ? 1 : 0));
    if (!flowed_in) return;
    const Departure departure = drift(space, at, molecules.origins + slot, random::uniform(tries.words[2]));
    molecules.spots[slot].at = at;
    if (departure.surface >= 0) ledger.enter(molecules, slot, departure.surface, Fate::carried_out, step, 0);
  }
};

}  // namespace

void find_last_tries(const Device& device, const Sowing& sowing, int count, std::uint32_t* last_tries) {
  const Communicator& all = ranks(device);
  const auto earlier = [](std::uint32_t a, std::uint32_t b) { return std::max(a, b); };
  std::vector<std::uint32_t> found(count);
  for (std::uint32_t most = 4;; most = std::min(4 * most, 1U << 29)) {
    copy(device, last_tries, found.data(), found.size());
    if (std::ranges::count(found, 0U) == 0) return;
    for_each(device, {count}, Scout{sowing, most, last_tries});
    copy(device, found.data(), last_tries, found.size());
    found = all.joined(all.merged(std::move(found), earlier));
  }
}

void sow(const Device& device, const Sowing& sowing, int count) { for_each(device, {count}, Sow{sowing}); }

}  // namespace tailrace::particles
