// Makes a Graph from the level above it. For files under KERNELS in CMake.
#pragma once

#include <limits>
#include <new>

#include "tailrace/compute/launch.hpp"
#include "tailrace/compute/prefix_sum.hpp"
#include "tailrace/poisson/graph.hpp"
#include "tailrace/poisson/graph_ranks.hpp"
#include "tailrace/poisson/links.hpp"

namespace tailrace::poisson {

// The level above is one of these two. `visit_links` calls `visit(node, weight, block)` and returns the leak.
// Blocks are counted in the whole box. That of a ghost is never looked at.

template <class Medium>
struct CellSource {
  static constexpr bool may_leave_out = false;
  CellNumbers numbers;
  Pair<Links<Medium, 3, double>> links;
  Cell origin;
  Extent whole;
  int axis, first_ghosts[2];  ///< across the slabs, and beyond their two faces

  [[nodiscard]] KERNEL Extent size() const { return whole; }
  [[nodiscard]] KERNEL Cell block_of(int node) const { return origin + numbers.cell(node); }
  [[nodiscard]] KERNEL Range nodes_in(Cell block) const {
    const Cell c = block + -origin;
    const auto stored = links[Board::color(c)].own[numbers.board.at(c)];
    return {numbers.node(c), numbers.node(c) + (stored > 0 && stored < infinity ? 1 : 0)};
  }
  [[nodiscard]] KERNEL int node_or_ghost(Cell c) const {
    const Extent n = numbers.board.cells;
    if (n.contains(c)) return numbers.node(c);
    return (c[axis] < 0 ? first_ghosts[0] : first_ghosts[1]) + (axis == 2 ? c.y * n.x : 0) + c.x;
  }

  template <class Visit>
  [[nodiscard]] KERNEL double visit_links(int /*node*/, Cell block, Visit visit) const {
    const Cell c = block + -origin;
    const Links<Medium, 3, double>& own = links[Board::color(c)];
    const auto row = own.row(c.y, c.z);
    const Weights<double, 3> w = own.weights(row, c.x / 2);
    double leak = 0;
    UNROLLED
    for (int side = 0; side < 6; ++side) {
      if (w.of[side] == 0) continue;
      if (own.beside(own.other, row, c.x / 2, side) < 0) {
        leak += w.of[side];
      } else {
        const Cell next = numbers.board.beyond(c, side);
        visit(node_or_ghost(next), w.of[side], origin + next);
      }
    }
    return leak;
  }
};

struct GraphSource {
  static constexpr bool may_leave_out = true;
  GraphView graph;
  int nodes;
  Blocks blocks;
  const int* first_in_block;
  const Cell* block;

  explicit GraphSource(const Graph& g)
      : graph(g), nodes(g.nodes), blocks(g.blocks), first_in_block(g.first_in_block.data()), block(g.block_of.data()) {}

  [[nodiscard]] KERNEL Extent size() const { return blocks.whole; }
  [[nodiscard]] KERNEL Cell block_of(int node) const { return block[node]; }
  [[nodiscard]] KERNEL Range nodes_in(Cell c) const {
    return {first_in_block[blocks.slot(c)], first_in_block[blocks.slot(c) + 1]};
  }

  template <class Visit>
  [[nodiscard]] KERNEL double visit_links(int node, Cell /*block*/, Visit visit) const {
    const Range range = graph.links_of(node);
    for (int k = range.begin; k < range.end; ++k) {
      const Link link = graph.links[k];
      visit(link.node, static_cast<double>(link.weight), link.node < nodes ? block[link.node] : Cell{});
    }
    return graph.leak[node];
  }
};

struct GroupingRules {
  Cell halved;  ///< how often the number of blocks is halved along each axis
  /// A link joins two groups only if it has this share of the strongest link of one of them. So a poor conductor may
  /// join a good one, but never ties two good ones together.
  float threshold;
  int largest;  ///< nodes in a group, apart from far poorer conductors that hang on it
};

/// A tree of the nodes in each group. One thread works on a block, so the result is the same on every device.
template <class Source>
struct Grouping {
  struct Member {
    static constexpr int left_out = std::numeric_limits<int>::min();
    int up;  ///< towards the root; at the root, minus the size of the group
    union {
      float strongest;
      int placed;
    };
  };

  Source source;
  Part part;
  GroupingRules rules;
  Blocks blocks;
  Member* members;

