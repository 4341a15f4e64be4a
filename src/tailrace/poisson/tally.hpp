// The arithmetic of CoarseLevels::remove_means.
#pragma once

#include "tailrace/poisson/coarse_levels.hpp"
#include "tailrace/poisson/links.hpp"

namespace tailrace::poisson {

struct Tally {
  double sum = 0, magnitude = 0, volume = 0;

  KERNEL friend Tally operator+(Tally a, Tally b) {
    return {a.sum + b.sum, a.magnitude + b.magnitude, a.volume + b.volume};
  }
  [[nodiscard]] KERNEL double mean() const { return volume > 0 ? sum / volume : 0; }
  [[nodiscard]] KERNEL Floating as_region(Cell at, double cell_volume) const {
    if (volume == 0) return {};
    return {1, magnitude > 0 ? std::fabs(sum) / magnitude : 0, at, sum, sum * mean() * cell_volume};
  }
};

struct CellTally {
  Board board;
  Metric<double> metric;
  Pair<double*> values;
  Mean rule;
  Cell origin;  ///< of the board, in the whole box

  [[nodiscard]] KERNEL bool counts(Cell c) const {
    return rule.kind != Mean::of_black_amounts || Board::color(c) == black;
  }

  KERNEL Tally operator()(Cell c) const {
    if (!counts(c)) return {};
    const double volume = metric.volume(c);
    const double value = values[Board::color(c)][board.at(c)] * (rule.kind == Mean::of_levels ? volume : 1);
    return {value, std::fabs(value) + rule.least * volume, volume};
  }

  KERNEL void subtract(Cell c, double mean) const {
    if (counts(c)) values[Board::color(c)][board.at(c)] -= mean * (rule.kind == Mean::of_levels ? 1 : metric.volume(c));
  }
};

}  // namespace tailrace::poisson
