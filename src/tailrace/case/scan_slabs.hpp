// Which rank reads which layers of a scan, and which gets them once their phases are known.
#pragma once

#include <cstdint>
#include <limits>

#include "tailrace/case/scan.hpp"
#include "tailrace/case/scan_part.hpp"

namespace tailrace {

/// What a rank can number.
inline constexpr int most_held_voxels = std::numeric_limits<int>::max();

/// This rank's equal share of the layers of a file, which may be none.
[[nodiscard]] ScanPart share_of(const Communicator& all, Extent file);

/// Throws InputError if the ranks are too many.
[[nodiscard]] Slabs equal_slabs(const Communicator& all, Extent size);

/// The voxels of the largest slab and, on several ranks, of the layer beyond each face.
[[nodiscard]] std::int64_t held_voxels(const Slabs& slabs);

/// The ranks hold whole layers of the phases, in turn. This chooses the slabs, and gives each rank its own.
void balance(const Communicator& all, Scan& scan);

}  // namespace tailrace
