// The solved species at the last few steps. They give the time derivative, and a first guess for the next step.
#pragma once

#include <array>

#include "tailrace/species/closure.hpp"
#include "tailrace/species/layout.hpp"

namespace tailrace::species {

class History {
 public:
  History(Layout& layout, int depth);

  /// 0 is the latest.
  [[nodiscard]] double* level(int age) { return levels_[age].data(); }

  /// Makes room for a new latest level, and fills it with a guess. A species that is `still` keeps its values.
  void advance(double step, const std::vector<bool>& still);

  /// For when the values have been changed from outside, and their past says nothing of their future.
  void forget() { known_ = 1, std::ranges::fill(orders_, 0); }

 private:
  Layout& layout_;
  std::vector<Buffer<double>> levels_;
  int known_ = 1;  ///< levels that lie equal steps apart on one smooth course
  double step_ = 0;
  std::vector<double> orders_;
  Buffer<double> orders_on_device_;
};

}  // namespace tailrace::species
