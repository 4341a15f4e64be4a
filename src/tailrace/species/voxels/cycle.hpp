// Multigrid for first-order transport with local couplings between species. For files under KERNELS in CMake.
// A thread relaxes the nodes of a group downstream, which leaves an error that is constant along it where the flow
// rules. So one cycle carries a value through a channel of any length, on any number of threads.
#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "tailrace/compute/launch.hpp"
#include "tailrace/species/voxels/family.hpp"
#include "tailrace/species/voxels/ladder.hpp"

namespace tailrace::species {

/// Solves Σ (inflow + D conductance)(x − x beyond) + local · x = b. The arrays hold the members of a node side by side.
template <int Room>
struct Level {
  int count;
  std::array<double, Room> diffusivities;
  const int *first_link, *first_outer, *group_of, *first_child, *children;
  const Rung::Link* links;
  double *local, *inverse;  ///< a matrix for each node: its own terms, and the inverse of its whole diagonal block
  double *b, *before, *x;   ///< `before` is x without the correction from below; these two have ghosts

  [[nodiscard]] KERNEL int members() const { return members_of<Room>(count); }
  [[nodiscard]] KERNEL std::ptrdiff_t vector(int node) const { return std::ptrdiff_t{node} * members(); }
  [[nodiscard]] KERNEL std::ptrdiff_t matrix(int node) const { return vector(node) * members(); }

  /// sum += weight · value(node beyond, member), over some links.
  template <class Value>
  KERNEL void gather(int begin, int end, double* sum, Value value) const {
    for (int k = begin; k < end; ++k) {
      const Rung::Link link = links[k];
      for (int i = 0; i < members(); ++i)
        sum[i] += (link.inflow + diffusivities[i] * link.conductance) * value(link.node, i);
    }
  }

  /// Adds b and what the earlier nodes of the group give to `sum`, and solves for the node.
  KERNEL void relax(int node, double* sum, double* to) const {
    gather(first_link[node], first_outer[node], sum, [&](int other, int i) { return to[vector(other) + i]; });
    for (int i = 0; i < members(); ++i) sum[i] += b[vector(node) + i];
    for (int i = 0; i < members(); ++i) {
      double value = 0;
      for (int j = 0; j < members(); ++j) value += inverse[matrix(node) + i * members() + j] * sum[j];
      to[vector(node) + i] = value;
    }
  }
};

/// Gauss and Jordan's method in place, with row exchanges. A direction without a pivot gets 0.
template <int Room>
KERNEL void invert(double* a, int n, double* inverse) {
  double other[Room * Room];
  for (int i = 0; i < n * n; ++i) other[i] = i % (n + 1) == 0 ? 1 : 0;
  for (int k = 0; k < n; ++k) {
    int best = k;
    for (int i = k + 1; i < n; ++i) best = ::fabs(a[i * n + k]) > ::fabs(a[best * n + k]) ? i : best;
    const double scale = a[best * n + k] != 0 ? 1 / a[best * n + k] : 0;
    for (int j = 0; j < n; ++j) {
      const double left = a[best * n + j], right = other[best * n + j];
      a[best * n + j] = a[k * n + j], other[best * n + j] = other[k * n + j];
      a[k * n + j] = scale * left, other[k * n + j] = scale * right;
    }
    for (int i = 0; i < n; ++i) {
      const double factor = i == k ? 0 : a[i * n + k];
      for (int j = 0; j < n; ++j) a[i * n + j] -= factor * a[k * n + j], other[i * n + j] -= factor * other[k * n + j];
    }
  }
  for (int i = 0; i < n * n; ++i) inverse[i] = other[i];
}

/// Inverts the blocks of a group's nodes, and hands the sum of their own terms down.
template <int Room>
struct Factorize {
  Level<Room> level;
  double* coarse_local;

  KERNEL void operator()(Cell group) const {
    const int n = level.members();
    double total[Room * Room]{};
    for (int k = level.first_child[group.x]; k < level.first_child[group.x + 1]; ++k) {
      const int node = level.children[k];
      double block[Room * Room]{}, diagonal[Room]{};
      level.gather(level.first_link[node], level.first_link[node + 1], diagonal, [](int, int) { return 1.0; });
      for (int i = 0; i < n * n; ++i) total[i] += block[i] = level.local[level.matrix(node) + i];
      for (int i = 0; i < n; ++i) block[i * n + i] += diagonal[i];
      invert<Room>(block, n, level.inverse + level.matrix(node));
    }
    for (int i = 0; i < n * n && coarse_local != nullptr; ++i) coarse_local[level.matrix(group.x) + i] = total[i];
  }
};

/// Relaxes from 0.
template <int Room>
struct Begin {
  Level<Room> level;
  double* to;

  KERNEL void operator()(Cell group) const {
    for (int k = level.first_child[group.x]; k < level.first_child[group.x + 1]; ++k) {
      double sum[Room]{};
      level.relax(level.children[k], sum, to);
    }
  }
};

/// What that leaves is all that came over the links which it did not use.
template <int Room>
struct Restrict {
  Level<Room> level;
  double* coarse_b;

