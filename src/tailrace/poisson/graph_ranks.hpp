// What joins the parts of a Graph that several ranks hold.
#pragma once

#include <memory>

#include "tailrace/poisson/graph.hpp"

namespace tailrace::poisson {

/// The part of the level above that this rank holds. Links lead to its ghosts by the numbers from `nodes` on.
struct Part {
  Cell origin;  ///< of its blocks, among all
  Extent size;
  int nodes;
  const Halo* halo;
};

/// Gives `coarse` the groups of the ghosts of `fine` as its own ghosts, and enters them in `parent` after the nodes'.
void adopt_ghosts(const Device& device, const Part& fine, int* parent, Graph& coarse);

/// Sets Graph::inner, once the links are there.
void find_inner_nodes(const Device& device, Graph& graph);

/// The whole graph on each rank, numbered as one rank would number it.
[[nodiscard]] Graph gathered(const Device& device, const Graph& spread);

/// Calls `work(nodes)` on those of the colours from `first` to `last`: while the ghosts are on their way, for those
/// that need none. `send` starts that transfer.
template <class Send, class Work>
void while_sharing(const Graph& graph, int first, int last, Send send, Work work) {
  if (!graph.spread()) return work(Range{graph.of_color(first).begin, graph.of_color(last).end});
  const std::unique_ptr<Transfer> transfer = send();
  for (int color = first; color <= last; ++color) work(graph.inner[color]);
  transfer->finish();
  for (int color = first; color <= last; ++color) {
    work(Range{graph.of_color(color).begin, graph.inner[color].begin});
    work(Range{graph.inner[color].end, graph.of_color(color).end});
  }
}

}  // namespace tailrace::poisson