  template <class Visit>
  KERNEL void visit_nodes(Cell block, Visit visit) const {
    const Cell h = rules.halved, corner{block.x << h.x, block.y << h.y, block.z << h.z};
    for (int k = 0; k < 1 << (h.x + h.y + h.z); ++k) {
      const Cell c = corner + Cell{k & ((1 << h.x) - 1), (k >> h.x) & ((1 << h.y) - 1), k >> (h.x + h.y)};
      if (!part.size.contains(c + -part.origin)) continue;
      const Range range = source.nodes_in(c);
      for (int node = range.begin; node < range.end; ++node) visit(node, c);
    }
  }
  [[nodiscard]] KERNEL bool lies_in(Cell block, Cell c) const {
    return c.x >> rules.halved.x == block.x && c.y >> rules.halved.y == block.y && c.z >> rules.halved.z == block.z;
  }
  [[nodiscard]] KERNEL bool left_out(int node) const { return members[node].up == Member::left_out; }
  [[nodiscard]] KERNEL int root(int node) const {
    while (members[node].up >= 0) node = members[node].up;
    return node;
  }
};

/// Forms the groups of a block, and counts them.
template <class Source>
struct FormGroups : Grouping<Source> {
  using Member = typename Grouping<Source>::Member;
  int* counts;

  /// A node without links is a whole region, and one that is mostly leak is settled by relaxation alone.
  [[nodiscard]] KERNEL int enter(int node, Cell c) const {
    double strongest = 0, sum = 0;
    const double leak = this->source.visit_links(node, c, [&](int, double weight, Cell) {
      strongest = weight > strongest ? weight : strongest;
      sum += weight;
    });
    const bool out = Source::may_leave_out && leak >= 4 * sum;
    this->members[node] = {out ? Member::left_out : -1, {static_cast<float>(leak > strongest ? leak : strongest)}};
    return out ? 0 : 1;
  }

  [[nodiscard]] KERNEL int join(int one, int other, double weight) const {
    one = this->root(one), other = this->root(other);
    if (one == other) return 0;
    if (this->members[one].up > this->members[other].up) {
      const int larger = other;
      other = one, one = larger;
    }
    Member &a = this->members[one], &b = this->members[other];
    const bool first_weaker = a.strongest < b.strongest;
    const float weaker = (first_weaker ? a : b).strongest, stronger = (first_weaker ? b : a).strongest;
    if (weight < this->rules.threshold * weaker) return 0;
    if (-(a.up + b.up) > this->rules.largest && weaker > this->rules.threshold * stronger) return 0;
    if (first_weaker) a.strongest = b.strongest;
    a.up += b.up, b.up = one;
    return 1;
  }

  KERNEL std::int64_t operator()(Cell each) const {
    const Cell block = this->blocks.origin + each;
    int groups = 0;
    this->visit_nodes(block, [&](int node, Cell c) { groups += enter(node, c); });
    this->visit_nodes(block, [&](int node, Cell c) {
      if (groups <= 1 || this->left_out(node)) return;
      static_cast<void>(this->source.visit_links(node, c, [&](int other, double weight, Cell at) {
        if (other < this->part.nodes && this->lies_in(block, at) && !this->left_out(other))
          groups -= join(node, other, weight);
      }));
    });
    counts[this->blocks.slot(block)] = groups;
    return groups;
  }
};

template <class Source>
struct NumberGroups : Grouping<Source> {
  const int* first_in_block;
  int *parent, *sizes;
  Cell* block_of;

  KERNEL void operator()(Cell each) const {
    const Cell block = this->blocks.origin + each;
    int next = first_in_block[this->blocks.slot(block)];
    this->visit_nodes(block, [&](int node, Cell) {
      parent[node] = -1;
      if (this->members[node].up >= 0 || this->left_out(node)) return;
      sizes[next] = -this->members[node].up;
      block_of[next] = block;
      parent[node] = next++;
      this->members[node].placed = 0;
    });
  }
};

template <class Source>
struct ListChildren : Grouping<Source> {
  const int* first_child;
  int *parent, *children;

