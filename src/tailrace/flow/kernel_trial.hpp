#pragma once

#include <algorithm>
#include <vector>

#include "tailrace/base/vec.hpp"

namespace tailrace::flow {

/// Chooses among kernels that give the same bits. They take turns at the first passes of a run, and the fastest makes
/// the rest, since the winner depends on the card, the grid and its walls.
class KernelTrial {
 public:
  explicit KernelTrial(std::size_t kernels) : best_(kernels, infinity) {}

  [[nodiscard]] bool open() const { return best_.size() > 1 && timed_ < rounds * best_.size(); }
  [[nodiscard]] std::size_t choice() const {
    return open() ? timed_ % best_.size() : std::ranges::min_element(best_) - best_.begin();
  }

  /// For a pass by the present choice.
  void note(double seconds_a_step) {
    double& best = best_[choice()];
    best = std::min(best, seconds_a_step);
    ++timed_;
  }

 private:
  static constexpr std::size_t rounds = 4;
  std::vector<double> best_;
  std::size_t timed_ = 0;
};

}  // namespace tailrace::flow
