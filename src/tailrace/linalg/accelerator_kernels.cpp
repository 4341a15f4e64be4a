#include <array>

#include "tailrace/compute/communicator.hpp"
#include "tailrace/compute/launch.hpp"
#include "tailrace/linalg/accelerator.hpp"

namespace tailrace::linalg {
namespace {

struct Numbers {
  std::array<double, Accelerator::depth> of{};

  KERNEL friend Numbers operator+(Numbers a, const Numbers& b) {
    UNROLLED
    for (int i = 0; i < Accelerator::depth; ++i) a.of[i] += b.of[i];
    return a;
  }
};

struct Changes {
  const float* values;
  Extent size;
  int last;

  KERNEL double operator()(int change, Cell c) const { return values[change * size.count() + size.index(c)]; }
};

struct Multiply {
  Changes changes;

  KERNEL Numbers operator()(Cell c) const {
    const double newest = changes(changes.last, c);
    Numbers products;
    UNROLLED
    for (int i = 0; i < Accelerator::depth; ++i) products.of[i] = i <= changes.last ? newest * changes(i, c) : 0;
    return products;
  }
};

struct Combine {
  Changes changes;
  Numbers factors;
  double* x;

  KERNEL void operator()(Cell c) const {
    double sum = 0;
    UNROLLED
    for (int i = 0; i < Accelerator::depth; ++i) sum += i <= changes.last ? factors.of[i] * changes(i, c) : 0;
    x[changes.size.index(c)] += sum;
  }
};

}  // namespace

Accelerator::Accelerator(const Device& device, int cells, int parts)
    : device_(device), cells_(cells), parts_(parts), changes_(device, std::size_t{depth} * cells * parts) {}

void Accelerator::mix(double* x) {
  const Changes changes{changes_.data(), {cells_, parts_}, static_cast<int>(anderson_.place())};
  Combine combine{changes, {}, x};
  const Numbers products = ranks(device_).total(reduce(device_, changes.size, Multiply{changes}));
  std::ranges::copy(anderson_.mix(products.of), combine.factors.of.begin());
  for_each(device_, changes.size, combine);
}

void Accelerator::follow(double* x) {
  for_each(device_, {cells_, parts_}, Combine{{change(), {cells_, parts_}, 0}, {{1}}, x});
  anderson_ = Anderson(depth);
}

}  // namespace tailrace::linalg
