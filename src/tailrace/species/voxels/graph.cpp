#include "tailrace/species/voxels/graph.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>

namespace tailrace::species {
namespace {

using Contact = Graph::Contact;
using Ghost = Halo::Ghost;

void merge(std::vector<Contact>& contacts, std::size_t first, const Contact& c) {
  const auto same =
      std::ranges::find(contacts.begin() + static_cast<std::ptrdiff_t>(first), contacts.end(), c.node, &Contact::node);
  if (same == contacts.end()) return contacts.push_back(c);
  same->inflow += c.inflow, same->outflow += c.outflow;
  for (int a = 0; a < 3; ++a) same->area[a] += c.area[a];
}

/// 0, and the sum after each of the counts.
std::vector<int> running_sums(std::span<const int> counts) {
  std::vector<int> sums(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), sums.begin() + 1);
  return sums;
}

}  // namespace

template <class Make>
Graph::Graph(const Device& host, int nodes, std::vector<Ghost> ghosts, Make make)
    : host_(host),
      ghosts_(std::move(ghosts)),
      halo_(host, ghosts_),
      shapes_(nodes + ghosts_.size()),
      ends_(nodes),
      blocks_(nodes / block + 1) {
#pragma omp parallel for num_threads(host.threads) schedule(dynamic) if (nodes > block)
  for (int first = 0; first < nodes; first += block) {
    std::vector<Contact>& contacts = blocks_[first / block];
    contacts.reserve(std::size_t{6} * std::min(block, nodes - first));
    for (int node = first; node < std::min(first + block, nodes); ++node)
      shapes_[node] = make(node, contacts), ends_[node] = static_cast<int>(contacts.size());
  }
  halo_.refresh(shapes_.data(), nodes);
}

Graph Graph::of_cells(const Device& device, Voxels faces, std::vector<Ghost> ghosts) {
  std::vector<int> neighbors(device.is_gpu() ? faces.face(0, faces.sides) : 0);
  std::vector<double> fluxes(neighbors.size());
  copy(device, neighbors.data(), faces.neighbors, neighbors.size());
  copy(device, fluxes.data(), faces.fluxes, fluxes.size());
  if (device.is_gpu()) faces.neighbors = neighbors.data(), faces.fluxes = fluxes.data();
  Device host = device;
  host.gpu = Device::no_gpu;
  return {host, faces.cells, std::move(ghosts), [&](int cell, std::vector<Contact>& contacts) {
            for (int side = 0; side < faces.sides; ++side) {
              const int next = faces.neighbor(cell, side);
              if (next < 0 || next == cell) continue;
              const auto flux = static_cast<float>(faces.outflow(cell, side));
              contacts.push_back({next, std::max(-flux, 0.0F), std::max(flux, 0.0F), {}});
              contacts.back().area[side / 2] = 1;
            }
            return Shape{};
          }};
}

std::vector<int> Graph::starts() const { return running_sums(ranks().each(nodes())); }

std::vector<Ghost> Graph::group_ghosts(Groups& groups) const {
  groups.group_of.resize(nodes() + ghosts_.size());
  halo_.refresh(groups.group_of.data(), nodes());
  const std::span<int> theirs = std::span(groups.group_of).subspan(nodes());
  const auto group_of = [&](std::size_t i) { return Ghost{ghosts_[i].rank, static_cast<std::uint32_t>(theirs[i])}; };
  std::vector<Ghost> all(ghosts_.size());
  for (std::size_t i = 0; i < theirs.size(); ++i) all[i] = group_of(i);
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  for (std::size_t i = 0; i < theirs.size(); ++i)
    theirs[i] = groups.count() + static_cast<int>(std::ranges::lower_bound(all, group_of(i)) - all.begin());
  return all;
}

Graph Graph::contracted(Groups& groups) const {
  return {host_, groups.count(), group_ghosts(groups), [&](int group, std::vector<Contact>& merged) {
            const std::size_t first = merged.size();
            Shape shape{0, {}};
            std::array<float, 3> runs{};
            for (const int child : groups.of(group)) {
              const Shape& part = shapes_[child];
              shape.volume += part.volume;
              for (int a = 0; a < 3; ++a) runs[a] += part.volume / part.thickness[a];
              for (Contact c : contacts(child)) {
                c.node = groups.group_of[c.node];
                if (c.node != group) merge(merged, first, c);
                for (int a = 0; a < 3 && c.node == group; ++a) runs[a] -= c.area[a] / 2;
              }
            }
            for (int a = 0; a < 3; ++a) shape.thickness[a] = shape.volume / std::max(runs[a], 1.0F);
            return shape;
          }};
}

Graph Graph::gathered(std::span<int> numbers) const {
  const int own = nodes();
  const std::vector<int> first = starts();
  const auto renumbered = [&](int node) {
    if (node < own) return first[ranks().rank()] + node;
    return first[ghosts_[node - own].rank] + static_cast<int>(ghosts_[node - own].index);
  };
  for (int& node : numbers) node = renumbered(node);
  std::vector<int> counts(own);
  for (int node = 0; node < own; ++node) counts[node] = static_cast<int>(contacts(node).size());
  std::vector<Contact> all;
  for (const std::vector<Contact>& part : blocks_) all.insert(all.end(), part.begin(), part.end());
  for (Contact& c : all) c.node = renumbered(c.node);

  all = ranks().joined(std::move(all));
  const std::vector<int> begins = running_sums(ranks().joined(std::move(counts)));
  const std::vector<Shape> shapes = ranks().joined(std::vector<Shape>(shapes_.begin(), shapes_.begin() + own));
  return {host_.alone(), first.back(), {}, [&](int node, std::vector<Contact>& to) {
            to.insert(to.end(), all.begin() + begins[node], all.begin() + begins[node + 1]);
            return shapes[node];
          }};
}

}  // namespace tailrace::species
