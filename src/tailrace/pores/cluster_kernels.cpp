// Clusters are trees, joined in any order. The root of each is its first pore, so every device finds the same.
// A rank grows them over its pores and its ghosts, and each ghost is then a bridge to the tree that its owner has.
#include "tailrace/compute/atomic.hpp"
#include "tailrace/compute/launch.hpp"
#include "tailrace/pores/clusters.hpp"
#include "tailrace/pores/crossings.hpp"

namespace tailrace::pores {
namespace {

struct Forest {
  int* parents;

  /// Halves the path on its way.
  [[nodiscard]] KERNEL int root(int pore) const {
    for (int parent = atomic_load(parents[pore]); parent != pore;) {
      const int above = atomic_load(parents[parent]);
      if (above != parent) atomic_store(parents[pore], above);
      pore = parent, parent = above;
    }
    return pore;
  }

  KERNEL void join(int one, int other) const {
    for (one = root(one), other = root(other); one != other;) {
      const int high = one > other ? one : other, low = one > other ? other : one;
      const int found = atomic_replace(parents[high], high, low);
      if (found == high) return;
      one = root(found), other = low;
    }
  }
};

/// Hangs each pore on the first of its run within a word.
struct Plant {
  PoreView pores;
  int* parents;

  KERNEL void operator()(Cell c) const {
    int pore = pores.words[c.x].pores_before, first = pore;
    const std::uint32_t bits = pores.words[c.x].bits, starts = bits & ~(bits << 1);
    for (std::uint32_t rest = bits; rest != 0; rest &= rest - 1) {
      if ((starts & rest & -rest) != 0) first = pore;
      parents[pore++] = first;
    }
  }
};

/// A link is left out wherever others join its ends anyway.
struct Join : Forest {
  PoreView pores;
  bool through_edges;

  KERNEL void operator()(Cell each) const {
    const Cell c = pores.cell(each.x);
    const auto at = [&](Cell step) { return pores.beside(c, step).pore; };
    const int left = at({-1, 0, 0});
    if (left >= 0 && c.x % 32 == 0) join(each.x, left);
    UNROLLED
    for (int a = 1; a < 3; ++a) {
      const int below = at(unit(a, -1));
      if (below >= 0 && (c.x == 0 || left < 0 || at(unit(a, -1) + unit(0, -1)) < 0)) join(each.x, below);
      UNROLLED
      for (int side = 0; side < 2 * a; ++side) {
        if (!through_edges || below >= 0 || at(side::outward(side)) >= 0) continue;
        const int diagonal = at(unit(a, -1) + side::outward(side));
        if (diagonal >= 0) join(each.x, diagonal);
      }
    }
  }
};

struct Flatten : Forest {
  KERNEL void operator()(Cell c) const {
    int top = c.x;
    while (atomic_load(parents[top]) != top) top = atomic_load(parents[top]);
    atomic_store(parents[c.x], top);
  }
};

/// The part of a layer that lies beside this rank's slab.
struct ReadLayer : Forest {
  PoreView pores;
  Cell corner;
  int axis;
  View<int> roots;

  KERNEL void operator()(Cell c) const {
    const int pore = pores.find(corner + in_layer(c, axis, 0));
    roots[c] = pore < 0 ? -1 : root(pore);
  }
};

struct MarkRoots {
  const Crossing* crossings;  ///< whose clusters are roots here
  std::uint8_t* marks;
  KERNEL void operator()(Cell c) const { marks[crossings[c.x].cluster] = crossings[c.x].axes; }
};

struct MarkPores : Forest {
  std::uint8_t* marks;

  KERNEL void operator()(Cell c) const {
    const int first = root(c.x);
    if (first != c.x) marks[c.x] = marks[first];
  }
};

struct CountRoots {
  const int* parents;
  KERNEL int operator()(Cell c) const { return parents[c.x] == c.x ? 1 : 0; }
};

class Clusters {
 public:
  Clusters(const PoreSpace& space, Edge edge, bool through_edges)
      : space_(space), parents_(space.device(), space.held()) {
    const PoreView pores = space.view({edge, edge, edge});
    const int ghost_rows = space.ranks().several() ? 2 * pores.rows.layer_rows() : 0;
    for_each(space.device(), {pores.words_per_row * (pores.rows.own_rows() + ghost_rows)},
             Plant{pores, parents_.data()});
    for_each(space.device(), {space.count()}, Join{{parents_.data()}, pores, through_edges});
    if (space.ranks().several()) build_bridges();
  }

