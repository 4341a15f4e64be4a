// Ways through the cells of a chip. The ranks of `slabs` call these together, with the same seeds, and each with the
// values of its own slab.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tailrace/compute/slabs.hpp"

namespace tailrace::jobs {

/// Of a cell that the rank owns, among the values of its slab.
[[nodiscard]] inline std::int64_t place_in(const Slabs& slabs, Cell c) {
  return slabs.size().index(c + -slabs.origin());
}

/// The steps through open cells from the nearest of `seeds`, and −1 where there is no way.
[[nodiscard]] std::vector<int> distances_from(const Slabs& slabs, std::span<const std::uint8_t> open,
                                              std::span<const Cell> seeds);

/// Whether a way leads from `seeds` to a distance above `most`, without falling below `least`.
[[nodiscard]] bool leads_beyond(const Slabs& slabs, std::span<const int> distances, std::span<const Cell> seeds,
                                int least, int most);

}  // namespace tailrace::jobs
