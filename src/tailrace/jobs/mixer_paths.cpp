#include "tailrace/jobs/mixer_paths.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "tailrace/grid/grid.hpp"

namespace tailrace::jobs {
namespace {

struct Visit {
  Cell cell;
  int distance;
};

/// A search that each rank takes as far as it can in its slab, in rounds.
class Search {
 public:
  Search(const Slabs& slabs, std::span<const Cell> seeds) : slabs_(slabs), abroad_(slabs.ranks().size()) {
    for (const Cell seed : seeds) {
      if (slabs.owns(seed)) entries.push_back({seed, 0});
    }
  }

  /// Calls `go` for each cell beside `c` that is this rank's. The others are entries of the next round, at `distance`.
  template <class Go>
  void branch(Cell c, int distance, Go go) {
    for (int side = 0; side < (slabs_.whole().z > 1 ? 6 : 4); ++side) {
      const Cell beside = c + side::outward(side);
      if (!slabs_.whole().contains(beside)) continue;
      slabs_.owns(beside) ? go(beside) : abroad_[slabs_.owner(beside[slabs_.axis()])].push_back({beside, distance});
    }
  }

  /// Returns false once no rank has an entry.
  [[nodiscard]] bool next_round() {
    entries.clear();
    for (const std::vector<Visit>& list : slabs_.ranks().deal(abroad_))
      entries.insert(entries.end(), list.begin(), list.end());
    for (std::vector<Visit>& list : abroad_) list.clear();
    return slabs_.ranks().any(!entries.empty());
  }

  std::vector<Visit> entries;

 private:
  const Slabs& slabs_;
  std::vector<std::vector<Visit>> abroad_;
};

}  // namespace

// A later round may bring a shorter way, which then spreads over the longer one.
std::vector<int> distances_from(const Slabs& slabs, std::span<const std::uint8_t> open, std::span<const Cell> seeds) {
  std::vector<int> distances(open.size(), -1);
  std::vector<Cell> front, next;
  int distance = 0;
  const auto reach = [&](Cell c) {
    const std::int64_t place = place_in(slabs, c);
    if (open[place] == 0 || (distances[place] >= 0 && distances[place] <= distance)) return;
    distances[place] = distance;
    next.push_back(c);
  };
  Search search(slabs, seeds);
  do {
    std::ranges::sort(search.entries, {}, &Visit::distance);
    for (auto entry = search.entries.begin(); entry != search.entries.end() || !front.empty();) {
      distance = front.empty() ? entry->distance : distance + 1;
      for (const Cell c : front) search.branch(c, distance, reach);
      for (; entry != search.entries.end() && entry->distance == distance; ++entry) reach(entry->cell);
      front.swap(next), next.clear();
    }
  } while (search.next_round());
  return distances;
}

bool leads_beyond(const Slabs& slabs, std::span<const int> distances, std::span<const Cell> seeds, int least,
                  int most) {
  std::unordered_set<std::int64_t> seen;
  Search search(slabs, seeds);
  do {
    bool found = false;
    for (std::vector<Visit>& open = search.entries; !open.empty() && !found;) {
      const Cell c = open.back().cell;
      open.pop_back();
      const std::int64_t place = place_in(slabs, c);
      if (distances[place] < least || !seen.insert(place).second) continue;
      found = distances[place] > most;
      search.branch(c, 0, [&](Cell beside) { open.push_back({beside, 0}); });
    }
    if (slabs.ranks().any(found)) return true;
  } while (search.next_round());
  return false;
}

}  // namespace tailrace::jobs
