// Tallies rise through the graphs to the node that stands for a whole region, and its mean comes down again.
#include "tailrace/compute/launch.hpp"
#include "tailrace/poisson/graphs.hpp"

namespace tailrace::poisson {
namespace {

struct Total {
  Tally tally;
  Cell cell;  ///< one of those in the node
  double mean;
};

/// `below` is null on the first graph, whose children are cells.
struct Step {
  GraphView graph;
  CellTally cells;
  Total *totals, *below;

  [[nodiscard]] KERNEL Cell cell(int node) const { return CellNumbers{cells.board}.cell(node); }
};

struct Rise : Step {
  bool gathered_next;  ///< and so left to that copy

  KERNEL Floating operator()(Cell c) const {
    const Range children = graph.children_of(c.x), links = graph.links_of(c.x);
    Total total{};
    for (int k = children.begin; k < children.end; ++k) {
      const int child = graph.children[k];
      const Tally part = below != nullptr ? below[child].tally : cells(cell(child));
      if (total.tally.volume == 0) total.cell = below != nullptr ? below[child].cell : cells.origin + cell(child);
      total.tally = total.tally + part;
    }
    const bool floats = !gathered_next && links.begin == links.end && graph.leak[c.x] == 0;
    total.mean = floats ? total.tally.mean() + cells.rule.offset : 0;
    totals[c.x] = total;
    return floats ? total.tally.as_region(total.cell, cells.metric.volume({})) : Floating{};
  }
};

struct Descend : Step {
  KERNEL void operator()(Cell c) const {
    const Range children = graph.children_of(c.x);
    const double mean = totals[c.x].mean;
    for (int k = children.begin; k < children.end && mean != 0; ++k) {
      if (below != nullptr) {
        below[graph.children[k]].mean = mean;
      } else {
        cells.subtract(cell(graph.children[k]), mean);
      }
    }
  }
};

}  // namespace

Floating remove_region_means(const Device& device, const std::vector<Graph>& graphs, const CellTally& cells) {
  std::vector<Buffer<Total>> totals;
  totals.reserve(graphs.size());
  Buffer<Total> joined;  // of all ranks, on the level that is gathered
  const auto step = [&](std::size_t level) {
    Total* below = level == 0 ? nullptr : graphs[level].gathers() ? joined.data() : totals[level - 1].data();
    return Step{graphs[level], cells, totals[level].data(), below};
  };
  Floating floating;
  for (std::size_t level = 0; level < graphs.size(); ++level) {
    const Graph& graph = graphs[level];
    if (graph.gathers()) joined = Buffer<Total>(device, ranks(device).joined(totals.back().download()));
    totals.emplace_back(device, graph.nodes);
    const Rise rise{step(level), level + 1 < graphs.size() && graphs[level + 1].gathers()};
    floating = floating + graph.ranks->total(reduce(device, {graph.nodes}, rise));
  }
  for (std::size_t level = graphs.size(); level-- > 0 && floating.regions > 0;) {
    const Graph& graph = graphs[level];
    for_each(device, {graph.nodes}, Descend{step(level)});
    if (graph.gathers())
      copy(device, totals[level - 1].data(), joined.data() + graph.first_own, totals[level - 1].size());
  }
  return floating;
}

}  // namespace tailrace::poisson
