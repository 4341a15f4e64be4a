// For files under KERNELS in CMake.
#pragma once

#include <span>
#include <vector>

#include "tailrace/poisson/level.hpp"

namespace tailrace::poisson {

/// The part of a coarse level that lies under this rank's fine cells. That is all that it holds, except on the first
/// level that each rank holds whole.
class Window {
 public:
  Window(const Axes& fine, const Level<Plain>& coarse, Cell halved)
      : board(coarse.board),
        whole_(coarse.board),
        fine_(fine),
        axis_(fine.slabs.axis()),
        halved_(halved[axis_]),
        gathers_(fine.ranks().size() > coarse.axes.ranks().size()) {
    if (!gathers_) return;
    Cell first;
    first[axis_] = cut(fine.ranks().rank());
    board.origin = whole_.at(first), board.cells[axis_] = cut(fine.ranks().rank() + 1) - first[axis_];
    flipped_ = Board::color(first) == black;
  }

  /// The arrays by the colours that `board` gives its cells.
  template <class T>
  Pair<T> operator()(Pair<T> arrays) const {
    return flipped_ ? Pair<T>{arrays.of_black, arrays.of_red} : arrays;
  }

  /// Fills in the other ranks' parts.
  template <class T>
  void gather(const Device& device, Pair<T*> values) const {
    if (!gathers_) return;
    const Communicator& all = fine_.ranks();
    const auto part = [&](int peer, int color, int of) {
      const std::span<T> layers = whole_.layers(values[color], axis_, cut(of), cut(of + 1));
      return Message::of(peer, layers.data(), layers.size());
    };
    std::vector<Message> sent, received;
    for (int peer = 0; peer < all.size(); ++peer) {
      for (int color = red; color <= black && peer != all.rank(); ++color)
        sent.push_back(part(peer, color, all.rank())), received.push_back(part(peer, color, peer));
    }
    all.start(device, std::move(sent), std::move(received))->finish();
  }

  Board board;

 private:
  [[nodiscard]] int cut(int rank) const { return (fine_.cuts[rank] + halved_) >> halved_; }

  Board whole_;
  const Axes& fine_;
  int axis_, halved_;
  bool gathers_, flipped_ = false;
};

}  // namespace tailrace::poisson
