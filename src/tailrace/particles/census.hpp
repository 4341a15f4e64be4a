// What can be seen of the molecules at one moment.
#pragma once

#include <cstdint>
#include <vector>

#include "tailrace/base/vec.hpp"
#include "tailrace/particles/store.hpp"
#include "tailrace/particles/terrain.hpp"

namespace tailrace::particles {

/// Of one species. Displacements are from where each molecule began, and count whole periods; without molecules, NaN.
struct Census {
  std::int64_t count = 0;
  Vec3 mean_displacement, mean_square_displacement;
};

struct Molecule {
  Vec3 position;
  std::uint64_t id = 0;
  float age = 0;  ///< in seconds
  int species = 0;
};

/// Of all ranks, which all call it. The sums are exact, and so the same in any order.
[[nodiscard]] Census take_census(Store& store, const Terrain& terrain, int species);

/// Those of this rank, by rising id. A molecule is among this `share` of all for as long as it lives, or never.
[[nodiscard]] std::vector<Molecule> list_molecules(Store& store, const Terrain& terrain, double share,
                                                   std::int64_t steps, double step);

}  // namespace tailrace::particles
