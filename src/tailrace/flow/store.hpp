// Little more than one copy of the populations.
//
// A pass writes its result a few layers below the state that it reads, and works upwards, so that it overwrites only
// layers that it is done with. The next pass goes down, and moves the lattice back up. Across a periodic side the
// first layers are needed again at the end, so there the outer layers have a place of their own in each state.
// A small or flat lattice moves by its whole height, which is to say that it has two copies.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "tailrace/compute/buffer.hpp"
#include "tailrace/compute/communicator.hpp"
#include "tailrace/flow/layout.hpp"

namespace tailrace::flow {

/// The layers that are held besides those of the box.
struct Headroom {
  int shift;  ///< how far the lattice moves
  int ends;   ///< those at each end that are held twice

  /// There is room for two slabs in flight and their rims. A slab has at least `slab_cells`, to keep `device` busy.
  /// Thick slabs waste fewer collisions, which matters most where 16-bit values leave the arithmetic as the limit.
  Headroom(const Device& device, Vec3 cells, bool periodic, std::size_t value_bytes,
           std::optional<double> slab_cells = {}) {
    const double least = slab_cells.value_or(device.is_gpu() ? 1 << 21 : 1 << 17) / (cells.x * cells.y);
    // A rank that has half of a grid works through it in slabs as thick as those of the whole.
    const double height = ranks(device).several() ? 2 * cells.z : cells.z;
    const double thickness = std::floor(std::min(height, 512.0) / 512 * (value_bytes == 2 ? 26 : 16));
    const double wanted = 2 * std::max({thickness, 4.0, std::ceil(least)}) + 2;
    const int apart = periodic ? deepest3d - 1 : 0;
    const bool pays = wanted + 2 * apart < cells.z;
    shift = static_cast<int>(std::min(pays ? wanted : cells.z, 1e9));
    ends = pays ? apart : 0;
  }

  [[nodiscard]] int layers() const { return shift + 2 * ends; }
};

template <class T>
class Store {
 public:
  Store() = default;
  Store(const Device& device, int layers, std::int64_t layer_values, Headroom room)
      : values_(device, (layers + room.layers()) * layer_values),
        layers_(layers),
        stride_(layer_values),
        shift_(room.shift),
        ends_(room.ends) {}

  [[nodiscard]] Layers<T> present() { return placed(raised_); }
  [[nodiscard]] Layers<T> next() { return placed(!raised_); }
  /// As in Pass.
  [[nodiscard]] int shift() const { return raised_ ? -shift_ : shift_; }
  void accept_next() { raised_ = !raised_; }

  /// Memory that the present state leaves free.
  [[nodiscard]] std::span<T> spare() {
    return {values_.data() + (raised_ ? 2 * ends_ : layers_) * stride_, static_cast<std::size_t>(shift_ * stride_)};
  }

 private:
  [[nodiscard]] Layers<T> placed(bool raised) {
    const std::int64_t jump = (shift_ + ends_) * stride_;
    return {values_.data() + (raised ? jump : ends_ * stride_),
            stride_,
            ends_,
            layers_ - ends_,
            raised ? -jump : 0,
            raised ? 0 : jump};
  }

  Buffer<T> values_;
  int layers_ = 0;
  std::int64_t stride_ = 0;
  int shift_ = 0, ends_ = 0;
  bool raised_ = false;
};

}  // namespace tailrace::flow
