// Stencils whose weights are known only at run time.
#pragma once

#include <vector>

#include "tailrace/compute/device.hpp"
#include "tailrace/stencil/shape.hpp"

namespace tailrace::stencil {

/// Centred on the cell at half of each size, rounded down. It may be larger than the array.
struct Weights {
  Shape shape;
  std::vector<double> values;
};

/// out = Σ weight × in(cell + offset), `steps` times over, for float and double. A weight of zero reads nothing.
/// The arrays lie on `device` and do not overlap; `spare` is as for `iterate`. Throws InputError.
template <class T>
void correlate(const Device& device, const Weights& weights, const Domain& domain, const T* in, T* out, int steps = 1,
               T* spare = nullptr);

/// A Gaussian blur in place, with a deviation of `sigma` cells and cut off at four times that.
template <class T>
void smooth(const Device& device, double sigma, const Domain& domain, T* values);

}  // namespace tailrace::stencil