  KERNEL void operator()(Cell group) const {
    double sum[Room]{};
    for (int k = level.first_child[group.x]; k < level.first_child[group.x + 1]; ++k) {
      const int node = level.children[k];
      level.gather(level.first_outer[node], level.first_link[node + 1], sum,
                   [&](int other, int i) { return level.before[level.vector(other) + i]; });
    }
    for (int i = 0; i < level.members(); ++i) coarse_b[level.vector(group.x) + i] = sum[i];
  }
};

/// Adds the correction, and relaxes again.
template <int Room>
struct Finish {
  Level<Room> level;
  const double* coarse_x;

  KERNEL void operator()(Cell group) const {
    for (int k = level.first_child[group.x]; k < level.first_child[group.x + 1]; ++k) {
      const int node = level.children[k];
      double sum[Room]{};
      level.gather(level.first_outer[node], level.first_link[node + 1], sum, [&](int other, int i) {
        return level.before[level.vector(other) + i] + coarse_x[level.vector(level.group_of[other]) + i];
      });
      level.relax(node, sum, level.x);
    }
  }
};

template <int Room>
class Cycle {
 public:
  /// The ladder must outlive it.
  Cycle(const Device& device, const std::vector<Rung>& ladder, const Family& family)
      : device_(device), ladder_(ladder) {
    const std::size_t n = family.members;
    for (const Rung& rung : ladder) {
      const std::size_t vector = n * rung.nodes, matrix = n * vector;
      const std::size_t held = vector + n * rung.halo.ghosts();
      double* const room = arrays_.emplace_back(device, 2 * matrix + vector + 2 * held).data();
      Level<Room>& level = levels_.emplace_back(Level<Room>{family.members,
                                                            {},
                                                            rung.first_link.data(),
                                                            rung.first_outer.data(),
                                                            rung.group_of.data(),
                                                            rung.first_child.data(),
                                                            rung.children.data(),
                                                            rung.links.data(),
                                                            room,
                                                            room + matrix,
                                                            room + 2 * matrix,
                                                            room + 2 * matrix + vector,
                                                            room + 2 * matrix + vector + held});
      std::copy_n(family.diffusivities.begin(), n, level.diffusivities.begin());
    }
  }

  [[nodiscard]] const Level<Room>& finest() const { return levels_.front(); }

  /// Once the finest level has its own terms. All ranks call this and `run`.
  void factorize() {
    for (std::size_t i = 0; i + 1 < levels_.size(); ++i) {
      const Level<Room>& coarse = levels_[i + 1];
      for_each(device_, {ladder_[i].groups}, Factorize<Room>{levels_[i], coarse.local + coarse.matrix(first_group(i))});
      gather(i, coarse.local, coarse.matrix(1));
    }
    for_each(device_, {ladder_.back().groups}, Factorize<Room>{levels_.back(), nullptr});
  }

  /// From b to x.
  void run(std::size_t i = 0) {
    const Level<Room>& level = levels_[i];
    const Extent groups{ladder_[i].groups};
    const bool last = i + 1 == levels_.size();
    for_each(device_, groups, Begin<Room>{level, last ? level.x : level.before});
    if (last) return;
    const Level<Room>& coarse = levels_[i + 1];
    share(i, level.before);
    for_each(device_, groups, Restrict<Room>{level, coarse.b + coarse.vector(first_group(i))});
    gather(i, coarse.b, coarse.vector(1));
    run(i + 1);
    share(i + 1, coarse.x);
    for_each(device_, groups, Finish<Room>{level, coarse.x});
  }

 private:
  void share(std::size_t i, double* values) const {
    ladder_[i].halo.refresh(values, ladder_[i].nodes, levels_[i].count);
  }

  /// Where this rank's groups lie among the nodes of the next level.
  [[nodiscard]] int first_group(std::size_t i) const {
    return ladder_[i].starts.empty() ? 0 : ladder_[i].starts[ranks(device_).rank()];
  }

  /// Fills in the other ranks' parts of the next level's `values`, if that is the first to be gathered.
  void gather(std::size_t i, double* values, std::ptrdiff_t width) const {
    const std::vector<int>& starts = ladder_[i].starts;
    if (starts.empty()) return;
    const Communicator& all = ranks(device_);
    const auto part = [&](int peer, int owner) {
      return Message::of(peer, values + width * starts[owner], width * (starts[owner + 1] - starts[owner]));
    };
    std::vector<Message> sent, received;
    for (int peer = 0; peer < all.size(); ++peer) {
      if (peer != all.rank()) sent.push_back(part(peer, all.rank())), received.push_back(part(peer, peer));
    }
    all.start(device_, std::move(sent), std::move(received))->finish();
  }

  Device device_;
  const std::vector<Rung>& ladder_;
  std::vector<Buffer<double>> arrays_;
  std::vector<Level<Room>> levels_;
};

}  // namespace tailrace::species
