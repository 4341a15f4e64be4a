#include <algorithm>
#include <limits>
#include <numeric>

#include "tailrace/compute/launch.hpp"
#include "tailrace/poisson/graph_ranks.hpp"

namespace tailrace::poisson {
namespace {

struct Overlap {
  int begin = 0, end = std::numeric_limits<int>::max();
  KERNEL friend Overlap operator+(Overlap a, Overlap b) {
    return {a.begin > b.begin ? a.begin : b.begin, a.end < b.end ? a.end : b.end};
  }
};

/// A node that is linked to a ghost cuts off the nearer end of its colour.
struct CutOffBorder {
  GraphView graph;
  int own;
  Range color;

  KERNEL Overlap operator()(Cell c) const {
    const int node = color.begin + c.x;
    const Range links = graph.links_of(node);
    bool borders = false;
    for (int k = links.begin; k < links.end; ++k) borders = borders || graph.links[k].node >= own;
    if (!borders) return {};
    return c.x < color.size() / 2 ? Overlap{node + 1} : Overlap{0, node};
  }
};

/// The parts of all ranks end to end, on the host.
struct Joined {
  int first = 0;  ///< of this rank's nodes
  std::vector<int> first_link;
  std::vector<Link> links;
  std::vector<float> leak;
  std::vector<Cell> block_of;

  Joined(const Device& device, const Graph& graph) {
    const Communicator& all = *graph.ranks;
    const std::vector<int> counts = all.each(graph.nodes);
    first = std::reduce(counts.begin(), counts.begin() + all.rank());
    std::vector<int> numbers(graph.nodes + graph.halo.ghosts());
    std::iota(numbers.begin(), numbers.end(), first);
    Buffer<int> shared(device, numbers);
    graph.halo.refresh(shared.data(), graph.nodes);
    numbers = shared.download();

    links = graph.links.download();
    for (Link& link : links) link.node = numbers[link.node];
    links = all.joined(std::move(links));
    std::vector<int> degrees = graph.first_link.download();
    std::adjacent_difference(degrees.begin(), degrees.end(), degrees.begin());
    first_link = all.joined(std::vector(degrees.begin() + 1, degrees.end()));
    first_link.insert(first_link.begin(), 0);
    std::partial_sum(first_link.begin(), first_link.end(), first_link.begin());
    leak = all.joined(graph.leak.download()), block_of = all.joined(graph.block_of.download());
  }
};

}  // namespace

void adopt_ghosts(const Device& device, const Part& fine, int* parent, Graph& coarse) {
  if (!coarse.spread()) return;
  fine.halo->refresh(parent, fine.nodes);
  std::vector<int> groups(fine.halo->ghosts());
  copy(device, groups.data(), parent + fine.nodes, groups.size());

  // A place on a board that is no node has the group 0, which its rank may not have.
  const std::vector<int> owners = fine.halo->owners(), counts = coarse.ranks->each(coarse.nodes);
  const auto grouped = [&](std::size_t i) { return groups[i] >= 0 && groups[i] < counts[owners[i]]; };
  const auto ghost = [&](std::size_t i) { return Halo::Ghost{owners[i], static_cast<std::uint32_t>(groups[i])}; };
  std::vector<Halo::Ghost> ghosts;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (grouped(i)) ghosts.push_back(ghost(i));
  }
  std::ranges::sort(ghosts);
  ghosts.erase(std::ranges::unique(ghosts).begin(), ghosts.end());
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const auto place = std::ranges::lower_bound(ghosts, ghost(i)) - ghosts.begin();
    groups[i] = grouped(i) ? coarse.nodes + static_cast<int>(place) : -1;
  }
  copy(device, parent + fine.nodes, groups.data(), groups.size());
  coarse.halo = Halo(device, ghosts);
}

void find_inner_nodes(const Device& device, Graph& graph) {
  for (int color = red; color <= black && graph.spread(); ++color) {
    const Range all = graph.of_color(color);
    const Overlap inner =
        Overlap{all.begin, all.end} + reduce(device, {all.size()}, CutOffBorder{graph, graph.nodes, all});
    graph.inner[color] = {inner.begin, inner.end};
  }
}

Graph gathered(const Device& device, const Graph& spread) {
  const Joined parts(device, spread);
  Graph g;
  g.nodes = static_cast<int>(parts.leak.size()), g.total = g.nodes;
  g.blocks = {.origin = {}, .size = spread.blocks.whole, .whole = spread.blocks.whole};

  std::vector<int> first_in_block(2 * g.blocks.per_color() + 1), places(g.nodes), children(g.nodes);
  for (const Cell block : parts.block_of) ++first_in_block[g.blocks.slot(block) + 1];
  std::partial_sum(first_in_block.begin(), first_in_block.end(), first_in_block.begin());
  g.first_in_block = Buffer<int>(device, first_in_block), g.reds = first_in_block[g.blocks.per_color()];
  for (int i = 0; i < g.nodes; ++i) places[i] = first_in_block[g.blocks.slot(parts.block_of[i])]++;
  for (int i = 0; i < g.nodes; ++i) children[places[i]] = i;

  std::vector<int> first_link(g.nodes + 1), first_child(g.nodes + 1);
  std::vector<Link> links;
  std::vector<float> leak(g.nodes);
  std::vector<Cell> block_of(g.nodes);
  for (int node = 0; node < g.nodes; ++node) {
    const int child = children[node];
    for (int k = parts.first_link[child]; k < parts.first_link[child + 1]; ++k)
      links.push_back({places[parts.links[k].node], parts.links[k].weight});
    first_link[node + 1] = static_cast<int>(links.size()), first_child[node + 1] = node + 1;
    leak[node] = parts.leak[child], block_of[node] = parts.block_of[child];
  }
  g.first_link = Buffer<int>(device, first_link), g.links = Buffer<Link>(device, links);
  g.first_child = Buffer<int>(device, first_child), g.children = Buffer<int>(device, children);
  g.leak = Buffer<float>(device, leak), g.block_of = Buffer<Cell>(device, block_of);
  g.first_own = parts.first, g.own_places = Buffer<int>(device, std::span(places).subspan(parts.first, spread.nodes));
  return g;
}

}  // namespace tailrace::poisson
