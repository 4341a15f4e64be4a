#include "tailrace/stencil/weights.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <utility>

#include "tailrace/compute/buffer.hpp"
#include "tailrace/error.hpp"
#include "tailrace/stencil/seams.hpp"
#include "tailrace/stencil/taps.hpp"

namespace tailrace::stencil {

template <class T>
void correlate(const Device& device, const Weights& weights, const Domain& domain, const T* in, T* out, int steps,
               T* spare) {
  domain.check();
  Domain{weights.shape, {}}.check();
  if (std::ssize(weights.values) != weights.shape.count()) {
    throw InputError(fmt::format("stencil: there are {} weights for a shape of {} cells; give one for each",
                                 weights.values.size(), weights.shape.count()));
  }
  std::vector<Tap<T>> taps;
  for (std::int64_t i = 0; i < weights.shape.count(); ++i) {
    Tap<T> tap{weights.shape.cell(i), static_cast<T>(weights.values[i])};
    for (int a = 0; a < axes; ++a) tap.offset[a] -= weights.shape[a] / 2;
    if (tap.weight != 0) taps.push_back(tap);
  }
  const Correlation<T> all{domain, {in}, {out}, steps};
  if (!correlate_by_rule(device, taps, all, spare)) correlate_by_list(device, taps, all, spare);
}

template <class T>
void smooth(const Device& device, double sigma, const Domain& domain, T* values) {
  if (std::isnan(sigma) || sigma < 0 || sigma > 1e4)
    throw InputError(fmt::format("stencil: cannot smooth over {:g} cells; give a value from 0 to 10000", sigma));
  const auto reach = static_cast<int>(std::lround(4 * sigma));
  if (reach == 0) return;
  std::vector<double> bell;
  for (int i = -reach; i <= reach; ++i) bell.push_back(std::exp(-0.5 * i * i / (sigma * sigma)));
  const double sum = std::accumulate(bell.begin(), bell.end(), 0.0);
  for (double& weight : bell) weight /= sum;

  Buffer<T> spare(device, domain.shape.count());
  const Shape whole = domain.seams != nullptr ? Shape::of(domain.seams->slabs().whole()) : domain.shape;
  T *from = values, *to = spare.data();
  for (int a = 0; a < axes; ++a) {
    if (whole[a] == 1) continue;
    Weights along{{}, bell};
    along.shape[a] = 2 * reach + 1;
    correlate(device, along, domain, from, to);
    std::swap(from, to);
  }
  if (from != values) copy(device, values, from, spare.size());
}

template void correlate(const Device&, const Weights&, const Domain&, const float*, float*, int, float*);
template void correlate(const Device&, const Weights&, const Domain&, const double*, double*, int, double*);
template void smooth(const Device&, double, const Domain&, float*);
template void smooth(const Device&, double, const Domain&, double*);

}  // namespace tailrace::stencil
