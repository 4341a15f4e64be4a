#include "tailrace/species/history.hpp"

#include <algorithm>
#include <utility>

#include "tailrace/species/passes.hpp"

namespace tailrace::species {

History::History(Layout& layout, int depth)
    : layout_(layout), orders_(layout.stride), orders_on_device_(layout.device, layout.stride) {
  for (int i = 0; i < depth; ++i) levels_.emplace_back(layout.device, orders_.size() * layout.stored());
}

void History::advance(double step, const std::vector<bool>& still) {
  if (step != std::exchange(step_, step)) forget();
  std::vector<double> orders = orders_;
  for (std::size_t i = 0; i < still.size(); ++i) orders[i] = still[i] ? 0 : std::min(orders[i], known_ - 1.0);
  copy(layout_.device, orders_on_device_.data(), orders.data(), orders.size());
  Extrapolate kernel{layout_.stride, known_, {}, orders_on_device_.data(), levels_.back().data()};
  for (int age = 0; age < known_; ++age) kernel.levels[age] = level(age);
  const Totals differences = pass(layout_, kernel);

  // A guess that uses k differences misses by about the next one. So the next step uses them for as long as they
  // shrink.
  for (std::size_t i = 0; i < still.size(); ++i) {
    int order = 1;
    while (order + 1 < known_ && differences(order, i) < 0.7 * differences(order - 1, i)) ++order;
    orders_[i] = order + 1 >= known_ ? order + 1 : order - 1;
  }
  std::ranges::rotate(levels_, levels_.end() - 1);
  known_ = std::min(known_ + 1, static_cast<int>(levels_.size()));
}

}  // namespace tailrace::species
