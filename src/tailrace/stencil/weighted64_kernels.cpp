#include "tailrace/stencil/weighted_rules.hpp"

namespace tailrace::stencil {

bool correlate_by_rule(const Device& device, const std::vector<Tap<double>>& taps, const Correlation<double>& all,
                       double* spare) {
  return try_each_rule(device, taps, all, spare);
}

}  // namespace tailrace::stencil
