// A coarse level of a medium with walls or a varying k. Each node is a connected group of nodes of the level above, all
// within one block of 2 × 2 × 2 of that level's blocks. A link's weight is the sum of those between the two groups,
// which makes the matrix the Galerkin product for piecewise constant interpolation.
//
// No group spans two ranks. Each holds its own nodes, and numbers after them the ghosts that their links lead to.
#pragma once

#include "tailrace/compute/buffer.hpp"
#include "tailrace/compute/halo.hpp"
#include "tailrace/poisson/board.hpp"

namespace tailrace::poisson {

struct Link {
  int node;
  float weight;
};

/// The entries of a list that belong to one node or block.
struct Range {
  int begin, end;
  [[nodiscard]] KERNEL int size() const { return end - begin; }
};

/// Nodes are numbered block by block, those of red blocks first. Links within a colour are therefore few, or weak.
struct Blocks {
  Cell origin;  ///< of those that this rank has nodes in, among the whole
  Extent size, whole;

  [[nodiscard]] KERNEL int per_color() const { return (size.x + 1) / 2 * size.y * size.z; }
  [[nodiscard]] KERNEL int slot(Cell c) const {
    return Board::color(c) * per_color() + ((c.z - origin.z) * size.y + c.y - origin.y) * ((size.x + 1) / 2) + c.x / 2;
  }
};

struct Graph {
  int nodes = 0, reds = 0;
  Buffer<int> first_link;  ///< like the other `first` lists, with one more entry for the end
  Buffer<Link> links;
  Buffer<float> leak;  ///< the weight of the links to fixed values
  Buffer<int> first_child, children;

  const Communicator* ranks = &single_rank();  ///< that it is spread over
  std::int64_t total = 0;                      ///< of their nodes
  Halo halo;
  Pair<Range> inner{};  ///< nodes without links to ghosts
  /// Of a graph that is the one above it, gathered. Its children are the nodes of all ranks end to end, and these are
  /// where this rank's begin among them, and what each has become.
  int first_own = -1;
  Buffer<int> own_places;

  [[nodiscard]] bool gathers() const { return first_own >= 0; }
  [[nodiscard]] bool spread() const { return ranks->several(); }
  [[nodiscard]] Range of_color(int color) const { return color == red ? Range{0, reds} : Range{reds, nodes}; }

  // Needed only to make the next level.
  Blocks blocks;
  Buffer<int> first_in_block;
  Buffer<Cell> block_of;
};

struct GraphView {
  const int* first_link;
  const Link* links;
  const float* leak;
  const int *first_child, *children;

  GraphView(const Graph& g)
      : first_link(g.first_link.data()),
        links(g.links.data()),
        leak(g.leak.data()),
        first_child(g.first_child.data()),
        children(g.children.data()) {}

  [[nodiscard]] KERNEL Range links_of(int node) const { return {first_link[node], first_link[node + 1]}; }
  [[nodiscard]] KERNEL Range children_of(int node) const { return {first_child[node], first_child[node + 1]}; }
};

/// The finest level's cells as nodes: a colour's whole array, and then the other's.
struct CellNumbers {
  Board board;

  [[nodiscard]] KERNEL int reds() const { return static_cast<int>(board.size); }
  [[nodiscard]] KERNEL int node(Cell c) const { return Board::color(c) * reds() + static_cast<int>(board.at(c)); }
  [[nodiscard]] KERNEL Cell cell(int node) const {
    const int color = node < reds() ? red : black, pitch = static_cast<int>(board.pitch);
    const int offset = node - color * reds() - static_cast<int>(board.origin), row = offset / pitch;
    const int z = row / (board.cells.y + 2), y = row - z * (board.cells.y + 2);
    return {2 * (offset - row * pitch) + ((color + y + z) & 1), y, z};
  }
};

}  // namespace tailrace::poisson
