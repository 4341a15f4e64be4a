// Takes a kernel over the cells of all ranks. They all call these, and get the same totals.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "tailrace/species/launch.hpp"
#include "tailrace/species/layout.hpp"

namespace tailrace::species {

/// For a kernel that needs its cells in order. Between two phases, `share` must fill the ghosts of what it writes and
/// reads.
template <class Kernel, class Exchange>
Totals pass(Layout& layout, const Kernel& kernel, const Exchange& share) {
  const std::span<double> totals = layout.totals(Kernel::sums);
  std::ranges::fill(totals, 0);
  const int phases = Kernel::order == Order::any ? 1 : layout.phases();
  for (int k = 0; k < phases; ++k) {
    if (k > 0) share();
    const Sweep sweep = Kernel::order == Order::any
                            ? layout.sweep()
                            : layout.sweep(Kernel::order == Order::forward ? k : phases - 1 - k);
    if (sweep.stages == 0) continue;
    const Totals own = launch(sweep, kernel);
    for (std::size_t i = 0; i < totals.size(); ++i) totals[i] += own.sums[i];
  }
  ranks(layout.device).add_up(totals);
  return {totals.data(), layout.stride};
}

/// For one that takes them in any order.
template <class Kernel>
auto pass(Layout& layout, const Kernel& kernel) {
  if constexpr (RunsInOrder<Kernel>) {
    static_assert(Kernel::order == Order::any);
    return pass(layout, kernel, Nothing{});
  } else {
    launch(layout.sweep(), kernel);
  }
}

}  // namespace tailrace::species
