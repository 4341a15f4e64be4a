// Where a release puts its molecules.
#pragma once

#include "tailrace/particles/drift.hpp"
#include "tailrace/particles/exits.hpp"
#include "tailrace/particles/terrain.hpp"

namespace tailrace::particles {

/// An upright box of positions. Of several, it is chosen if a uniform variate is below its threshold and no earlier
/// one.
struct Patch {
  double threshold = 1;
  Point low{}, high{};

  [[nodiscard]] KERNEL Point pick(const random::Block& words) const {
    Point p = low;
    for (int a = 0; a < 3; ++a)
      p[a] += static_cast<std::int32_t>(random::high_word(static_cast<std::uint64_t>(high[a] - low[a] + 1) * words[a]));
    return p;
  }
};

/// In quanta. It holds everything if the radius is infinite.
struct Sphere {
  Vec3 center;
  double radius = infinity;

  [[nodiscard]] KERNEL bool holds(const Point& p) const {
    const Vec3 offset = Vec3{p[0] + 0.5, p[1] + 0.5, p[2] + 0.5} - center;
    return dot(offset, offset) <= radius * radius;
  }
};

/// Molecules are uniform over what is fluid and within the sphere.
struct Site {
  /// All ranks call it, and each gets the whole site. Throws InputError if there is no such place.
  Site(const Release& release, const Vessel& vessel, const Terrain& terrain);

  std::vector<Patch> patches;
  Sphere sphere;
  double inflow = 0;      ///< through an inlet, in volume a second
  bool all_fluid = true;  ///< false unless it is known that the patches hold no solid
};

/// Makes the molecules from the slot `molecules.size` on, with the ids from `first_id` on, at the start of `step`.
struct Sowing {
  Space space;
  Molecules molecules;
  Ledger ledger;
  const Patch* patches;
  int patch_count;
  Sphere sphere;
  int species;
  std::uint64_t first_id;
  std::uint32_t step;
  bool flowed_in;  ///< at any time during the step before
  Territory territory;
  /// A molecule tries one place after another until it finds fluid, and a rank knows only its own cells. So this has
  /// the bits of each one's last try, inverted; null if no try can meet a solid of another rank.
  const std::uint32_t* last_tries = nullptr;
};

/// Fills `last_tries`, on the device, for that many molecules of `sowing`. All ranks call it.
void find_last_tries(const Device& device, const Sowing& sowing, int count, std::uint32_t* last_tries);

/// Leaves the slot of a molecule vacant that starts in another rank's territory.
void sow(const Device& device, const Sowing& sowing, int count);

}  // namespace tailrace::particles
