#include "tailrace/species/voxels/ladder.hpp"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <utility>

#include "tailrace/species/voxels/graph.hpp"

namespace tailrace::species {
namespace {

using Contact = Graph::Contact;

constexpr float strong = 0.6F;

struct Choice {
  const Contact *partner = nullptr, *closest = nullptr;  ///< the strongest that is free, and the strongest of all
  float best = 0, strongest = -1;
};

/// There is none for a node whose strong contacts all cross a cut: a weak partner would blur its streamline.
Choice choose(const Graph& graph, int node, float diffusivity, std::span<const int> group_of) {
  Choice choice;
  float across = 0;
  for (const Contact& c : graph.contacts(node)) {
    const float strength = c.inflow + c.outflow + 2 * diffusivity * graph.conductance(node, c);
    if (c.node >= graph.nodes()) {
      across = std::max(across, strength);
      continue;
    }
    if (strength > choice.strongest) choice.strongest = strength, choice.closest = &c;
    // The margin keeps rounding from breaking the rows of a regular grid.
    if (group_of[c.node] < 0 && (choice.partner == nullptr || strength > 1.05F * choice.best))
      choice.partner = &c, choice.best = strength;
  }
  return across > 0 && choice.strongest < strong * across ? Choice{} : choice;
}

/// A node whose strong neighbours are all taken joins the strongest, so each round at least halves the graph.
Groups pair_up(const Graph& graph, float diffusivity) {
  Groups pairs{.group_of = std::vector(graph.nodes(), -1), .children = std::vector<int>(graph.nodes())};
  std::vector<int> order, sizes;
  order.reserve(graph.nodes());
  const auto add = [&](int node, int group) { pairs.group_of[node] = group, ++sizes[group], order.push_back(node); };
  for (int node = 0; node < graph.nodes(); ++node) {
    if (pairs.group_of[node] >= 0) continue;
    const auto [partner, closest, best, strongest] = choose(graph, node, diffusivity, pairs.group_of);
    if (closest != nullptr && pairs.group_of[closest->node] >= 0 && (partner == nullptr || best < strong * strongest)) {
      add(node, pairs.group_of[closest->node]);
      continue;
    }
    const auto group = static_cast<int>(sizes.size());
    sizes.push_back(0);
    if (partner != nullptr && partner->inflow > partner->outflow) add(partner->node, group);
    add(node, group);
    if (partner != nullptr && partner->inflow <= partner->outflow) add(partner->node, group);
  }
  for (const int size : sizes) pairs.first_child.push_back(pairs.first_child.back() + size);
  std::vector<int> ends = pairs.first_child;
  for (const int node : order) pairs.children[ends[pairs.group_of[node]]++] = node;
  return pairs;
}

Groups nest(const Groups& inner, const Groups& outer) {
  Groups groups{.group_of = inner.group_of, .children = {}};
  groups.children.reserve(inner.children.size());
  for (int& group : groups.group_of) group = outer.group_of[group];
  for (int group = 0; group < outer.count(); ++group) {
    for (const int part : outer.of(group)) std::ranges::copy(inner.of(part), std::back_inserter(groups.children));
    groups.first_child.push_back(static_cast<int>(groups.children.size()));
  }
  return groups;
}

Rung rung_of(const Device& device, const Graph& graph, const Groups& groups, std::vector<int> starts) {
  std::vector<int> first_link(graph.nodes() + 1), first_outer(graph.nodes());
  for (int node = 0; node < graph.nodes(); ++node)
    first_link[node + 1] = first_link[node] + static_cast<int>(graph.contacts(node).size());
  std::vector<Rung::Link> links(first_link.back());
#pragma omp parallel for num_threads(device.threads) schedule(static) if (groups.count() > 4096)
  for (int group = 0; group < groups.count(); ++group) {
    const std::span<const int> children = groups.of(group);
    for (std::size_t place = 0; place < children.size(); ++place) {
      const int node = children[place];
      int inner = first_link[node], outer = first_link[node + 1];
      for (const Contact& c : graph.contacts(node)) {
        const bool earlier = std::ranges::count(children.first(place), c.node) > 0;
        links[earlier ? inner++ : --outer] = {c.node, c.inflow, graph.conductance(node, c)};
      }
      first_outer[node] = inner;
    }
  }
  return {graph.nodes(),
          groups.count(),
          {device, first_link},
          {device, first_outer},
          {device, links},
          {device, groups.group_of},
          {device, groups.first_child},
          {device, groups.children},
          {graph.ranks().several() ? device : device.alone(), graph.ghosts()},
          std::move(starts)};
}

/// Each rank then works on all of `coarse`, which should be little beside its own part of the `cells`.
bool is_to_be_gathered(const Graph& fine, const Graph& coarse, std::int64_t cells) {
  const Communicator& all = coarse.ranks();
  if (!all.several()) return false;
  const std::int64_t before = all.total(std::int64_t{fine.nodes()}), after = all.total(std::int64_t{coarse.nodes()});
  return after <= std::max<std::int64_t>(256, cells / all.size() / 32) || 2 * after > before;
}

}  // namespace

std::vector<Rung> make_ladder(const Device& device, const Voxels& faces, const std::vector<Halo::Ghost>& ghosts,
                              double diffusivity) {
  const std::int64_t cells = ranks(device).total(std::int64_t{faces.cells});
  std::vector<Rung> ladder;
  Graph graph = Graph::of_cells(device, faces, ghosts);
  for (bool last = false; !last;) {
    Groups pairs = pair_up(graph, static_cast<float>(diffusivity));
    const Graph between = graph.contracted(pairs);
    Groups fours = pair_up(between, static_cast<float>(diffusivity));
    Graph coarse = between.contracted(fours);
    std::vector<int> starts;
    if (is_to_be_gathered(graph, coarse, cells)) starts = coarse.starts(), coarse = coarse.gathered(fours.group_of);
    ladder.push_back(rung_of(device, graph, nest(pairs, fours), std::move(starts)));
    last = !graph.ranks().several() && ladder.back().links.size() == 0;
    graph = std::move(coarse);
  }
  return ladder;
}

}  // namespace tailrace::species
