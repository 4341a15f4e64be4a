// A box of cells, cut across one axis into a slab for each rank.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "tailrace/compute/communicator.hpp"
#include "tailrace/compute/view.hpp"

namespace tailrace {

/// The axis along which storage runs slowest, so that each slab is one stretch of the whole.
[[nodiscard]] inline int slowest_axis(Extent whole) { return whole.z > 1 ? 2 : 1; }

/// Cells and layers are counted in the whole box.
class Slabs {
 public:
  struct Rules {
    /// The work in each layer, the same on all ranks. Without it, all layers count alike.
    std::span<const std::int64_t> weights = {};
    int thinnest = 1;
    int multiple = 1;              ///< that each slab starts at
    std::optional<int> axis = {};  ///< y or z; by default the slowest
  };

  /// All of it, for one rank.
  Slabs(Extent whole) : whole_(whole), axis_(slowest_axis(whole)), cuts_{0, whole[axis_]} {}
  /// Makes the heaviest slab as light as it can be. Throws InputError if there are too few layers for the ranks.
  Slabs(const Communicator& all, Extent whole, const Rules& rules);

  [[nodiscard]] const Communicator& ranks() const { return *ranks_; }
  [[nodiscard]] Extent whole() const { return whole_; }
  [[nodiscard]] int axis() const { return axis_; }

  /// The layers of any rank.
  [[nodiscard]] int begin(int rank) const { return cuts_[rank]; }
  [[nodiscard]] int end(int rank) const { return cuts_[rank + 1]; }
  [[nodiscard]] int owner(int layer) const;

  /// This rank's slab.
  [[nodiscard]] int begin() const { return begin(ranks_->rank()); }
  [[nodiscard]] int end() const { return end(ranks_->rank()); }
  [[nodiscard]] Cell origin() const { return {0, axis_ == 1 ? begin() : 0, axis_ == 2 ? begin() : 0}; }
  [[nodiscard]] Extent size() const { return layers(end() - begin()); }
  [[nodiscard]] bool owns(Cell c) const { return c[axis_] >= begin() && c[axis_] < end(); }
  /// The box of that many layers.
  [[nodiscard]] Extent layers(int count) const {
    return {whole_.x, axis_ == 1 ? count : whole_.y, axis_ == 2 ? count : whole_.z};
  }

  /// The rank beyond the low (0) or the high (1) face of this slab. One rank is never its own neighbour.
  [[nodiscard]] std::optional<int> neighbor(int face, bool periodic) const;

  /// A layer's worth of memory, or several, on each face: what goes to the neighbour, and what it fills.
  struct Face {
    std::span<const std::byte> sent;
    std::span<std::byte> received;
  };
  /// Starts the exchange with both neighbours. A face that has none is left alone.
  [[nodiscard]] std::unique_ptr<Transfer> exchange(const Device& device, bool periodic, Face low, Face high) const;

  /// The layers from `first` to `last` of a field on the host, in the order of their box, of which each rank gives its
  /// own slab. All ranks call it, each for the layers that it wants. Those beyond the box come from its other end.
  template <class T>
  [[nodiscard]] std::vector<T> fetch(std::span<const T> own, int first, int last) const {
    std::vector<T> values(layers(last - first).count());
    fetch_bytes(std::as_bytes(own).data(), reinterpret_cast<std::byte*>(values.data()), sizeof(T), first, last);
    return values;
  }

 private:
  void fetch_bytes(const std::byte* own, std::byte* to, std::size_t cell_bytes, int first, int last) const;

  const Communicator* ranks_ = &single_rank();
  Extent whole_;
  int axis_;
  std::vector<int> cuts_;
};

}  // namespace tailrace
