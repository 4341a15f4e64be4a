// A board on a device, with its metric and its medium. For files under KERNELS in CMake.
#pragma once

#include <algorithm>
#include <vector>

#include "tailrace/compute/buffer.hpp"
#include "tailrace/compute/rows.hpp"
#include "tailrace/poisson/axes.hpp"
#include "tailrace/poisson/links.hpp"

namespace tailrace::poisson {

/// Values for both colours.
template <class T>
struct Colors : Pair<Buffer<T>> {
  [[nodiscard]] Pair<T*> data() { return {this->of_red.data(), this->of_black.data()}; }
  [[nodiscard]] Pair<const T*> data() const { return {this->of_red.data(), this->of_black.data()}; }
};

template <class T>
class MetricTables {
 public:
  MetricTables(const Device& device, const Axes& axes) : metric_{{}, {}, (axes[0].size() / 2 + 32) / 32 * 32} {
    const std::size_t each = std::max({2 * metric_.odd, axes[1].size() + 1, axes[2].size() + 1}) / 32 * 32 + 32;
    std::vector<T> all(6 * each);
    for (int a = 0; a < 3; ++a) {
      for (int j = 0; j <= axes[a].size(); ++j) {
        if (j < axes[a].size()) all[a * each + metric_.place(a, j)] = static_cast<T>(axes[a].widths[j]);
        all[(3 + a) * each + metric_.place(a, j)] = static_cast<T>(axes[a].closeness(j));
      }
    }
    tables_ = Buffer<T>(device, all);
    for (int a = 0; a < 3; ++a) {
      metric_.width[a] = tables_.data() + a * each + axes.origin()[a];
      metric_.closeness[a] = tables_.data() + (3 + a) * each + axes.origin()[a];
    }
  }

  [[nodiscard]] const Metric<T>& metric() const { return metric_; }

 private:
  Buffer<T> tables_;
  Metric<T> metric_;
};

/// The cells on one side of a box, as a box that has its longer edge along x, where a GPU wants it.
struct Face {
  int axis, along, across, position;

  Face(Extent cells, int side)
      : axis(side / 2), along(axis == 0 ? 1 : 0), across(axis == 2 ? 1 : 2), position(side % 2 * (cells[axis] - 1)) {}
  [[nodiscard]] Extent box(Extent cells) const { return {cells[along], cells[across]}; }
  [[nodiscard]] KERNEL Cell cell(Cell in_box) const {
    Cell c;
    c[axis] = position, c[along] = in_box.x, c[across] = in_box.y;
    return c;
  }
};

/// Copies the two ends of a periodic axis to the ghosts that stand for them.
template <class T>
struct WrapGhosts {
  Board board;
  Face low;
  int color;
  T* values;

  KERNEL void operator()(Cell in_box) const {
    Cell source = low.cell(in_box), ghost = source;
    const int n = board.cells[low.axis];
    if (Board::color(source) == color) {
      ghost[low.axis] = n;
    } else {
      source[low.axis] = n - 1, ghost[low.axis] = -1;
    }
    values[board.at(ghost)] = values[board.at(source)];
  }
};

/// A row kernel for a box that starts at another row.
template <class Kernel>
struct FromRow : Kernel {
  Cell first;
  [[nodiscard]] KERNEL auto row(int j, int k) const { return Kernel::row(first.y + j, first.z + k); }
};

template <class Medium>
struct Level {
  Device device;
  Axes axes;
  Board board;
  MetricTables<double> exact;
  MetricTables<float> rough;
  Colors<typename Medium::Stored> medium;

  Level(const Device& on, const Axes& along)
      : device(on), axes(along), board(along.board()), exact(on, along), rough(on, along) {
    device.communicator = &axes.ranks();
    if constexpr (Medium::stores) medium = make_colors<typename Medium::Stored>();
  }

  template <class T>
  [[nodiscard]] Buffer<T> make_color() const {
    return {device, static_cast<std::size_t>(board.size)};
  }
  template <class T>
  [[nodiscard]] Colors<T> make_colors() const {
    return {{make_color<T>(), make_color<T>()}};
  }

  template <int D, class T>
  [[nodiscard]] Links<Medium, D, T> links(int color) const {
    if constexpr (std::is_same_v<T, float>) {
      return {board, color, rough.metric(), medium[color].data(), medium[1 - color].data()};
    } else {
      return {board, color, exact.metric(), medium[color].data(), medium[1 - color].data()};
    }
  }

  template <class Kernel>
  void sweep(const Kernel& kernel) const {
    sweep_layers(kernel, 0, layers());
  }
  /// Over all ranks.
  template <Summing Kernel>
  [[nodiscard]] Sums measure(const Kernel& kernel) const {
    return axes.ranks().total(for_rows(device, board.rows(), kernel));
  }

  /// Must follow any change to values that a neighbour will read.
  template <class T>
  void wrap(int color, T* values) const {
    if (axes.ranks().several()) send_faces(values)->finish();
    wrap_within(color, values);
  }

  /// Both, for a kernel that changes `values`. The outer layers come first, and travel during the rest.
  template <class Kernel, class T>
  void sweep_and_wrap(const Kernel& kernel, int color, T* values) const {
    if (!axes.ranks().several()) return sweep(kernel), wrap_within(color, values);
    sweep_layers(kernel, 0, 1), sweep_layers(kernel, layers() - 1, layers());
    const std::unique_ptr<Transfer> transfer = send_faces(values);
    sweep_layers(kernel, 1, layers() - 1);
    transfer->finish();
    wrap_within(color, values);
  }

 private:
  [[nodiscard]] int layers() const { return board.cells[axes.slabs.axis()]; }

  template <class Kernel>
  void sweep_layers(const Kernel& kernel, int begin, int end) const {
    Extent rows = board.rows();
    Cell first;
    rows[axes.slabs.axis()] = end - begin, first[axes.slabs.axis()] = begin;
    for_rows(device, rows, FromRow<Kernel>{kernel, first});
  }

  template <class T>
  [[nodiscard]] std::unique_ptr<Transfer> send_faces(T* values) const {
    const int axis = axes.slabs.axis();
    const auto layer = [&](int at) { return std::as_writable_bytes(board.layers(values, axis, at, at + 1)); };
    return axes.slabs.exchange(device, axes[axis].periodic, {layer(0), layer(-1)},
                               {layer(layers() - 1), layer(layers())});
  }

  template <class T>
  void wrap_within(int color, T* values) const {
    for (int axis = 0; axis < 3; ++axis) {
      const Face low(board.cells, 2 * axis);
      if (board.periodic[axis]) for_each(device, low.box(board.cells), WrapGhosts<T>{board, low, color, values});
    }
  }
};

}  // namespace tailrace::poisson
