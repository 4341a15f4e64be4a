#include "tailrace/compute/launch.hpp"
#include "tailrace/particles/site.hpp"

namespace tailrace::particles {
namespace {

struct Sow : Sowing {
  KERNEL void operator()(Cell c) const {
    const int slot = molecules.size + c.x;
    molecules.name(slot, first_id + c.x);
    Noise noise = molecules.noise(slot, step, Purpose::release);
    const random::Block words = noise.next();
    const double chance = random::uniform(words[0], words[1]);
    int low = 0;
    for (int high = patch_count - 1; low < high;) {
      const int middle = (low + high) / 2;
      chance < patches[middle].threshold ? high = middle : low = middle + 1;
    }
    Point at = patches[low].pick(noise.next());
    while (!sphere.holds(at) || space.walls[space.cell_of(at)].solid()) at = patches[low].pick(noise.next());
    molecules.settle(slot, species, at, 2 * step - (flowed_in ? 1 : 0));
    if (!flowed_in) return;
    const Departure departure = drift(space, at, molecules.origins + slot, random::uniform(words[2]));
    molecules.spots[slot].at = at;
    if (departure.surface >= 0) ledger.enter(molecules, slot, departure.surface, Fate::carried_out, step, 0);
  }
};

}  // namespace

void sow(const Device& device, const Sowing& sowing, int count) { for_each(device, {count}, Sow{sowing}); }

}  // namespace tailrace::particles