  [[nodiscard]] int count() const {
    const std::int64_t trees = reduce(space_.device(), {space_.held()}, CountRoots{parents_.data()});
    return static_cast<int>(space_.ranks().total(trees) - std::ssize(bridges_.aliases()));
  }

  /// Across the slabs the first rank holds both ends, the last as ghosts.
  [[nodiscard]] Ends ends(int axis) {
    const Slabs& slabs = space_.slabs();
    const Extent plane = axis != slabs.axis() || slabs.ranks().first() ? across(slabs.size(), axis) : Extent{};
    Buffer<int> roots(space_.device(), plane.count());
    const auto read = [&](int layer) {
      Cell corner = slabs.origin();
      corner[axis] = layer;
      for_each(space_.device(), plane,
               ReadLayer{{parents_.data()}, space_.view(), corner, axis, {roots.data(), plane}});
      return roots.download();
    };
    const std::vector<int> first = read(0), last = read(space_.size()[axis] - 1);
    const auto label = [&](int root) { return root < 0 ? -1 : bridges_.main(label_of(slabs.ranks().rank(), root)); };
    std::vector<LabelPair> pairs(first.size());
    for (std::size_t i = 0; i < pairs.size(); ++i) pairs[i] = {label(first[i]), label(last[i])};
    return {axis, pooled(slabs.ranks(), std::move(pairs))};
  }

  [[nodiscard]] Percolation mark(const std::vector<Crossing>& crossings) {
    const Device& device = space_.device();
    Percolation result{{device, parents_.size()}};
    for (const Crossing& crossing : crossings) result.axes |= crossing.axes;
    const Buffer<Crossing> list(device, own_roots(crossings));
    for_each(device, {static_cast<int>(list.size())}, MarkRoots{list.data(), result.of_pore.data()});
    for_each(device, {result.axes != 0 ? space_.count() : 0}, MarkPores{{parents_.data()}, result.of_pore.data()});
    return result;
  }

 private:
  void build_bridges() {
    const Device& device = space_.device();
    const Halo& halo = space_.halo();
    for_each(device, {space_.held()}, Flatten{{parents_.data()}});
    Buffer<int> received(device, halo.ghosts());
    halo.start(parents_.data(), received.data())->finish();
    const std::vector<int> there = received.download(), owners = halo.owners();
    std::vector<int> here(there.size());
    copy(device, here.data(), parents_.data() + space_.count(), here.size());
    std::vector<LabelPair> pairs(here.size());
    for (std::size_t i = 0; i < pairs.size(); ++i)
      pairs[i] = {label_of(space_.ranks().rank(), here[i]), label_of(owners[i], there[i])};
    bridges_ = Bridges(pooled(space_.ranks(), std::move(pairs)));
  }

  [[nodiscard]] std::vector<Crossing> own_roots(const std::vector<Crossing>& crossings) const {
    std::map<Label, std::uint8_t> axes;
    for (const Crossing& crossing : crossings) axes[crossing.cluster] = crossing.axes;
    for (const auto& [alias, label] : bridges_.aliases()) {
      if (const auto found = axes.find(label); found != axes.end()) axes[alias] = found->second;
    }
    std::vector<Crossing> own;
    for (const auto& [label, bits] : axes) {
      if (rank_of(label) == space_.ranks().rank()) own.push_back({pore_of(label), bits});
    }
    return own;
  }

  const PoreSpace& space_;
  Buffer<int> parents_;
  Bridges bridges_;
};

}  // namespace

Percolation percolation(const PoreSpace& space, bool periodic) {
  Clusters clusters(space, Edge::solid, false);
  std::vector<Ends> ends;
  ends.reserve(3);
  for (int axis = 0; axis < space.dimensions(); ++axis) ends.push_back(clusters.ends(axis));
  return clusters.mark(periodic ? winding(ends) : spanning(ends));
}

int count_clusters(const PoreSpace& space, bool periodic) {
  return Clusters(space, periodic ? Edge::wrap : Edge::solid, false).count();
}

PoreSpace flow_space(const PoreSpace& space, int axis, bool periodic) {
  Clusters clusters(space, periodic ? Edge::wrap : Edge::solid, true);
  return space.marked(clusters.mark(spanning({clusters.ends(axis)})).of_pore, 1U << axis);
}

}  // namespace tailrace::pores
