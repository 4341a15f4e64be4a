// A level of the ladder while that is made, on the host.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "tailrace/compute/halo.hpp"
#include "tailrace/species/voxels/faces.hpp"

namespace tailrace::species {

struct Groups {
  std::vector<int> group_of, first_child{0}, children;

  [[nodiscard]] int count() const { return static_cast<int>(first_child.size()) - 1; }
  [[nodiscard]] std::span<const int> of(int group) const {
    return std::span(children).subspan(first_child[group], first_child[group + 1] - first_child[group]);
  }
};

/// A rank's own nodes, whose contacts may lead to the ghosts that are numbered after them. All ranks make one together.
class Graph {
 public:
  struct Contact {
    int node;
    float inflow, outflow;
    std::array<float, 3> area;
  };

  /// `faces` lies on `device`.
  [[nodiscard]] static Graph of_cells(const Device& device, Voxels faces, std::vector<Halo::Ghost> ghosts);
  /// The graph of the groups. It adds the ghosts' groups to `group_of`.
  [[nodiscard]] Graph contracted(Groups& groups) const;
  /// The nodes of all ranks in turn, for each rank to work on alone. It turns `numbers` here into those there.
  [[nodiscard]] Graph gathered(std::span<int> numbers) const;

  [[nodiscard]] const Communicator& ranks() const { return tailrace::ranks(host_); }
  [[nodiscard]] int nodes() const { return static_cast<int>(ends_.size()); }
  [[nodiscard]] const std::vector<Halo::Ghost>& ghosts() const { return ghosts_; }
  /// Where each rank's nodes begin among those of all, and where the last one's end.
  [[nodiscard]] std::vector<int> starts() const;

  [[nodiscard]] std::span<const Contact> contacts(int node) const {
    const int begin = node % block == 0 ? 0 : ends_[node - 1];
    return std::span(blocks_[node / block]).subspan(begin, ends_[node] - begin);
  }

  /// The area over the distance between the two, as on a coarser grid. A plain sum would double it on each level.
  [[nodiscard]] float conductance(int node, const Contact& c) const {
    float sum = 0;
    for (int a = 0; a < 3; ++a) sum += 2 * c.area[a] / (shapes_[node].thickness[a] + shapes_[c.node].thickness[a]);
    return sum;
  }

 private:
  struct Shape {
    float volume = 1;
    std::array<float, 3> thickness{1, 1, 1};  ///< the mean length of its runs of cells along each axis
  };

  /// `make(node, contacts)` appends the node's contacts, and returns its shape.
  template <class Make>
  Graph(const Device& host, int nodes, std::vector<Halo::Ghost> ghosts, Make make);
  [[nodiscard]] std::vector<Halo::Ghost> group_ghosts(Groups& groups) const;

  /// Contacts are kept in blocks of nodes, which threads fill side by side.
  static constexpr int block = 4096;
  Device host_;
  std::vector<Halo::Ghost> ghosts_;
  Halo halo_;
  std::vector<Shape> shapes_;  ///< also of the ghosts
  std::vector<int> ends_;
  std::vector<std::vector<Contact>> blocks_;
};

}  // namespace tailrace::species
