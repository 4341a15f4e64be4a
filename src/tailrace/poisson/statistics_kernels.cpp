#include "tailrace/compute/communicator.hpp"
#include "tailrace/compute/launch.hpp"
#include "tailrace/poisson/statistics.hpp"

namespace tailrace::poisson {
namespace {

struct Count {
  View<const double> values;
  KERNEL Statistics operator()(Cell c) const {
    const double u = values[c];
    return u >= -infinity ? Statistics{u, u, u, 1} : Statistics{};
  }
};

}  // namespace

Statistics statistics_of(const Device& device, View<const double> values) {
  return ranks(device).total(reduce(device, values.size, Count{values}));
}

}  // namespace tailrace::poisson
