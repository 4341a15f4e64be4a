// The two ways to apply Weights. Both add their terms in storage order, so they give the same bits.
#pragma once

#include "tailrace/stencil/weights.hpp"

namespace tailrace::stencil {

/// A weight that is not zero.
template <class T>
struct Tap {
  Offset offset;
  T weight;
};

template <class T>
using Correlation = Pass<T, 1, 1>;

/// By a compiled rule, if one of the usual shapes holds the taps; says whether one did.
bool correlate_by_rule(const Device& device, const std::vector<Tap<float>>& taps, const Correlation<float>& all,
                       float* spare);
bool correlate_by_rule(const Device& device, const std::vector<Tap<double>>& taps, const Correlation<double>& all,
                       double* spare);

/// By a loop over any taps.
template <class T>
void correlate_by_list(const Device& device, const std::vector<Tap<T>>& taps, const Correlation<T>& all, T* spare);

}  // namespace tailrace::stencil
