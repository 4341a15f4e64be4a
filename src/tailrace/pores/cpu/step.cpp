// A group of pores fills the lanes. All its loads come before its stores, which would hold them up.
#include "tailrace/pores/step.hpp"
#include "tailrace/compute/pack.hpp"

namespace tailrace::pores {
namespace {

constexpr int q = LatticeView::q;
constexpr std::ptrdiff_t group = LatticeView::group, links = (q - 1) * group;
using Lanes = Pack<double, group>;

/// In groups. The processor cannot foresee where links lead.
constexpr std::ptrdiff_t look_ahead = 4;

INLINE void collide(const Step& step, double* values) {
  Lanes f[q];
  UNROLLED
  for (int i = 0; i < q; ++i) f[i] = Lanes::load(values + i * group);
  step.collision.flux_factor != 0 ? step.collision.relax<true>(f) : step.collision.relax<false>(f);
  UNROLLED
  for (int i = 0; i < q; ++i) f[flow::opposite(i)].store(values + i * group);
}

INLINE void step_in_place(const Step& step, int pore) {
  double* own = step.lattice.populations + LatticeView::slot(pore, 0);
  UNROLLED
  for (int i = 0; i < q; ++i) __builtin_prefetch(own + (look_ahead * q + i) * group);
  collide(step, own);
}

INLINE void step_through_links(const Step& step, int pore) {
  double* const populations = step.lattice.populations;
  double* own = populations + LatticeView::slot(pore, 0);
  const std::uint32_t* sources = step.lattice.sources + LatticeView::link(pore, 1);
  const std::uint32_t* ahead = sources + (pore + look_ahead * group < step.pores ? look_ahead * links : 0);
  alignas(64) double values[group + links];
  Lanes::load(own).store(values);
  __builtin_prefetch(own + look_ahead * q * group);
  for (int first = 0; first < links; first += group) {
    __builtin_prefetch(ahead + look_ahead * links + first);
    __builtin_prefetch(populations + ahead[first + group - 1]);
    __builtin_prefetch(own + 2 * look_ahead * q * group + first);
    UNROLLED
    for (int lane = 0; lane < group; ++lane) values[group + first + lane] = populations[sources[first + lane]];
  }
  collide(step, values);
  Lanes::load(values).store(own);
  for (int first = 0; first < links; first += group) {
    UNROLLED
    for (int lane = 0; lane < group; ++lane) populations[sources[first + lane]] = values[group + first + lane];
  }
}

}  // namespace

template <>
void step_on_cpu<native_instructions>(const Device& device, const Step& step) {
#pragma omp parallel for num_threads(device.threads) schedule(static) \
    firstprivate(step) if (step.pores - step.first > 4096)
  for (int pore = step.first; pore < step.pores; pore += group)
    step.lattice.sources != nullptr ? step_through_links(step, pore) : step_in_place(step, pore);
}

}  // namespace tailrace::pores