  /// On the finest level the red cells come first, as a cycle needs no others.
  KERNEL void operator()(Cell each) const {
    const Cell block = this->blocks.origin + each;
    for (int color = red; color <= black; ++color) {
      this->visit_nodes(block, [&](int node, Cell c) {
        if (Board::color(c) != color || this->left_out(node)) return;
        const int root = this->root(node);
        parent[node] = parent[root];
        children[first_child[parent[node]] + this->members[root].placed++] = node;
      });
    }
  }
};

/// Sums a group's links by where they lead. Without `links` it only counts them.
template <class Source>
struct SumLinks {
  /// A node with more neighbours than this may list some twice, which changes no sum.
  static constexpr int most = 24;
  Source source;
  const int *first_child, *children, *parent;
  int* first_link;
  Link* links;
  float* leaks;

  KERNEL std::int64_t operator()(Cell c) const {
    int targets[most], held = 0, count = 0;
    double sums[most], leak = 0;
    const auto flush = [&] {
      for (int k = 0; k < held && links != nullptr; ++k)
        links[first_link[c.x] + count + k] = {targets[k], static_cast<float>(sums[k])};
      count += held, held = 0;
    };
    for (int place = first_child[c.x]; place < first_child[c.x + 1]; ++place) {
      const int child = children[place];
      const double own = source.visit_links(child, source.block_of(child), [&](int other, double weight, Cell) {
        const int target = parent[other];
        if (target < 0) leak += weight;
        if (target < 0 || target == c.x) return;
        int k = 0;
        while (k < held && targets[k] != target) ++k;
        if (k == most) flush(), k = 0;
        if (k == held) targets[k] = target, sums[held++] = 0;
        sums[k] += weight;
      });
      leak += own;
    }
    flush();
    if (links == nullptr) first_link[c.x] = count;
    leaks[c.x] = static_cast<float>(leak);
    return count;
  }
};

/// Nodes and links are numbered in 32 bits, which is more than the memory of one device holds.
inline int as_index(std::int64_t count) {
  if (count >= std::numeric_limits<int>::max()) throw std::bad_alloc();
  return static_cast<int>(count);
}

/// All ranks of `device` call it.
template <class Source>
Graph aggregate(const Device& device, const Source& source, const Part& part, const GroupingRules& rules) {
  Graph g;
  g.ranks = &ranks(device);
  for (int a = 0; a < 3; ++a) {
    g.blocks.whole[a] = ((source.size()[a] - 1) >> rules.halved[a]) + 1;
    g.blocks.origin[a] = part.origin[a] >> rules.halved[a];
    g.blocks.size[a] = ((part.origin[a] + part.size[a] - 1) >> rules.halved[a]) + 1 - g.blocks.origin[a];
  }
  Buffer<int> parent(device, as_index(std::int64_t{part.nodes} + part.halo->ghosts()));
  {
    Buffer<typename Grouping<Source>::Member> members(device, part.nodes);
    const Grouping<Source> grouping{source, part, rules, g.blocks, members.data()};
    g.first_in_block = Buffer<int>(device, 2 * std::size_t{1} * g.blocks.per_color() + 1);
    g.nodes = as_index(reduce(device, g.blocks.size, FormGroups<Source>{grouping, g.first_in_block.data()}));
    prefix_sum(device, g.first_in_block);
    copy(device, &g.reds, g.first_in_block.data() + g.blocks.per_color(), 1);

    g.first_child = Buffer<int>(device, g.nodes + 1);
    g.block_of = Buffer<Cell>(device, g.nodes);
    for_each(device, g.blocks.size,
             NumberGroups<Source>{grouping, g.first_in_block.data(), parent.data(), g.first_child.data(),
                                  g.block_of.data()});
    prefix_sum(device, g.first_child);
    int children = 0;
    copy(device, &children, g.first_child.data() + g.nodes, 1);
    g.children = Buffer<int>(device, children);
    for_each(device, g.blocks.size,
             ListChildren<Source>{grouping, g.first_child.data(), parent.data(), g.children.data()});
  }
  g.total = g.ranks->total(std::int64_t{g.nodes});
  adopt_ghosts(device, part, parent.data(), g);

  g.first_link = Buffer<int>(device, g.nodes + 1);
  g.leak = Buffer<float>(device, g.nodes);
  SumLinks<Source> sum{source,  g.first_child.data(), g.children.data(), parent.data(), g.first_link.data(),
                       nullptr, g.leak.data()};
  g.links = Buffer<Link>(device, as_index(reduce(device, {g.nodes}, sum)));
  prefix_sum(device, g.first_link);
  sum.links = g.links.data();
  if (sum.links != nullptr) static_cast<void>(reduce(device, {g.nodes}, sum));
  find_inner_nodes(device, g);
  return g;
}

}  // namespace tailrace::poisson
