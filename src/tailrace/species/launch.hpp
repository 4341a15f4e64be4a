// Lets ordinary C++ start the kernels that cpu/launch.cpp and cuda/launch.cu have built.
#pragma once

#include <span>
#include <type_traits>

#include "tailrace/compute/dispatch.hpp"
#include "tailrace/species/closure.hpp"
#include "tailrace/species/explicit_terms.hpp"
#include "tailrace/species/krylov.hpp"

namespace tailrace::species {

template <class... Kernels>
struct KernelList {
  template <class Kernel>
  static consteval int index() {
    static_assert((std::is_same_v<Kernel, Kernels> || ...), "add the kernel to AllKernels");
    int place = 0;
    static_cast<void>(((!std::is_same_v<Kernel, Kernels> && ++place > 0) && ...));
    return place;
  }

  template <class Visitor>
  INLINE static void visit(int wanted, const void* kernel, Visitor visitor) {
    ((wanted == index<Kernels>() ? visitor(*static_cast<const Kernels*>(kernel)) : void()), ...);
  }
};

using AllKernels =
    KernelList<StoreGradients<Polyhedra>, MixtureTerms<Polyhedra>, LimitWeights<Polyhedra>, AddValues,
               Assemble<Polyhedra>, MeasureResidual<Polyhedra>, Extrapolate, Close<Polyhedra>,
               Factorize<Polyhedra, float>, Turn<float>, Halve<float>, Multiply<float>, Correct<float>,
               Factorize<Polyhedra, double>, Turn<double>, Halve<double>, Multiply<double>, Correct<double>>;

template <InstructionSet Instructions>
void launch_on_cpu(const Sweep& sweep, int index, const void* kernel);
void launch_on_gpu(const Sweep& sweep, int index, const void* kernel);

/// What a kernel added up. It holds until the next launch.
struct Totals {
  const double* sums;
  int stride;

  double operator()(int sum, std::size_t species) const {
    return sums[static_cast<std::size_t>(sum) * stride + species];
  }
};

template <class Kernel>
Totals launch(const Sweep& sweep, const Kernel& kernel) {
  constexpr int index = AllKernels::index<Kernel>();
  if (!sweep.device.is_gpu()) {
    for_instructions(sweep.device, [&](auto set) { launch_on_cpu<set()>(sweep, index, &kernel); });
  } else if constexpr (built_with_cuda) {
    launch_on_gpu(sweep, index, &kernel);
  }
  return {sweep.sums, sweep.stride};
}

}  // namespace tailrace::species
