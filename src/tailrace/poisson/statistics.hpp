#pragma once

#include "tailrace/base/vec.hpp"
#include "tailrace/compute/device.hpp"
#include "tailrace/compute/view.hpp"

namespace tailrace::poisson {

/// Of the values that are not NaN.
struct Statistics {
  double least = infinity, most = -infinity, sum = 0, count = 0;

  KERNEL friend Statistics operator+(const Statistics& a, const Statistics& b) {
    return {a.least < b.least ? a.least : b.least, a.most > b.most ? a.most : b.most, a.sum + b.sum, a.count + b.count};
  }
};

[[nodiscard]] Statistics statistics_of(const Device& device, View<const double> values);

}  // namespace tailrace::poisson
