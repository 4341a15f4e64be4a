// The pore voxels of a box, numbered in storage order. A solid voxel takes two bits.
// Of several ranks each numbers the pores of its own slab, and after them the ghosts: those of the layer beyond each
// face, which at an end of the box is the layer at its other end. Cells are always counted in the whole box.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "tailrace/compute/buffer.hpp"
#include "tailrace/compute/halo.hpp"
#include "tailrace/compute/slabs.hpp"
#include "tailrace/grid/grid.hpp"

namespace tailrace::pores {

/// What lies beyond the two sides across an axis.
enum class Edge : std::uint8_t { solid, mirror, wrap };
using Edges = PerAxis<Edge>;

/// A picture is a plane flow, so its one layer wraps.
[[nodiscard]] inline Edges all_edges(Extent size, Edge edge) { return {edge, edge, size.z == 1 ? Edge::wrap : edge}; }

/// As in a laboratory, open along `axis` and sealed across it; or else periodic.
[[nodiscard]] inline Edges edges_for(Extent size, int axis, bool periodic) {
  Edges edges = all_edges(size, periodic ? Edge::wrap : Edge::solid);
  if (!periodic) edges[axis] = Edge::mirror;
  return edges;
}

KERNEL Cell unit(int axis, int length = 1) {
  return {axis == 0 ? length : 0, axis == 1 ? length : 0, axis == 2 ? length : 0};
}

KERNEL int count_bits(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

/// 32 voxels of a row.
struct alignas(8) Word {
  std::uint32_t bits;
  int pores_before;
};

struct Neighbor {
  int pore;  ///< negative for a solid
  Cell at;
  bool mirrored;  ///< it is the image of that pore
};

/// The rows that a rank holds: those of its slab, and then those of the two ghost layers.
struct HeldRows {
  Cell origin;
  Extent own;
  int axis;
  int ghost_layers[2];  ///< −1 on one rank

  [[nodiscard]] KERNEL int own_rows() const { return own.y * own.z; }
  [[nodiscard]] KERNEL int layer_rows() const { return axis == 2 ? own.y : own.z; }
  [[nodiscard]] KERNEL bool owns(Cell c) const {
    return static_cast<unsigned>(c.y - origin.y) < static_cast<unsigned>(own.y) &&
           static_cast<unsigned>(c.z - origin.z) < static_cast<unsigned>(own.z);
  }
  [[nodiscard]] KERNEL bool holds(Cell c) const {
    return owns(c) || c[axis] == ghost_layers[0] || c[axis] == ghost_layers[1];
  }

  [[nodiscard]] KERNEL int row(Cell c) const {
    if (owns(c)) return (c.z - origin.z) * own.y + (c.y - origin.y);
    return own_rows() + (c[axis] == ghost_layers[0] ? 0 : layer_rows()) + (axis == 2 ? c.y : c.z);
  }
  [[nodiscard]] KERNEL Cell cell(int x, int row) const {
    const int z = row / own.y;
    if (z < own.z) return origin + Cell{x, row - z * own.y, z};
    const bool second = row >= own_rows() + layer_rows();
    const int along = row - own_rows() - (second ? layer_rows() : 0),
              layer = second ? ghost_layers[1] : ghost_layers[0];
    return axis == 2 ? Cell{x, along, layer} : Cell{x, layer, along};
  }
};

struct PoreView {
  Extent size;
  int words_per_row;
  const Word* words;
  const int* voxels;
  Edges edges;
  HeldRows rows;

  /// `place` counts the voxels of the rows that are held.
  [[nodiscard]] KERNEL Cell voxel(int place) const {
    const int row = place / size.x;
    return rows.cell(place - row * size.x, row);
  }
  [[nodiscard]] KERNEL Cell cell(int pore) const { return voxel(voxels[pore]); }

  /// The number of a voxel that is held, or −1 for a solid.
  [[nodiscard]] KERNEL int find(Cell c) const {
    const Word word = words[rows.row(c) * words_per_row + (c.x >> 5)];
    const std::uint32_t up_to = word.bits << (31 - (c.x & 31));
    return up_to >> 31 != 0 ? word.pores_before + count_bits(up_to) - 1 : -1;
  }

  /// No part of `step` is longer than the box, and it leads no further than to a ghost.
  [[nodiscard]] KERNEL Neighbor beside(Cell c, Cell step) const {
    Neighbor next{-1, c + step, false};
    UNROLLED
    for (int a = 0; a < 3; ++a) {
      int& x = next.at[a];
      if (step[a] == 0 || (x >= 0 && x < size[a])) continue;
      if (edges[a] == Edge::solid) return next;
      const int wrapped = x < 0 ? x + size[a] : x - size[a];
      x = edges[a] == Edge::wrap ? wrapped : size[a] - 1 - wrapped;
      next.mirrored = next.mirrored || edges[a] == Edge::mirror;
    }
    next.pore = find(next.at);
    return next;
  }
};

/// All ranks make one together.
class PoreSpace {
 public:
  /// The voxels whose value lies from `least` to `most`. `values` are those of this rank's slab, on the device. With
  /// two more layers they are fewer than 2³¹.
  PoreSpace(const Device& device, const Slabs& slabs, const std::uint8_t* values, std::uint8_t least,
            std::uint8_t most);

  /// The pores whose value has one of the `bits`. These two read no ghosts.
  [[nodiscard]] PoreSpace marked(const Buffer<std::uint8_t>& values, unsigned bits) const;
  [[nodiscard]] PoreSpace at_least(const Buffer<int>& values, int least) const;
  /// For each pore and ghost, the entry of `table` that its voxel's value names.
  [[nodiscard]] Buffer<float> look_up(const std::uint8_t* values, std::span<const float> table) const;

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const Slabs& slabs() const { return slabs_; }
  [[nodiscard]] const Communicator& ranks() const { return slabs_.ranks(); }
  [[nodiscard]] Extent size() const { return slabs_.whole(); }
  [[nodiscard]] int dimensions() const { return size().z == 1 ? 2 : 3; }
  /// This rank's own pores; those with the ghosts; and those of all ranks.
  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] int held() const { return static_cast<int>(voxels_.size()); }
  [[nodiscard]] std::int64_t total() const { return total_; }
  [[nodiscard]] double porosity() const { return static_cast<double>(total_) / static_cast<double>(size().count()); }
  [[nodiscard]] PoreView view(Edges edges = {}) const {
    return {size(), (size().x + 31) / 32, words_.data(), voxels_.data(), edges, rows_};
  }

  [[nodiscard]] const Halo& halo() const { return halo_; }
  /// Fills the ghosts of an array that has `width` values for each that is `held`. All ranks call it.
  template <class T>
  void share(T* values, int width = 1) const {
    halo_.refresh(values, count_, width);
  }

 private:
  template <class Choose>
  PoreSpace(const Device& device, const Slabs& slabs, Choose choose);
  /// Fills in their words, and returns how many they are.
  int add_ghosts();

  Device device_;
  Slabs slabs_;
  HeldRows rows_;
  int count_ = 0;
  std::int64_t total_ = 0;
  Buffer<Word> words_;
  Buffer<int> voxels_;  ///< the place of each pore among the voxels that are held
  Halo halo_;
};

/// A value for each pore of a space, on its device. Without an array it is 1.
struct PoreValues {
  const PoreSpace* space;
  const float* values = nullptr;

  /// offset + factor × value to the host, for the voxels of this rank's slab from `first` on. The solid's value is 0.
  void spread(std::int64_t first, std::span<float> to, float factor = 1, float offset = 0) const;
  /// The highest values among the layers `begin` to `end` across `axis`; NaN where there is no pore.
  /// All ranks call it, and only the first gets them.
  [[nodiscard]] std::vector<float> project(int axis, int begin, int end) const;
};

/// The two other axes, and the box that they span.
KERNEL Extent across(Extent size, int axis) { return {size[axis == 0 ? 1 : 0], size[axis == 2 ? 1 : 2]}; }
KERNEL Cell in_layer(Cell c, int axis, int layer) {
  return axis == 0 ? Cell{layer, c.x, c.y} : axis == 1 ? Cell{c.x, layer, c.y} : Cell{c.x, c.y, layer};
}

}  // namespace tailrace::pores
